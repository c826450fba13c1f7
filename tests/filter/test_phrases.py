import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ghirbal import arrays
from ghirbal.filter import spam_terms, terms
from ghirbal.filter.phrases import Phrases

PRONOUNS = ("ه", "ك", "ي", "ها", "هم", "هن", "كم", "كن", "نا", "هما", "كما")


def found(entries, text, pronouns=True):
    rows = arrays.encode(["before", text])
    matches = Phrases(arrays.encode(entries), pronouns=pronouns).find(rows).tolist()
    return [(entries[entry], rows.row(row)[start:stop].decode()) for row, entry, start, stop in matches]


def stems(word, pronouns):
    """The plain statement: a word is [و ف] [ب ك ل] [ال] stem [pronoun]."""
    made = {word}
    pronoun = max((one for one in ("", *PRONOUNS * pronouns) if word.endswith(one)), key=len)
    for prefix in map("".join, product(("", *"وف"), ("", *"بكل"))):
        rest = word[len(prefix) :]
        if word.startswith(prefix) and len(rest) >= 3:
            made.add(rest)
            if len(rest) >= 4 and rest.startswith(("ال", "لل")):
                made |= {rest[2:], "ال" + rest[2:]}
            elif len(stem := rest.removesuffix(pronoun)) >= 3 and pronoun:
                made |= {stem, re.sub("ت$", "ه", stem)}
    return made


def plainly(entries, words, pronouns):
    readings = [stems(word, pronouns) for word in words]
    for end in range(1, len(words) + 1):
        for start in range(end):
            phrases = (entry.split() for entry in entries if len(entry.split()) == end - start)
            if any(all(map(set.__contains__, readings[start:end], one)) for one in phrases):
                yield " ".join(words[start:end])
                break


STEMS = st.sampled_from(["بن", "كتب", "لعبه", "لعبت", "ولد", "الكتب"]) | st.text(
    "البكوفتهمني", min_size=1, max_size=4
)
WORDS = st.tuples(
    st.sampled_from(["", "", *"وفبكل", "ال", "وبال", "لل"]), STEMS, st.sampled_from(["", "", "", *PRONOUNS])
)


@pytest.mark.parametrize("pronouns", [True, False])
@settings(max_examples=300)
@given(
    st.lists(st.lists(STEMS, min_size=1, max_size=3).map(" ".join), max_size=8),
    st.lists(WORDS.map("".join), max_size=12),
)
def test_matches_are_those_of_the_plain_statement(pronouns, entries, words):
    matches = found(entries, " ".join(words), pronouns)
    assert [written for _, written in matches] == list(plainly(entries, words, pronouns))


@pytest.mark.parametrize(
    ("entry", "written"),
    [
        ("أرجيلة", "وبالارجيله"),
        ("ارجيله", "أَرْجِيـــلَتِهِمْ"),
        ("الخمر", "للخمر"),
        ("لعب القمار", "ولعب  القمار"),
        ("Casino 777", "CASINO ٧٧٧"),
        ("казино", "КАЗИНО"),
        ("د. فلان", "د.فلان"),
    ],
)
def test_an_entry_matches_after_folding_and_across_clitics(entry, written):
    assert found([entry], f"في ({written}) هنا") == [(entry, written)]


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("بن", "بنك لبن"),
        ("حمل", "حملة"),
        ("الله", "له"),
        ("خمر", "تخمر"),
        ("سنة 2020", "سنة 1999"),
        ("ass", "class assume"),
        ("لعب القمار", "لعب. القمار لعب\nالقمار"),
        ("چاي", "گاي"),
    ],
)
def test_it_matches_no_other_word(entry, text):
    assert found([entry], text) == []


def test_a_text_that_is_all_matches_loses_none():
    assert len(found(["a", "a " * 100], "a " * 5000 + "b" * 1000)) == 5000


@pytest.mark.parametrize("glossary", [terms.TERMS, terms.TRADE_TERMS, spam_terms.TERMS])
def test_each_of_our_terms_has_a_gloss_in_english(glossary):
    assert all(term.gloss.isascii() and term.gloss.strip() and all(term.wordings) for term in glossary.terms)
