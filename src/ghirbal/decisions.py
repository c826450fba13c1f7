"""What reports and jobs need to know of decisions without loading the filter. Its rules name the rest."""

SCORE_COLUMN = "mmbert_translated_score"
DECISION_COLUMN = "ghirbal_decision"
# The AraMix-Native card's line: a score of this or more counts as translated.
PUBLISHED_THRESHOLD = 0.1

KEPT = frozenset({"kept_classical", "kept"})


def all_kept(rows: int) -> dict[str, int]:
    """The `decisions` of a job that drops nothing. Programs that read its report expect these zeros."""
    names = "mojibake too_little_arabic other_language catalog_mt garbled translated kept_classical"
    return dict.fromkeys(names.split(), 0) | {"kept": rows}
