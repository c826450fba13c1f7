"""Keywords in place of sentences. The weights were set on the reference corpus and kept round."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ghirbal.filter.counters import Counts
from ghirbal.filter.documents import Documents
from ghirbal.filter.repeats import REFRAIN
from ghirbal.filter.rule import Check, Clue, Rule, Signals
from ghirbal.filter.terms import TERMS
from ghirbal.filter.wordlists import NAMES, STOPWORDS
from ghirbal.kernels.compiled import entry, stage
from ghirbal.kernels.records import Record

# The most that one repeated run adds to `refrains`: a point for each pair, and one for each word.
_ONE_PASSAGE = 2 * (REFRAIN[1] - REFRAIN[0])


def _stopword_ratio(documents: Documents) -> Signals:
    return {"stopword_ratio": documents.counts["stopwords"] / documents.words}


def _measure(documents: Documents) -> Signals:
    cadence, stuffing = np.empty(documents.size), np.empty(documents.size)
    _fill(documents.counts, documents.vocalisation, cadence, stuffing)
    return _stopword_ratio(documents) | {"cadence": cadence, "stuffing": stuffing}


@entry
def _fill(counts: Counts, vocalisation: np.ndarray, cadence: np.ndarray, stuffing: np.ndarray) -> None:
    """This is compiled because each NumPy expression costs `judge` a microsecond."""
    for row in range(len(counts)):
        found, words = counts[row], max(counts[row].arabic_words, 1)
        # Full vocalisation, about 0.6, passes both checks by itself: nobody vocalises a keyword list.
        cadence[row] = _cadence(found, words) + max(vocalisation[row] - 0.3, 0) / 5
        stuffing[row] = max(_stuffing(found, words) - 2 * vocalisation[row], 0)


@stage
def _cadence(found: Record, words: int) -> float:
    # Names stand in for stopwords only where some sentence holds them together.
    joined = found.stopwords + min(found.names, 3 * found.stopwords)
    # A sentence or two may do without stopwords, and 50 words do not, unless "and" chains them.
    short = min(_spare_clitics(found, words) / 2 + found.names * (found.clitics > 0), 1.5)
    chained = max(found.clitics - 0.4 * words, min(found.names, 3 * found.clitics) - 0.1 * words)
    return (joined + max(short * (words < 50), chained)) / words


@stage
def _spare_clitics(found: Record, words: int) -> float:
    """Those beyond what a list of words has by chance, since many a noun starts with و or ي."""
    return max(found.clitics - 1 - words / 10, 0)


@stage
def _stuffing(found: Record, words: int) -> float:
    """Repeats and search terms per word, less the signs of prose."""
    # Verse has no figures, Latin words or search terms. One in 20 words makes a repeated line a template.
    verse = max(1 - 20 * (found.figures + found.search) / words, 0)
    # Prose may say one passage twice, figures and all: a news item its summary, and a decree its title.
    # At half of the words, a template of six lines passed for such prose.
    restated = min(found.refrains, _ONE_PASSAGE, words / 3) * (found.clause_words > 0) * (found.search == 0)
    repeats = found.repeats - max(verse * found.refrains, restated)
    prose = 2 * found.clause_words + found.names / 2 + _spare_clitics(found, words) + 2 * found.reporting
    return (repeats - prose) / words + 3 * found.search / max(words, 60)


def _clues(documents: Documents, row: int) -> list[Clue]:
    text = documents.text(row)
    words = Counter(re.findall("[ء-ي]{3,}", text))
    passed_over = {*STOPWORDS.split(), *NAMES.split()}
    repeated = [
        Clue(word, "repeated", times)
        for word, times in words.most_common()
        if times >= 3 and word not in passed_over
    ]
    return repeated[:4] + TERMS.clues(text, ["search"])


# The card's number.
_STOPWORDS = Check(
    "stopword_ratio",
    0.035,
    drops_below=True,
    label="stopwords per word",
    setting="min_stopword_ratio",
    about="The share of the words that are function words, such as the Arabic for 'in' and 'that', in "
    "Standard Arabic or a dialect. Variant spellings count, and so does such a word with 'and' or 'so' "
    "attached.",
    axis=0.5,
    most=1,
)
_CADENCE = replace(
    _STOPWORDS,
    signal="cadence",
    label="stopwords and names per word",
    about="How much the text reads like sentences. It is `stopword_ratio` plus credit for names, titles and "
    "the set words of notices and laws, up to three for each function word. A short text also gets credit "
    "for words with 'and' or a pronoun attached. A fully vocalised text always passes.",
)
# Set where 1 in 2,000 native documents of the reference corpus passes it, mostly lists and tables.
_STUFFING = Check(
    "stuffing",
    0.45,
    label="keyword stuffing",
    about="How much the text reads like a list of keywords. It counts repeated words and pairs, and menu "
    "and search terms. It subtracts the words that join clauses or report news, and divides by the number "
    "of words. Names, units and refrains do not count as repeats, and a passage that prose says twice "
    "counts for less.",
    axis=1.5,
)

CARD = Rule(
    "garbled",
    "Keyword lists, menus or repeated phrases in place of sentences.",
    _stopword_ratio,
    [_STOPWORDS],
    reads="counts",
    clues=_clues,
)
RULE = replace(CARD, measure=_measure, checks=[_CADENCE, _STUFFING])
