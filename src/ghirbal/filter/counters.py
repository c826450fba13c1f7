"""What the kernel counts: a record for each document."""

import numpy as np

from ghirbal.filter.terms import GROUPS

# An array of `COUNTS`.
Counts = np.ndarray

NAMES = (
    *GROUPS,  # The points for each group of terms.
    *("undecodable", "characters", "replacements"),
    "mojibake_signs",  # Whether the mojibake rule may find something. Only on request.
    *("marks", "short_vowels", "mark_bits"),
    *("arabic_words", "arabic_letters", "stopwords", "names"),
    "language_votes",  # Above 0 if most words are not Arabic. Only on request.
    *("repeats", "refrains", "figures", "clause_words"),
    "spam_subjects",  # Words of `spam_terms.SUBJECTS`.
    "clitics",  # Words that begin or end as those in a sentence do: see `words.py`.
    *("features", "feature_tokens", "weight"),
)
COUNTS = np.dtype([(name, np.int64) for name in NAMES])
