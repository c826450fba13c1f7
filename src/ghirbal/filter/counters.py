"""The columns of the table that the kernel fills, one row a document."""

from ghirbal.filter.terms import GROUPS

# The first columns are the points for each group of terms.
COLUMNS = list(GROUPS)


def _column(name: str) -> int:
    COLUMNS.append(name)
    return len(COLUMNS) - 1


UNDECODABLE = _column("undecodable")
CHARACTERS = _column("characters")
MOJIBAKE = _column("mojibake")
MARKS = _column("marks")
SHORT_VOWELS = _column("short_vowels")
MARK_BITS = _column("mark_bits")
ARABIC_WORDS = _column("arabic_words")
ARABIC_LETTERS = _column("arabic_letters")
STOPWORDS = _column("stopwords")
NAMES = _column("names")
ARABIC_ONLY = _column("arabic_only")
FOREIGN = _column("foreign")
REPEATS = _column("repeats")
REFRAINS = _column("refrains")
FIGURES = _column("figures")
CLAUSE_WORDS = _column("clause_words")
FEATURES = _column("features")
FEATURE_TOKENS = _column("feature_tokens")
WEIGHT = _column("weight")
