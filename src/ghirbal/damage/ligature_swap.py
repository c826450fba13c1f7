"""`ligature-swap`: a PDF extractor expands a ligature and then reverses the line, and its letters with it."""

import re
from collections.abc import Iterator
from itertools import combinations

from ghirbal.damage import joining, spelling, word_gap
from ghirbal.damage.alphabet import NUMBER_OF, SILENT, spell
from ghirbal.damage.characters import LETTERS, one_of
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
_MOST_PLACES = 5

# How much likelier the word must become: to prove a swap, and to be mended once its family is proven.
_PROOF = 4 * NAT
_GAIN = {LAM_ALEF: 0, ALLAH: 0, OTHER: 3 * NAT}


def misspellings(key: bytes) -> Iterator[bytes]:
    """What the commonest swaps make of a word."""
    for pairs in (_FAMILIES[LAM_ALEF].split(), [_FAMILIES[ALLAH]], *([pair] for pair in _COMMON)):
        swapped = key
        for pair in map(spell, pairs):
            swapped = swapped.replace(pair, pair[::-1])
        if swapped != key:
            yield swapped


def _mend(key: bytes, gains: dict[str, int]) -> tuple[int, list[tuple[int, int]]]:
    """The best swaps to undo in a word, as spans of its key, and what that gains beyond `gains`."""
    places = [
        (at, at + length)
        for at in range(len(key) - 1)
        for length in (2, 3)
        if at + length <= len(key) and _FAMILY_OF.get(key[at : at + length]) in gains
    ]
    best: tuple[int, list[tuple[int, int]]] = (0, [])
    for count in (1, 2, 3):
        for spans in combinations(places[:_MOST_PLACES], count):
            if any(left[1] > right[0] for left, right in zip(spans, spans[1:], strict=False)):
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


def _proven(cell: str, keys: list[bytes], support: Support) -> dict[str, int]:
    """The families that this line has swapped, each with the gain that a word then needs."""
    proofs = dict.fromkeys(_FAMILIES, 0)
    for key in set(filter(spelling.shows_swap, keys)):
        if any(trigram in key for trigram in spelling.IMPOSSIBLE_TRIGRAMS):
            proofs[LAM_ALEF] += 2
        elif (found := _mend(key, dict.fromkeys(_FAMILIES, NAT)))[0] >= _PROOF:
            family = _FAMILY_OF[key[slice(*found[1][0])]]
            # Anyone may transpose two letters once, but not the three of this word.
            proofs[family] += 2 if family == ALLAH else 1
    proofs = {family: count + 2 * (family in support) for family, count in proofs.items()}
    if proofs[LAM_ALEF] and not _LAM_ALEF.search(cell):
        proofs[LAM_ALEF] += 1
    gains = {family: _GAIN[family] for family, count in proofs.items() if count and sum(proofs.values()) > 1}
    if LAM_ALEF in gains and len(_LAM_ALEF.findall(cell)) * 2 > proofs[LAM_ALEF]:
        # Some lam-alefs are right, so a word that may be right probably is.
        gains[LAM_ALEF] = _PROOF
    return gains


def find(cell: str, keys: list[bytes], support: Support) -> list[Finding]:
    gains = _proven(cell, keys, support)
    found = []
    for word in _WORD.finditer(cell) if gains else ():
        key = spell(word[0])
        if len(key) > spelling.LONGEST_WORD or not (spans := _mend(key, gains)[1]):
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
    if not _PLAIN_PAIR_JOINED.search(shape):
        return cell, []
    swaps = 0

    def mend(match: re.Match[str]) -> str:
        nonlocal swaps
        run = match[0]
        for at in range(len(run) - 1):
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
