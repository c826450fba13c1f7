"""Model-written texts for the filter's tests."""

import json
from itertools import islice, product
from pathlib import Path

import ghirbal

DEMO_FILE = Path(ghirbal.__file__).with_name("data") / "demo.jsonl"
DEMO_ROWS = [json.loads(line) for line in DEMO_FILE.read_bytes().splitlines()]
DEMO = {row["id"]: row["text"] for row in DEMO_ROWS}
NEWS = DEMO["news-port"]
NO_SCORER = {"builtin_scorer": False}


def filler(count):
    """That many different five-letter words that are spelt like Arabic, none of them in any list."""
    return [f"ال{''.join(letters)}" for letters in islice(product("جخسشصضغط", repeat=3), count)]


def document(words, stopwords):
    """A text of exactly that many Arabic words, of which that many are stopwords."""
    made = filler(words)
    for number in range(stopwords):
        made[number * words // stopwords] = ("التي", "الذي", "هذا", "كان", "لكن")[number % 5]
    return " ".join(made)


def card(text, score=0.0, **settings):
    return ghirbal.judge(text, score, "aramix", settings=settings).decision


def default(text, score=None, **settings):
    return ghirbal.judge(text, score, settings=settings).decision
