"""The record of each rule. Help text, reports and the reference page are rendered from these."""

from typing import NamedTuple


class Rule(NamedTuple):
    name: str
    finds: str
    harm: str
    #: Damaged text that the rule finds. `repair(example)` shows what it does about it.
    example: str
    leaves_alone: str
    #: A notice is not damage: it is never repaired and never counted.
    notice: bool = False


_RECORDS = (
    Rule(
        "stray-form",
        finds="A few glyph forms among plain letters, left by a paste or by OCR.",
        harm="A tokenizer that does not normalise turns the whole word into its unknown token.",
        example="اشترى الرجل \ufe91يتا صغيرا",
        leaves_alone="Ornate parentheses, honorifics, word ligatures and the rial sign. U+FDF2 ALLAH stays "
        "unless its line is shaped. So do medial forms in a drawing, and lone forms in a chart or beside "
        "their code point. A lone form with no Arabic round it, as in a face, may only be reported.",
    ),
    Rule(
        "shaped",
        finds="Words stored as the glyphs that draw them, by a reshaper or a PDF font.",
        harm="It looks right on screen and matches nothing: no search, vocabulary or OCR ground truth.",
        example="\ufed3\ufe98\ufea4\ufe96 \ufe8d\ufedf\ufee4\ufeaa\ufead\ufeb3\ufe94",
        leaves_alone="Deliberate ligatures, and every other compatibility character. Persian and Urdu "
        "forms become their own letters. Marks that the reshaper deleted are lost for good.",
    ),
    Rule(
        "visual-order",
        finds="Text stored in the order in which it is drawn, left to right: whole lines, brackets that "
        "face outwards, runs swapped round a number, Latin words spelt backwards.",
        harm="Every word is spelt backwards, so a model learns a language that nobody writes.",
        example="رهنلا ةفض ىلع ةميدقلا ةنيدملا عقت",
        leaves_alone="Short lines that read both ways, unless the rest of the document is reversed. Cells, "
        "the other fields of a record, quoted strings, tags, colour codes, a setting's key and a correct "
        "label keep their places. Open intervals keep their brackets.",
    ),
    Rule(
        "word-order",
        finds="Words in reverse order with their letters right, as when OCR boxes are joined left to "
        "right; or words in order, each spelt backwards.",
        harm="The words are real and the sentences are not, so no character check notices.",
        example="العاصمة. في جديد مستشفى افتتاح عن الصحة وزارة أعلنت",
        leaves_alone="Lists, verse and any line whose word pairs do not clearly read better backwards.",
    ),
    Rule(
        "word-gap",
        finds="A lost space, or in Persian a lost zero-width non-joiner, that the forms still show: a "
        "letter in its word-final shape with another straight after it.",
        harm="Folding the forms first, as NFKC does, fuses the words for good.",
        example="\ufedb\ufe98\ufe90\ufecb\ufee6\ufee3\ufebc\ufeae",
        leaves_alone="Plain letters, which hold no such evidence.",
    ),
    Rule(
        "ligature-swap",
        finds="The letters of a ligature in reverse order, left by PDF extraction: lam-alef, lam-meem, "
        "the name of God.",
        harm="The commonest words of the language are misspelt throughout, some as other real words.",
        example="أعلنت اإلدارة عن األسعار الجديدة",
        leaves_alone="Real words that look swapped, and one odd word among ligatures that are right. A lone "
        "swap that could be a slip or a rare verb is only reported.",
    ),
    Rule(
        "mojibake",
        finds="Text decoded with the wrong code page: UTF-8 read as Windows-1252, Latin-1, Windows-1256 "
        "or Windows-1251, and Windows-1256 read as a Latin or Cyrillic one. In spans, and stacked.",
        harm="The text is unreadable, and through Windows-1256 it still passes for Arabic.",
        example="ظƒظ„ظ…ط© ط§ظ„ظ…ط±ظˆط±",
        leaves_alone="French, Icelandic, Russian and other real text in those letters. U+FFFD, whose bytes "
        "are gone. A few sequences that people type, such as `ط²ط³`, are only reported unless they decode "
        "to a word.",
    ),
    Rule(
        "control-residue",
        finds="Direction controls that do no job: wrappers round whole lines, unpaired ones, marks inside "
        "a word, a byte order mark in mid-text.",
        harm="They are invisible, split words for a tokenizer and make equal strings unequal.",
        example="\u202bوصل الطلاب إلى المكتبة\u202c",
        leaves_alone="Marks that set a line's direction or hold punctuation in place, paired embeddings "
        "and isolates, an RLE that opens a line, an LRE before its last Latin words, ZWNJ, ZWJ, a byte "
        "order mark at the start, and lines without Arabic.",
    ),
    Rule(
        "font-glyph-codes",
        finds="Runs of consecutive code points that a Qur'an page font draws as whole words.",
        harm="They are not text without their font, but they are no accident, and folding destroys them.",
        example="\ufb51\ufb52\ufb53\ufb54\ufb55",
        leaves_alone="Everything: this is a notice.",
        notice=True,
    ),
)

RULES = {rule.name: rule for rule in _RECORDS}
