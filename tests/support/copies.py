"""Made-up documents that share no run of words, and near copies of them."""

import random

from support.files import ARTICLE, write

WORDS = sorted(set(ARTICLE.split()))


def document(seed, words=120):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def edited(text, *places):
    """Each word that is replaced takes five 5-grams with it."""
    return " ".join("بديل" if place in places else word for place, word in enumerate(text.split()))


def corpus_with_copies(folder):
    """150 rows in three formats, of which 60 repeat one of the others, or nearly."""
    for index, name in enumerate(["a.parquet", "b/c.jsonl", "b/d.jsonl.gz"]):
        texts = [document(n) for n in range(30 * index, 30 * index + 30)]
        texts += [edited(document((7 * n + index) % 90), *[60] * (n % 2)) for n in range(20)]
        write(folder / name, [{"text": text} for text in texts])
    return folder
