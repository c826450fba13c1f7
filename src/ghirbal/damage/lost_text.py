"""`lost-text`: letters that are gone, with something that is no text in their place."""

import re
from collections.abc import Iterator
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from ghirbal.damage import language
from ghirbal.damage.alphabet import ARABIC, NEVER_JOIN_NEXT, spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import FORMS, HARAKAT, LETTERS, RIGHT_TO_LEFT, TATWEEL, between, one_of
from ghirbal.damage.finding import Finding
from ghirbal.damage.habit import cell_by_cell
from ghirbal.damage.legibility import NAMES_OF_GLYPHS
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import EDGE, SLIP, Sign, searcher
from ghirbal.damage.tables import NAT

_NAME = "lost-text"
_RTL = f"[{RIGHT_TO_LEFT}]"
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"
_SCRIPT = LETTERS + HARAKAT + TATWEEL + "".join(FORMS)


def _lost(start: int, end: int, evidence: str, characters: str, kind: str) -> Finding:
    return Finding(_NAME, start, end, evidence, None, characters, {kind: 1})


# Words of which only the length is left. A stray valid sequence may stand among U+FFFD.
_BLANK_WORD = r"(?<![\w?])(?:\?{2,20}+|[^\0-~\ufffd]?\ufffd[^\0-\x7f]{1,20}+)(?![\w?])"
_BLANK_WORDS = rf"{_BLANK_WORD}(?:[.,:;!)\"]{{0,2}} [-0-9 (\"?]{{0,12}}?{_BLANK_WORD})+"


def _blank_words(text: str) -> Iterator[Finding]:
    # A column that cannot hold Arabic keeps none. Beside Arabic, a few such runs are surprise or lost emoji.
    fewest = 5 if re.search(_RTL, text) else 2
    for run in re.finditer(_BLANK_WORDS, text):
        words = re.findall(_BLANK_WORD, run[0])
        sizes = set(map(len, words))
        # Placeholders and the wildcards of a byte pattern are all of one size, and short.
        if len(words) >= fewest and max(sizes) > 3 and (len(sizes) > 1 or len(words) == 2):
            evidence = f"{len(words)} words are only their length in {words[0][-1]!a}."
            yield _lost(*run.span(), evidence, "".join(words), "blank_words")


def _markers(text: str) -> Iterator[Finding]:
    """pdfminer writes the number of a glyph that its font does not map."""
    runs = list(re.finditer(r"(?<![`'\"])(?:\(cid:[0-9]+\))+", text))
    if len(runs) > 1 or any(")(" in run[0] for run in runs) or re.search(_RTL, text):
        for run in runs:
            yield _lost(
                *run.span(), "A glyph's number stands in place of its letters.", run[0], "glyph_numbers"
            )


# The escape starts a colour code, and the last four controls separate fields.
_CONTROLS = between((0x00, 0x08), (0x0E, 0x1A))
# What a font's own codes are taken for: private use, and the scripts whose numbers its glyphs have.
_JUNK = _CONTROLS + between((0xE000, 0xF8FF), (0xA1, 0xA9), (0xC0, 0xD6)) + NAMES_OF_GLYPHS
# What extractors give for a glyph that has no name. U+FFFF is XeTeX's, for one that the font lacks.
_UNNAMED = "\0\ufffd\uffff"
_IN_A_WORD = (
    rf"(?<={_RTL})(?:[{one_of(_JUNK)}]++(?={_RTL})|[{_UNNAMED}]++)|(?<![{_UNNAMED}])[{_UNNAMED}]++(?={_RTL})"
)


def _junk(text: str) -> Iterator[Finding]:
    for run in re.finditer(_IN_A_WORD, text):
        yield _lost(*run.span(), f"U+{ord(run[0][0]):04X} stands in an Arabic word.", run[0], "junk_glyphs")


# Arabic fonts from before Unicode drew their glyphs in the places of Mac Roman's characters.
_SYMBOLS = "†¢£§¶¨≠∞≤≥¥∂∑∏∫ªºΩ¿¡¬√ƒ≈∆÷◊⁄¤‹›‡‰¯˘˙˚¸˝˛ˇ±©"
_ACCENTED = "áàâäãåçéèêëíìîïñóòôöõúùûüæøœÿ"
_QUOTES = "«»“”‘‚„…—"
_GLYPH = f"[{ascii_letters}{_ACCENTED}{_ACCENTED.upper()}{_SYMBOLS}{_QUOTES}]"
# Neighbours that no language has inside a word.
_ODD_PAIR = (
    f"(?=[a-z{_ACCENTED}][A-Z]|[{_SYMBOLS}][A-Z{_ACCENTED}{_ACCENTED.upper()}]|[^\\W\\d][{_SYMBOLS}]"
    f"|{_GLYPH}[{one_of(_CONTROLS)}]|[{one_of(_CONTROLS)}]{_GLYPH}|{_GLYPH}[{_QUOTES}]{_GLYPH})"
)
_KINDS_OF_GLYPH = 3
# Such fonts give an odd pair for every three characters. Formulas and names in code stay under one in six.
_CHARACTERS_AN_ODD_PAIR = 5


def _font_codes(text: str) -> Iterator[Finding]:
    glyphs = "".join(text.split())
    kinds = {char for char in glyphs if not " " < char <= "~"}
    if len(kinds) < _KINDS_OF_GLYPH or re.search(_RTL, text):
        return
    odd = len(re.findall(_ODD_PAIR, text))
    if odd >= max(4, len(glyphs) / _CHARACTERS_AN_ODD_PAIR):
        evidence = (
            f"Letters and symbols are mixed in {odd} places, as an old font or an unknown encoding leaves."
        )
        yield _lost(len(text) - len(text.lstrip()), len(text.rstrip()), evidence, glyphs, "font_codes")


_LOW_BYTES = {code & 0xFF: code for code in map(ord, ARABIC + HARAKAT + TATWEEL)}


def _low_bytes(text: str) -> Iterator[Finding]:
    """Only the low byte of each letter is left. It cannot be told from a digit or a stop, so this stays."""
    for run in re.finditer(r"(?<![^ ])[!-R\x1b\x1f]++(?: [!-R\x1b\x1f]++)+(?![^ ])", text):
        keys = spell(run[0].translate(_LOW_BYTES)).split()
        known = [key for key in set(keys) if len(key) > 3 and language.known_cost(key) is not None]
        if len(known) > 1 and 2 * sum(map(len, known)) > len(run[0]):
            evidence = "These are Arabic words with the high byte of each letter gone."
            yield _lost(*run.span(), evidence, run[0].replace(" ", ""), "low_bytes")


_LAM_ALEFS = spell("لا لأ لإ لآ").split()
# One word in three million. The model lists many misspellings, but as rarer.
_REAL_WORD = 15 * NAT


def _lam_alefs(text: str) -> Iterator[Finding]:
    """A font that does not map its lam-alef leaves a space, which strands the alef of the article."""
    if re.search(f"ل[{HARAKAT}]*[اأإآ]", text):
        return
    gaps = []
    for gap in re.finditer(f"(?<![^ ])([{ARABIC}]++) (?=([{ARABIC}]++))", text):
        left, right = spell(gap[1]), spell(gap[2])
        whole = min(language.cost(left + pair + right) for pair in _LAM_ALEFS)
        if whole < min(language.cost(left) + language.cost(right) - 4 * NAT, _REAL_WORD):
            gaps.append(gap)
    # Words that are spaced out on purpose are nothing but lone letters.
    if len(gaps) > 1 and any(gap[1] == "ا" and len(gap[2]) > 2 for gap in gaps):
        for gap in gaps:
            evidence = f"{gap[1]} and {gap[2]} make a word with a lam-alef in place of the space."
            yield _lost(*gap.span(), evidence, gap[1] + gap[2], "lam_alefs")


_KINDS = (
    (_lam_alefs, (Sign(" ", (ARABIC, " ", "ا"), (ARABIC,) * 3, strength=SLIP),)),
    (
        _blank_words,
        (Sign("?", ("?",), (" ", "?", "?")), Sign(_REPLACEMENT)),
    ),
    (_markers, (Sign("(", after=("c", "i", "d")),)),
    (_junk, (Sign(_JUNK, (_SCRIPT,)), Sign("\0", after=(_SCRIPT,)), Sign(_REPLACEMENT + "\uffff"))),
    (
        _font_codes,
        (
            Sign(_SYMBOLS + _CONTROLS, (ascii_letters + _ACCENTED + _QUOTES,)),
            Sign(_ACCENTED, after=(ascii_uppercase + _SYMBOLS,)),
            Sign(_ACCENTED.upper(), (ascii_lowercase + digits + _QUOTES,)),
        ),
    ),
    (_low_bytes, (Sign("'", (EDGE + " H(",), ("D", between((0x22, 0x4A)), between((0x21, 0x4A)))),)),
)
_SEARCHES = [(kind, searcher(*signs)) for kind, signs in _KINDS]
_DAMMATAN = "\N{ARABIC DAMMATAN}"
_YEH_SIGN = Sign(_DAMMATAN, after=(ARABIC,), strength=SLIP)

# A stroke that justifies a line follows a letter that joins the next one.
_JOINING = "".join(letter for letter in ARABIC if letter not in NEVER_JOIN_NEXT)
_STROKE = f"(?<![{RIGHT_TO_LEFT}\ufffd])([{ARABIC}]*[{_JOINING}])(\ufffd{{2,}})([{ARABIC}]++)(?!\ufffd)"


def _strokes(cell: Cell) -> list[Finding]:
    """U+FFFD where a tatweel was drawn, in a word that is whole without it."""
    found = []
    for word in re.finditer(_STROKE, cell.text):
        left, gap, right = word.groups()
        # Two may be the two bytes of one letter. More, in a word that needs nothing, are no letters.
        if (len(gap) > 2 and language.known_cost(spell(left + right)) is not None) or _NAME in cell.support:
            evidence = f"U+FFFD stands for a stroke that stretched the word {left}{right}."
            found.append(Finding(_NAME, *word.span(2), evidence, "", gap, {"strokes": 1}))
            cell.habits.add(_NAME)
    return found


def _yehs(cell: Cell) -> list[Finding]:
    """Some fonts map their joined yeh to dammatan, which can only end a word."""
    words = list(
        re.finditer(f"(?<![{ARABIC}{_DAMMATAN}])[{ARABIC}]*+(?:{_DAMMATAN}[{ARABIC}]++)++", cell.text)
    )
    costs = {(language.cost(spell(w[0].replace(_DAMMATAN, "ي"))), language.cost(spell(w[0]))) for w in words}
    # As an ornament, it stands in words that are whole without it.
    mended = sum([with_yeh < min(without, _REAL_WORD) for with_yeh, without in costs])
    if not (_DAMMATAN in cell.support or (mended > 1 and 2 * mended > len(costs))):
        return []
    cell.habits.add(_DAMMATAN)
    evidence = "A dammatan stands inside words that need a yeh there."
    return [
        Finding(_NAME, *word.span(), evidence, word[0].replace(_DAMMATAN, "ي"), _DAMMATAN, {"yehs": 1})
        for word in words
    ]


def find(cell: Cell) -> list[Finding]:
    text = cell.text
    if found := (_REPLACEMENT in text and _strokes(cell)) or (_DAMMATAN in text and _yehs(cell)):
        return found
    found = [finding for kind, shows_sign in _SEARCHES if shows_sign(text) for finding in kind(text)]
    return sorted(found, key=lambda finding: finding.start)


RULE = Rule(
    _NAME,
    finds="Text whose letters are gone. They may have become `?`, U+FFFD, a code such as `(cid:45)`, a "
    "meaningless character or a space, or be the codes of a font from before Unicode. It also finds lines "
    "whose lost spaces cannot be put back.",
    harm="Nothing can bring the letters back, so the text must be extracted or exported again.",
    example="???? ?????? ??? ????????",
    leaves_alone="Question marks as punctuation, and bullets and emoji between words. The rule only "
    "reports, except in two cases that the words prove: U+FFFD in place of a tatweel, and the vowel mark "
    "dammatan in place of the letter yeh.",
    find=cell_by_cell(find),
    signs=(*dict.fromkeys(sign for _, signs in _KINDS for sign in signs), _YEH_SIGN),
    needs_sign=True,
)
