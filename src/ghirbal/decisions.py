"""What can be decided of a document, and the columns that hold it. Reports need these without the filter."""

SCORE_COLUMN = "mmbert_translated_score"
DECISION_COLUMN = "ghirbal_decision"

# A document gets the first that applies.
MEANINGS = {
    "mojibake": "Too many characters were lost or decoded with the wrong encoding.",
    "damaged": "Too much of the text is lost or unreadable, and cannot be repaired.",
    "too_little_arabic": "Too few Arabic words to judge, or no text at all.",
    "other_language": "Persian, Urdu, Pashto, Kurdish or another language written in Arabic script.",
    "catalog_mt": "Machine-translated product and manufacturer boilerplate.",
    "garbled": "Keyword lists, menus or repeated phrases in place of sentences.",
    "translated": "Scored as machine translation.",
    "kept_classical": "Scored as translation, but vocalised as classical text is, so kept.",
    "kept": "Passed every rule.",
}
DECISIONS = tuple(MEANINGS)
KEPT = frozenset({"kept_classical", "kept"})
