"""Each kernel agrees with its statement in plain Python, on seeded random pages."""

import random
from itertools import pairwise

import numpy as np
import orjson
import pyarrow as pa
import pytest
from support import plain_lines as plain

from ghirbal import arrays
from ghirbal.kernels.validity import decodable
from ghirbal.web import boilerplate, features, lines, network, site_lines
from ghirbal.web.edit import Edited, Removal, Runs
from ghirbal.web.quoting import quoted
from ghirbal.web.sites import sites

PIECES = [
    *("الرئيسية", "المزيد", "وقال", "الَّذِي", "كتـــاب", "قمر", "نهر", "Share", "more", "page", "2020", "٣"),
    *(
        " ",
        " ",
        " ",
        " ",
        ".",
        "..",
        "…",
        "؟",
        "،",
        ":",
        "|",
        "-",
        "(",
        "]",
        "»",
        ";",
        "©",
        "😀",
        "\u200f",
        "\t",
    ),
    *("\u00a0", "\u3000", "\u2003", "\ufeff", "\u202b", "[", "](", ")", "* [قمر](/a)", "[المزيد](b)"),
    *("\N{BULLET}", "\N{BULLET} ", "## ", "- "),
]
ENDS = ["\n", "\r\n", "\r", "\v", "\r\f", "\u2028", "\u2029", "\n\r", "\r\r\n", "\r\u2028"]


def random_pages(seed, count):
    chance = random.Random(seed)
    pool = ["".join(chance.choices(PIECES, k=chance.choice([0, 1, 1, 3, 9, 50, 90]))) for _ in range(300)]
    return [
        chance.choice(ENDS).join(chance.choices(pool, k=chance.choice([0, 1, 2, 9, 40])))
        for _ in range(count)
    ]


def test_lines_and_what_is_left_without_some():
    texts = random_pages(1, 300)
    pages = arrays.encode(texts)
    assert lines.count_breaks(pages).tolist() == [len(lines.BREAK.findall(text)) for text in texts]
    found = lines.split(pages)
    each = arrays.Utf8(found.data, found.starts, found.stops)
    assert [each.row(i).decode() for i in range(len(found.starts))] == [
        line for text in texts for line in plain.lines_of(text)
    ]
    removed = np.random.default_rng(1).random(len(found.starts)) < 0.5
    left = lines.without(pages, found, removed)
    for row, (text, flags) in enumerate(zip(texts, np.split(removed, found.firsts[1:-1]), strict=True)):
        assert left.row(row).decode() == plain.without(text, flags)


def test_removed_lines_as_runs_and_as_passages():
    texts = random_pages(2, 300)
    pages = arrays.encode(texts)
    found = lines.split(pages)
    removal = Removal(found, np.random.default_rng(2).random(len(found.starts)) < 0.5, None)
    backwards = Runs(*(values[::-1] for values in removal.runs()))
    assert (Removal.of(found, backwards, None).removed == removal.removed).all()
    rows, numbers, passages = Edited(pages, pages, removal, {}, False).removed_passages(np.arange(0, 300, 2))
    for place, (row, number) in enumerate(zip(rows, numbers, strict=True)):
        first = lines.BREAK.split(passages.row(place).decode())[0]
        assert lines.BREAK.split(texts[row])[number].strip(plain.BLANK) == first.strip(plain.BLANK)
    listed = sum(len(plain.lines_of(passages.row(place).decode())) for place in range(len(rows)))
    assert listed == found.sums(removal.removed)[::2].sum()


def test_quoting_writes_what_orjson_does():
    texts = [*random_pages(3, 100), "".join(map(chr, range(300))), "\0" * 500, '\\"' * 99, "a\ud800"]
    undecodable = np.arange(len(texts)) == len(texts) - 1
    expected = [*texts[:-1], "a" + "\ufffd" * 3]
    assert orjson.dumps(quoted(arrays.encode(texts), undecodable)) == orjson.dumps(expected)


def test_features():
    texts = random_pages(2, 80)
    expected = [row for text in texts for row in plain.features(text)]
    assert features.measure(lines.split(arrays.encode(texts))).tolist() == expected


def test_the_network_gives_a_page_the_same_odds_in_any_batch():
    texts = [*random_pages(3, 150), "\n".join(random_pages(4, 150))]
    found, model = lines.split(arrays.encode(texts)), network.builtin()
    counts = features.measure(found)
    together = model.odds(counts, found.firsts)
    for start, stop in list(pairwise(found.firsts))[::5]:
        alone = model.odds(counts[start:stop], np.array([0, stop - start]))
        assert alone.tolist() == together[start:stop].tolist()
        assert alone == pytest.approx(plain.odds(model.layers, counts[start:stop]), rel=1e-3, abs=1e-3)


def evidence(texts, addresses):
    found, ids = lines.split(arrays.encode(texts)), np.arange(len(texts)) + (5 << 40)
    pages, parts = site_lines.summarise(found, sites(pa.array(addresses, pa.string())), ids)
    answers = [np.zeros(0, site_lines.ANSWERS), *site_lines.reduce(pages, lambda: np.array_split(parts, 3))]
    return list(zip(*site_lines.evidence(np.concatenate(answers), found, ids), strict=True))


def test_what_a_site_repeats():
    chance = random.Random(5)
    texts = chance.choices(random_pages(5, 150), k=200)
    addresses = chance.choices(["", "a.com", "b.com", "c.com", "d.com"], k=197) + ["x.com", "y.com", "y.com"]  # noqa: RUF005
    assert evidence(texts, addresses) == list(plain.site_evidence(texts, addresses))
    assert evidence([], []) == []


def test_a_large_site_is_sampled_whatever_the_order():
    texts = [f"title\nmenu\nthe article of page {number}" for number in range(500)]
    found = evidence(texts, ["a.com"] * 500)
    assert set(found[1::3]) == {(63, 63), (64, 64)}
    assert set(found[2::3]) == {(63, 0), (64, 0)}
    assert evidence(texts[::-1], ["a.com"] * 500)[1::3] == found[1::3][::-1]


def test_any_bytes_are_read_within_bounds():
    chance = np.random.default_rng(6)
    data = chance.choice([10, 32, 0x80, 0xA7, 0xD8, 0xE2, 0xF0, 0xFF], 50_000, p=[0.004, *[0.996 / 7] * 7])
    edges = np.arange(0, 50_001, 2500)
    found = boilerplate.find(
        arrays.Utf8(np.frombuffer(data.astype(np.uint8).tobytes(), np.uint8), edges[:-1], edges[1:])
    )
    assert not np.isnan(found.odds).any()


def test_a_text_of_too_many_lines_is_left_whole():
    pages = arrays.encode(["menu\n" * lines.MOST_LINES, "one\ntwo"])
    assert lines.split(pages).firsts.tolist() == [0, 0, 2]


def test_revising_a_few_pages_gives_what_judging_all_does():
    before, after = random_pages(5, 60), random_pages(6, 60)
    changed = [41, 0, 7, 8, 59]
    pages = arrays.encode([after[row] if row in changed else text for row, text in enumerate(before)])
    revised = boilerplate.revised(boilerplate.find(arrays.encode(before)), pages, changed, None)
    found = boilerplate.find(pages)
    assert (revised.odds.tolist(), revised.words.tolist()) == (found.odds.tolist(), found.words.tolist())


def test_which_rows_are_decodable():
    texts = ["", "قمر", "a\ud800", "€" * 50_000, "€" * 50_000 + "\ud800"]
    assert decodable(*arrays.encode(texts)).tolist() == [True, True, False, True, False]
