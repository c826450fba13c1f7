"""Texts of each shape that users bring, made from a corpus, and the same rows saved in each format."""

import csv
import gzip
import random
import re
from itertools import cycle
from pydoc_data.topics import topics

import arabic_reshaper
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from bidi import get_display

_BOOK_BYTES = 4e6
_MOST_FILES = 10_000
_EXCEL_CELL, _EXCEL_ROWS = 32_767, 1_048_575
_MARK = re.compile("[\N{ARABIC FATHATAN}-\N{ARABIC SUKUN}]")


def up_to(texts, size):
    """`texts`, over again if need be, until they hold that many bytes of UTF-8."""
    taken = []
    for text in cycle(texts):
        if size <= 0:
            break
        taken.append(text)
        size -= len(text.encode())
    return taken


def by_line(damage, texts):
    return ["\n".join(map(damage, text.split("\n"))) for text in texts]


def drawn(line):
    """As the usual recipe leaves a line: shaped, and then reordered."""
    return get_display(arabic_reshaper.reshape(line))


DAMAGED = {"shaped": drawn, "reversed": get_display, "mojibake": lambda line: line.encode().decode("cp1256")}
# Damaged inputs are this much smaller, because they are slow to make and to repair.
DAMAGED_SHARE = 1 / 4


def now_and_then(share):
    """An `edit` for `common.build`: so many texts get a shaped word, a drawn line or a line of mojibake."""

    def edit(text, chance):
        if chance.random() >= share:
            return text
        between, damage = chance.choice(
            [(" ", arabic_reshaper.reshape), ("\n", drawn), ("\n", DAMAGED["mojibake"])]
        )
        parts = text.split(between)
        at = chance.choice([at for at, part in enumerate(parts) if not part.isascii()] or [0])
        return between.join([*parts[:at], damage(parts[at]), *parts[at + 1 :]])

    return edit


def shapes(texts, size):
    """For each shape, a way to get texts of it."""
    chance = random.Random(0)
    texts = chance.sample(texts, len(texts))

    def labels():
        words = " ".join(up_to(texts, size)).split()
        return [" ".join(words[at : at + chance.randint(1, 5)]) for at in range(0, len(words), 3)]

    def books():
        length = min(_BOOK_BYTES, size / 4)
        return ["\n".join(up_to(chance.sample(texts, len(texts)), length)) for _ in range(int(size / length))]

    def damaged(damage):
        return lambda: by_line(damage, up_to(texts, size * DAMAGED_SHARE))

    return {
        "ordinary": lambda: texts,
        "labels": labels,
        "books": books,
        "vocalised": lambda: [text for text in texts if len(_MARK.findall(text)) > len(text) / 4],
        "English": lambda: [
            text[at : at + 2400] for text in topics.values() for at in range(0, len(text), 2400)
        ],
    } | {name: damaged(damage) for name, damage in DAMAGED.items()}


def _rows(texts):
    return [{"id": number, "text": text} for number, text in enumerate(texts)]


def _arrow(path, texts):
    table = pa.Table.from_pylist(_rows(texts))
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, 1000)


def _lines(texts):
    return b"".join(orjson.dumps(row) + b"\n" for row in _rows(texts))


def _table(path, texts, **options):
    with path.open("w", newline="", **options) as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])


def _files(path, texts):
    path.mkdir()
    for number, text in enumerate(texts):
        (path / f"{number}.txt").write_text(text, encoding="utf-8")


def _workbook(path, texts):
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ("id", "text"))
        for number, text in enumerate(texts):
            sheet.write_number(number + 1, 0, number)
            sheet.write_string(number + 1, 1, text)


# For each format, its file's name and how to save texts there.
FORMATS = {
    "Parquet": (
        "a.parquet",
        lambda path, texts: pq.write_table(pa.Table.from_pylist(_rows(texts)), path, compression="zstd"),
    ),
    "Arrow": ("a.arrow", _arrow),
    "JSON Lines": ("a.jsonl", lambda path, texts: path.write_bytes(_lines(texts))),
    "JSON Lines, gzip": ("a.jsonl.gz", lambda path, texts: path.write_bytes(gzip.compress(_lines(texts), 1))),
    "JSON array": (
        "a.json",
        lambda path, texts: path.write_bytes(orjson.dumps(_rows(texts), option=orjson.OPT_INDENT_2)),
    ),
    "CSV": ("a.csv", lambda path, texts: _table(path, texts, encoding="utf-8")),
    "CSV, UTF-16": ("b.csv", lambda path, texts: _table(path, texts, encoding="utf-16")),
    "Text lines": (
        "a.txt",
        lambda path, texts: path.write_text(
            "\n".join(text.replace("\n", "\t") for text in texts), encoding="utf-8"
        ),
    ),
    "Text files": ("files", _files),
    "Excel": ("a.xlsx", _workbook),
}


def held(name, texts):
    """As much of `texts` as the format can hold, or as is fair to put in it."""
    if name == "Excel":
        return [text for text in texts[:_EXCEL_ROWS] if len(text) <= _EXCEL_CELL]
    return texts[:_MOST_FILES] if name == "Text files" else texts
