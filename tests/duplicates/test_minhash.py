import io
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from support.copies import document, edited
from support.labels import shaped

from ghirbal import arrays
from ghirbal.corpus.spill import SpillWriter, fetch
from ghirbal.corpus.stage import Records, hash_slots
from ghirbal.duplicates import folding, minhash
from ghirbal.duplicates.buckets import LINK, MEMBER, Buckets
from ghirbal.duplicates.components import components

MASK = 2**64 - 1


def signed(*texts):
    return minhash.documents(arrays.encode(texts))


def mix(value):
    value = (value ^ value >> 32) * 0xBF58476D1CE4E5B9 & MASK
    value = (value ^ value >> 29) * 0x94D049BB133111EB & MASK
    return value ^ value >> 32


def polynomial(numbers):
    total = 0
    for number in numbers:
        total = total * folding.BASE + number & MASK
    return total


def plain_signature(text):
    """What the kernel computes, as plain Python."""
    folded = [folding.fold(char) for char in text]
    key = "".join(
        " " if letters is None else letters + " " * bool(folding._UNSPACED.match(char))
        for char, (letters, _) in zip(text, folded, strict=True)
    )
    words, shingles = [polynomial(map(ord, word)) for word in key.split(" ") if word], []
    for first in range(len(words) - 4):
        shingle = 0
        for word in words[first : first + 5]:
            shingle = (shingle << 13 & MASK | shingle >> 51) * folding.BASE + word & MASK
        shingles.append(mix(shingle))
    digest = polynomial(shingles or [byte + 1 for byte in text.encode()])
    minima = [
        min((one * factor + (one >> 32)) % 2**32 for one in shingles or [mix(digest)])
        for factor in minhash.multipliers().tolist()
    ]
    fullness = sum(weight for _, weight in folded) * bool(words)
    return digest, fullness, [one * 0x9E3779B1 % 2**32 >> 24 for one in minima]


def as_tuple(found):
    return int(found["digest"]), int(found["fullness"]), found["signature"].tolist()


@settings(max_examples=60)
@given(st.lists(st.text("ابأةيکَّـ٣3Aaé\u200f\ufefb\ufe70\ufdfa中の😀 ,\n", max_size=60), max_size=3))
def test_the_kernel_agrees_with_plain_python(texts):
    assert list(map(as_tuple, signed(*texts))) == list(map(plain_signature, texts))


def test_a_text_of_several_blocks():
    text = document(0, 2000)
    assert as_tuple(signed(text)[0]) == plain_signature(text)


@pytest.mark.parametrize(
    "variant",
    [
        "قَالَ المَسْؤُولُ إِنَّ المَدْرَسَةَ الكُبْرَى تَفْتَحُ 25 صَفًّا",
        "قـال المسئول ان المدرسه الكبري تفتح ٢٥ صفا",
        "«قال» المسوول: أن المدرسة الکبری،تفتح (۲۵)\nصفا.",
        "قال المسو\N{ARABIC HAMZA ABOVE}ول ا\N{ARABIC HAMZA BELOW}ن المد\N{ZWNJ}رسة الكبرى تفتح 25 صفا",
        shaped("قال المسؤول إن المدرسة الكبرى تفتح 25 صفا"),
    ],
)
def test_the_key_folds_what_copies_differ_in(variant):
    plain, other, unlike = signed(
        "قال المسؤول إن المدرسة الكبرى تفتح 25 صفا", variant, "قال المسؤول إن المدرسة الكبرى تفتح 26 صفا"
    )
    assert plain["digest"] == other["digest"] != unlike["digest"]


def test_signatures_agree_in_the_share_of_5_grams():
    errors = []
    for seed in range(100):
        text = document(seed, 204)
        first, second = signed(text, edited(text, *range(10, 190, 30)))["signature"]
        errors.append(np.mean(first == second) - 170 / 230)
    assert abs(np.mean(errors)) < 0.01 and np.std(errors) < 0.035


def test_any_bytes_will_do():
    data = np.frombuffer(random.Random(0).randbytes(30_000), np.uint8)
    edges = np.array([0, 1, 1, 3, 20_000, 30_000])
    whole = minhash.documents(arrays.Utf8(data, edges[:-1], edges[1:]))
    alone = minhash.documents(
        arrays.Utf8(np.frombuffer(data[3:20_000].tobytes(), np.uint8), edges[:1], edges[4:5] - 3)
    )
    assert whole[3] == alone[0]


def test_a_spill_gives_back_each_range_of_slots(monkeypatch):
    monkeypatch.setattr("ghirbal.corpus.spill._RUN_BYTES", 1000)
    values, file = np.arange(1000).astype([("id", np.int64)]), io.BytesIO()
    writer, slots = SpillWriter(file), hash_slots(values["id"])
    for start in range(0, 1000, 100):
        writer.write(Records("any", values[start : start + 100], slots[start : start + 100]))
    runs, data = writer.finish(), file.getvalue()
    found = np.frombuffer(b"".join(fetch(lambda a, b: data[a:b], len(data), runs, range(100, 600))), np.int64)
    assert (runs, sorted(found)) == (5, np.flatnonzero((slots >= 100) & (slots < 600)).tolist())


@given(st.lists(st.lists(st.tuples(st.integers(0, 20) | st.integers(0, 2**64 - 1), st.integers(0, 99)))))
def test_buckets_agree_with_a_dict(pieces):
    buckets, firsts = Buckets(), {}
    for piece in pieces:
        links = []
        for key, member in piece:
            links += [(member, firsts[key])] if key in firsts else []
            firsts.setdefault(key, member)
        assert buckets.add(np.array(piece, MEMBER)).tolist() == links
    assert dict(buckets.firsts().tolist()) == firsts


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=60))
def test_components_agree_with_scipy(links):
    graph = np.zeros((41, 41), bool)
    for link in links:
        graph[link] = True
    labels = connected_components(graph, directed=False)[1].tolist()
    linked = sorted({end for link in links for end in link})
    assert components(np.array(links, LINK)).tolist() == [(one, labels.index(labels[one])) for one in linked]
