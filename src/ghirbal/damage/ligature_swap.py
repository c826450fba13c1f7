"""`ligature-swap`: a PDF extractor expands a ligature and then reverses the line, and its letters with it."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from ghirbal.damage import joining, spelling, tables, word_gap
from ghirbal.damage.alphabet import NUMBER_OF, SILENT, spell
from ghirbal.damage.characters import LETTERS, TATWEEL, one_of
from ghirbal.damage.finding import Finding, Note, Support
from ghirbal.damage.tables import NAT

RULE = "ligature-swap"

LAM_ALEF, ALLAH, OTHER = "lam_alef_swaps", "allah_swaps", "other_swaps"
_FAMILIES = {
    LAM_ALEF: "لا لأ لإ لآ",
    ALLAH: "لله",
    # What the Naskh fonts of word processors and book printers join, beyond those two.
    OTHER: "لم في لج لح لخ له لى لي ير ين بر تر ثر بم تم يم نم بح بج بخ تح تج تخ يح يج يخ نح نج "
    "مج مح مخ حم جم به ته نه تي ني بي تى",
}
_FAMILY_OF = {spell(pair)[::-1]: family for family, pairs in _FAMILIES.items() for pair in pairs.split()}
_COMMON = ("لم", "في", "لج", "لح", "لخ", "لى", "ير", "ين")
_LAM_ALEF = re.compile("ل[اأإآ]")
_WORD = re.compile(f"[{one_of(LETTERS + SILENT)}]+")
_JOINED_ON = re.compile(f"{TATWEEL}|ل[0-9A-Za-z]")
# Proof reaches only so far: in a book stored as one line, a pasted sentence says nothing of the rest.
_PASSAGE = re.compile(r".{1,500}[^ ]*+(?:.{1,250}$)?")
_MOST_PLACES = 5
_LONGEST_RUN = 300  # A printed line with every space lost is shorter.

#: The commonest swaps, which make the rule look at a line wherever they stand. Otherwise one of its first
#: words must be in the table of swapped spellings.
SIGNS = ("األ", "اإل", "اآل", "اهلل", "خالل", " يف ")
*_TO_LAM, _SWAPPED_IN = SIGNS
# One search for a letter takes less than half the time of five for strings.
_SIGN_TO_LAM = re.compile(f"ل(?:{'|'.join(f'(?<={sign})' for sign in _TO_LAM)})")
# No word of 67 MB of published text starts so.
_ARTICLE_BEFORE_HAMZA = re.compile(
    b"[%b]{0,2}%b[%b]%b" % tuple(re.escape(spell(letters)) for letters in ("وفبك", "ا", "أإآ", "ل"))
)
# The word "no", swapped. It also stands before foreign names, so it only adds to other proof.
_BARE_ARTICLE = spell("ال")
# Two misspelt words prove a line, or one that is so common that its misspelling is no rare word.
_PROVEN = 2
_EVERYDAY = round(9.5 * NAT)
# So does one that gains this much and holds a double alef, a double article or a hamza before its lam.
# Rare real words gain as much, but none of 67 MB of published text is spelt so.
_MISSPELT = 9 * NAT
_UNLIKE_A_WORD = re.compile(b"|".join(map(re.escape, spell("اال الال أل إل").split())))
# What a word must gain to count as misspelt when the table of swapped spellings lacks it.
_UNLISTED = 8 * NAT
# How much likelier a word must become, once its family is proven. Lam-alef is always a ligature;
# the others depend on the font and on the place in the word.
_GAIN = {LAM_ALEF: 0, ALLAH: 0, OTHER: 3 * NAT}


def misspellings(key: bytes, *, beyond_lam_alef: bool) -> Iterator[bytes]:
    """What the commonest swaps make of a word."""
    others = [[pair] for pair in (_FAMILIES[ALLAH], *_COMMON) if beyond_lam_alef]
    for pairs in (_FAMILIES[LAM_ALEF].split(), *others):
        swapped = key
        for pair in map(spell, pairs):
            swapped = swapped.replace(pair, pair[::-1])
        if swapped != key:
            yield swapped


def shows_sign(cell: str) -> bool:
    return _SIGN_TO_LAM.search(cell) is not None or _SWAPPED_IN in cell


def _mend(key: bytes, gains: dict[str, int]) -> tuple[int, list[tuple[int, int]]]:
    """The best swaps to undo in a word, as spans of its key, and what that gains beyond `gains`."""
    places = [
        (at, at + length)
        for at in range(len(key) - 1 if len(key) <= spelling.LONGEST_WORD else 0)
        for length in (2, 3)
        if at + length <= len(key) and _FAMILY_OF.get(key[at : at + length]) in gains
    ]
    best: tuple[int, list[tuple[int, int]]] = (0, [])
    for count in (1, 2, 3):
        for spans in combinations(places[:_MOST_PLACES], count):
            if any(left[1] > right[0] for left, right in pairwise(spans)):
                continue
            mended, gain = bytearray(key), spelling.cost(key)
            for start, end in spans:
                mended[start:end] = key[start:end][::-1]
                gain -= gains[_FAMILY_OF[key[start:end]]]
            gain -= spelling.cost(bytes(mended))
            # For a word that the lexicon lacks, letter statistics are too weak unless the swap is plain.
            if spelling.known_cost(bytes(mended)) is None:
                gain -= 3 * NAT
            best = max(best, (gain, list(spans)))
    return best if best[0] else (0, [])


def _proven(passage: str, support: Support) -> dict[str, int]:
    """The families that this passage has swapped, each with the gain that a word then needs."""
    keys, triggers = set(spell(passage).split()), tables.words("swap_triggers")
    proofs = {family: _PROVEN * (family in support) for family in _FAMILIES}
    right = len(_LAM_ALEF.findall(passage))
    signs = [key for key in keys if key in triggers or _ARTICLE_BEFORE_HAMZA.match(key)]
    # Words that the lexicon lacks may add to the proof, but cannot start it.
    for key in {*signs, *(key for key in keys if key not in tables.words("lexicon"))} if signs else ():
        gain, spans = _mend(key, dict.fromkeys(_FAMILIES, NAT))
        if start := _ARTICLE_BEFORE_HAMZA.match(key):
            # With one letter or none to follow, it may be a slip for a word that starts with hamza.
            proofs[LAM_ALEF] += _PROVEN if key in triggers or len(key) > start.end() + 1 else _PROVEN // 2
        elif gain >= (_GAIN[OTHER] if key in triggers else _UNLISTED):
            family = _FAMILY_OF[key[slice(*spans[0])]]
            everyday = spelling.cost(key) - gain - NAT <= _EVERYDAY
            everyday |= gain >= _MISSPELT and _UNLIKE_A_WORD.search(key) is not None
            alone_enough = (family == ALLAH and len(key) > 3) or (family == LAM_ALEF and not right)
            proofs[family] += _PROVEN if alone_enough and everyday and key in triggers else _PROVEN // 2
    if proofs[LAM_ALEF] and not right and _BARE_ARTICLE in keys:
        proofs[LAM_ALEF] += _PROVEN // 2
    # A long passage has room for two slips of the finger.
    if sum(proofs.values()) < _PROVEN + (len(keys) > 40 and right > 0 and not proofs[ALLAH]):
        return {}
    gains = {family: _GAIN[family] for family, proof in proofs.items() if proof}
    if LAM_ALEF in gains and right * _PROVEN > proofs[LAM_ALEF]:
        # Many lam-alefs are right, so a word that may be right probably is.
        gains[LAM_ALEF] = _GAIN[OTHER]
    return gains


def find(cell: str, support: Support) -> list[Finding]:
    found = []
    for passage in _PASSAGE.finditer(cell):
        if gains := _proven(passage[0], support):
            found += _findings(_WORD.finditer(cell, *passage.span()), gains)
    return found


def _findings(words: Iterator[re.Match[str]], gains: dict[str, int]) -> list[Finding]:
    found = []
    for word in words:
        key = spell(word[0])
        # The article is joined so to a number or a foreign word. A lam-alef joins nothing.
        if _JOINED_ON.match(word.string, word.end() - 1) or not (spans := _mend(key, gains)[1]):
            continue
        chars = list(word[0])
        letters = [at for at, char in enumerate(chars) if char in NUMBER_OF]
        for start, end in spans:
            first, last = letters[start], letters[end - 1]
            chars[first], chars[last] = chars[last], chars[first]
        mended = "".join(chars)
        evidence = f"The letters of a ligature are swapped: {word[0]} for {mended}."
        counts = {_FAMILY_OF[key[start:end]]: 1 for start, end in spans}
        found.append(Finding(RULE, *word.span(), evidence, mended, "", counts))
    return found


_PLAIN_PAIR_JOINED = re.compile(rb"[pq](?:(?<=[im].)[pq]|(?<=p)[pq][mfr])")


def among_forms(cell: str, shape: bytes) -> tuple[str, list[Note]]:
    """A shaped cell in which the font gave some ligatures as two plain letters, backwards."""
    plain = joining.PLAIN in shape or joining.PLAIN_UNJOINING in shape
    if not (plain and _PLAIN_PAIR_JOINED.search(shape)):
        return cell, []
    swaps = 0

    def mend(match: re.Match[str]) -> str:
        nonlocal swaps
        run = match[0]
        if not _PLAIN_PAIR_JOINED.search(joining.shapes(run)):
            return run
        for at in range(min(len(run), _LONGEST_RUN) - 1):
            if _FAMILY_OF.get(spell(run[at : at + 2])) is None:
                continue
            before, after = joining.shapes(run[max(at - 3, 0) : at]), joining.shapes(run[at + 2 : at + 5])
            if before.endswith((b"i", b"m")) or after.startswith((b"m", b"f", b"r")):
                start, end = max(at - spelling.LONGEST_WORD, 0), at + spelling.LONGEST_WORD
                swapped = run[start:at] + run[at + 1] + run[at] + run[at + 2 : end]
                if word_gap.split(swapped)[0] < word_gap.split(run[start:end])[0]:
                    run = run[:start] + swapped + run[end:]
                    swaps += 1
        return run

    mended = word_gap.RUN.sub(mend, cell)
    evidence = f"{swaps} pairs of plain letters stand backwards where a ligature joined the forms."
    return mended, [(RULE, evidence, {OTHER: swaps})] if swaps else []
