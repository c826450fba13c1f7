"""The filter's counts and the card's decision, stated plainly. The kernel is held to this.

`plain_tokens` has the counters that rest on hashes.
"""

import re
import unicodedata
from collections import Counter

from ghirbal.damage import mojibake
from ghirbal.filter import glossary, lexicon, spam_terms, terms, wordlists

ARABIC = [*range(0x0600, 0x0700), *range(0x0750, 0x0780), *range(0x08A0, 0x0900)]
LETTERS = "".join(chr(u) for u in ARABIC if unicodedata.category(chr(u)) == "Lo")
MARKS_AND_TATWEEL = "".join(chr(u) for u in ARABIC if unicodedata.category(chr(u)) in ("Mn", "Lm"))
IGNORED = re.compile(f"[{MARKS_AND_TATWEEL}\xad\u061c\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
ARABIC_WORD = re.compile(f"[{LETTERS}]+")
TOKEN = re.compile(f"[{LETTERS}]+|[A-Za-z]+|[0-9٠-٩۰-۹.،,؛;:؟?!()\"“”«»„'‘’…%٪/—]")
FOLD = str.maketrans("أإآٱةؤىئیک", "ااااهويييك")
STOPWORDS = set(wordlists.STOPWORDS.translate(FOLD).split())
NAMES = set(wordlists.NAMES.translate(FOLD).split())
MARKS = [chr(unit) for unit in range(0x064B, 0x0653)]
CLASSES = ["\u064b\u064c\u064d", "\u064e", "\u064f", "\u0650", "\u0651", "\u0652"]


def misread(text):
    """The card's mojibake characters: U+FFFD, and what the damage rule finds in the text as it stands."""
    found = "".join(finding.characters for finding in mojibake.findings_in(text))
    return text.count("\ufffd") + len(found.replace("\ufffd", ""))


TERMS = [
    (group, weight, [{word.translate(FOLD) for word in options} for options in words])
    for group, weight, words in lexicon.terms()
]
STEMS = {word for _, _, words in TERMS for options in words for word in options}
FORMS = {prefix + stem: stem for prefix in (*lexicon.PROCLITICS, "") for stem in sorted(STEMS)}


def term_points(tokens):
    """At each word, the longest term that ends there counts, up to `REPEATS` times."""
    stems, uses, points = [FORMS.get(token) for token in tokens], Counter(), dict.fromkeys(terms.GROUPS, 0)
    for end in (place + 1 for place, stem in enumerate(stems) if stem):
        matches = [
            (-len(words), number)
            for number, (_, _, words) in enumerate(TERMS)
            if len(words) <= end and all(map(set.__contains__, words, stems[end - len(words) : end]))
        ]
        if matches:
            uses[min(matches)[1]] += 1
    for number, times in uses.items():
        points[TERMS[number][0]] += TERMS[number][1] * min(times, glossary.REPEATS)
    return points


SUBJECTS = {
    (prefix + word).translate(FOLD)
    for word in spam_terms.SUBJECTS
    for prefix in ("", *(() if word.isascii() else lexicon.PROCLITICS))
}


def is_stopword(word):
    return word in STOPWORDS or (word[0] in "وف" and word[1:] in STOPWORDS)


def has_clitic(word):
    word = word.translate(str.maketrans("ٱیک", "ايك"))
    attached = word.startswith(("و", "ي")) or word.endswith(("ها", "هم", "نا", "كم"))
    return attached and len(word) >= 4 and not is_stopword(word.translate(FOLD))


def counts(text):
    tokens = [token.translate(FOLD).lower() for token in TOKEN.findall(IGNORED.sub("", text))]
    words = [token for token in tokens if unicodedata.category(token[0]) == "Lo"]
    return term_points(tokens) | {
        "characters": len(text),
        "replacements": text.count("\ufffd"),
        "arabic_words": len(words),
        "arabic_letters": sum(map(len, words)),
        "stopwords": sum(map(is_stopword, words)),
        "names": sum(word in NAMES or (word[0] == "و" and word[1:] in NAMES) for word in words),
        "spam_subjects": sum(token in SUBJECTS for token in tokens),
        "clitics": sum(map(has_clitic, ARABIC_WORD.findall(IGNORED.sub("", text)))),
        "marks": sum(map(text.count, MARKS)),
        "short_vowels": sum(map(text.count, "\N{ARABIC FATHA}\N{ARABIC KASRA}\N{ARABIC SUKUN}")),
        "mark_bits": sum(1 << bit for bit, mark in enumerate(MARKS) if mark in text),
        "undecodable": 0,  # As for any Python string without a surrogate.
    }


def card_decision(text, score, catalog):
    found = counts(text)
    classes = sum(any(mark in text for mark in marks) for marks in CLASSES)
    if misread(text) >= 10:
        return "mojibake"
    if found["arabic_words"] < 20:
        return "too_little_arabic"
    if catalog:
        return "catalog_mt"
    if found["stopwords"] / found["arabic_words"] < 0.035:
        return "garbled"
    if score is not None and score < 0.1:
        return "kept"
    return (
        "kept_classical"
        if found["marks"] / found["arabic_letters"] >= 0.02 and classes >= 3
        else "translated"
    )
