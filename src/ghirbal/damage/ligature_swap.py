"""`ligature-swap`: a PDF extractor expands a ligature and then reverses the line, and its letters with it."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import combinations, pairwise
from typing import NamedTuple

from ghirbal.damage import joining, spelling, tables, word_gap
from ghirbal.damage.alphabet import NUMBER_OF, SILENT, spell
from ghirbal.damage.cell import Cell, Support
from ghirbal.damage.characters import LETTERS, TATWEEL, one_of
from ghirbal.damage.finding import NO_COUNTS, Finding, Note, make_finding
from ghirbal.damage.memo import remembered
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import Sign
from ghirbal.damage.tables import NAT

_NAME = "ligature-swap"

LAM_ALEF, ALLAH, OTHER = "lam_alef_swaps", "allah_swaps", "other_swaps"
_FAMILIES = {
    LAM_ALEF: "لا لأ لإ لآ",
    ALLAH: "لله",
    # What the Naskh fonts of word processors and book printers join, beyond those two.
    OTHER: "لم في لج لح لخ له لى لي ير ين بر تر ثر بم تم يم نم بح بج بخ تح تج تخ يح يج يخ نح نج "
    "مج مح مخ حم جم به ته نه تي ني بي تى",
}
_FAMILY_OF = {spell(pair)[::-1]: family for family, pairs in _FAMILIES.items() for pair in pairs.split()}
_PLACE = re.compile(b"(?=(%b))" % b"|".join(map(re.escape, sorted(_FAMILY_OF, key=len, reverse=True))))
_COMMON = ("لم", "في", "لج", "لح", "لخ", "لى", "ير", "ين")
_LAM_ALEF = re.compile("ل[اأإآ]")
_WORD = re.compile(f"[{one_of(LETTERS + SILENT)}]+")
_JOINED_ON = re.compile(f"{TATWEEL}|ل[0-9A-Za-z]")
# Proof reaches only so far: in a book stored as one line, a pasted sentence says nothing of the rest.
_PASSAGE = re.compile(r".{1,500}[^ ]*+(?:.{1,250}$)?")
# Before an alef, a lam has a fatha or nothing.
_LAM_WITH_A_VOWEL = re.compile("ال\u0651?[\u064c\u064d\u064f\u0650\u0652]")
_MOST_PLACES = 5
_LONGEST_RUN = 300  # A printed line with every space lost is shorter.

#: The commonest swaps, which make the rule look at a line wherever they stand. Otherwise one of its first
#: words must be in the table of swapped spellings.
SIGNS = ("األ", "اإل", "اآل", "اهلل", "خالل", " يف ")
*_TO_LAM, _SWAPPED_IN = SIGNS
# One search for a letter and the two before it takes a quarter of the time of five for strings.
_SIGN_TO_LAM = re.compile(
    "ل(?<=[{}][{}].)(?:{})".format(
        *(one_of(sign[at] for sign in _TO_LAM) for at in (-3, -2)),
        "|".join(f"(?<={sign})" for sign in _TO_LAM),
    )
)
# No word of 67 MB of published text starts so.
_HAMZA_BEFORE_LAM = re.compile(b"%b[%b]%b" % tuple(re.escape(spell(part)) for part in ("ا", "أإآ", "ل")))
_ARTICLE_BEFORE_HAMZA = re.compile(b"[%b]{0,2}%b" % (re.escape(spell("وفبك")), _HAMZA_BEFORE_LAM.pattern))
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
# And how much more, where the only proof is one other line. Without it, 1 in 600 correct fragments changes.
_ON_ONE_WITNESS = 6 * NAT
_CONJUNCTIONS = spell("وف")

Spans = tuple[tuple[int, int], ...]


def misspellings(key: bytes, *, beyond_lam_alef: bool) -> Iterator[bytes]:
    """What the commonest swaps make of a word."""
    others = [[pair] for pair in (_FAMILIES[ALLAH], *_COMMON) if beyond_lam_alef]
    for pairs in (_FAMILIES[LAM_ALEF].split(), *others):
        swapped = key
        for pair in map(spell, pairs):
            swapped = swapped.replace(pair, pair[::-1])
        if swapped != key:
            yield swapped


def _is_suspect(cell: Cell) -> bool:
    if cell.words()[2] & spelling.SWAP_MASK or _SIGN_TO_LAM.search(cell.text) or _SWAPPED_IN in cell.text:
        return True
    return bool(cell.support) and not _FAMILIES.keys().isdisjoint(cell.support)


def _swaps(key: bytes, families: Container[str]) -> Iterator[tuple[int, Spans]]:
    """Each set of swaps whose undoing makes a word likelier, as spans of its key, and what that gains."""
    found = _PLACE.finditer(key if len(key) <= spelling.LONGEST_WORD else b"")
    places = [place.span(1) for place in found if _FAMILY_OF[place[1]] in families][:_MOST_PLACES]
    for count in range(1, min(len(places), 3) + 1):
        for spans in combinations(places, count):
            if count > 1 and any(left[1] > right[0] for left, right in pairwise(spans)):
                continue
            mended = key
            for start, end in spans:
                mended = mended[:start] + key[start:end][::-1] + mended[end:]
            if (gain := spelling.cost(key) - spelling.cost(mended)) <= 0:
                continue
            # For a word that the lexicon lacks, letter statistics are too weak unless the swap is plain.
            if (gain := gain - 3 * NAT * (spelling.known_cost(mended) is None)) > 0:
                yield gain, spans


class _Witness(NamedTuple):
    """What one misspelt word proves."""

    family: str
    proof: int
    #: Its proof where no lam-alef of the passage is right.
    unopposed: int
    #: Whether a rare verb may be spelt so.
    wordlike: bool = False


@remembered
def _witness(key: bytes) -> _Witness | None:
    listed, half = key in tables.words("swap_triggers"), _PROVEN // 2
    if start := _ARTICLE_BEFORE_HAMZA.match(key):
        # With one letter or none to follow, it may be a slip for a word that starts with hamza.
        proof = _PROVEN if listed or len(key) > start.end() + 1 else half
        return _Witness(LAM_ALEF, proof, proof)
    if not listed and key in tables.words("lexicon"):
        return None
    options = [(gain - NAT * len(spans), spans) for gain, spans in _swaps(key, _FAMILIES)]
    gain, spans = max(options, default=(0, ()))
    if gain < (_GAIN[OTHER] if listed else _UNLISTED):
        return None
    family, wordlike = _FAMILY_OF[key[slice(*spans[0])]], not _UNLIKE_A_WORD.search(key)
    everyday = spelling.cost(key) - gain - NAT <= _EVERYDAY or (gain >= _MISSPELT and not wordlike)
    # One slip of a finger turns any three letters into some other word's swap.
    alone = _PROVEN if listed and everyday and len(key) > 3 and family != OTHER else half
    return _Witness(family, alone if family == ALLAH else half, alone, wordlike)


def _gives_cause(spelt: bytes, words: list[bytes]) -> bool:
    """Words that the lexicon lacks may add to the proof, but cannot start it."""
    if not tables.words("swap_triggers").keys().isdisjoint(words):
        return True
    return _HAMZA_BEFORE_LAM.search(spelt) is not None and any(map(_ARTICLE_BEFORE_HAMZA.match, words))


def _proofs(words: list[bytes], right: int) -> dict[str, int]:
    keys, proofs = set(words), dict.fromkeys(_FAMILIES, 0)
    for key in keys:
        # The same word after "and" is no second witness.
        if (witness := _witness(key)) and not (key[0] in _CONJUNCTIONS and key[1:] in keys):
            proof = witness.proof if right else witness.unopposed
            # A verb opens its clause. The everyday words that it looks like seldom do.
            opens = witness.wordlike and key == words[0]
            proofs[witness.family] += min(proof, _PROVEN // 2) if opens else proof
    return proofs


def _gains(passage: str, support: Support) -> tuple[dict[str, int], bool]:
    """The families that seem swapped, each with the gain that a word then needs, and whether it is proven."""
    words = (spelt := spell(passage)).split()
    if not ((cause := _gives_cause(spelt, words)) or support):
        return {}, False
    right = len(_LAM_ALEF.findall(passage))
    own = _proofs(words if cause else [], right)
    proofs = {family: proof + _PROVEN * (family in support) for family, proof in own.items()}
    if proofs[LAM_ALEF] and not right and _BARE_ARTICLE in words:
        proofs[LAM_ALEF] += _PROVEN // 2
    # A long passage has room for two slips of the finger.
    if sum(proofs.values()) < _PROVEN + (right > 0 and not proofs[ALLAH] and len(set(words)) > 40):
        first = _witness(words[0]) if cause else None
        doubted = first and (first.proof if right else first.unopposed) == _PROVEN
        return {first.family: _GAIN[OTHER]} if first and doubted else {}, False
    gains = {family: _GAIN[family] for family, proof in proofs.items() if proof}
    if LAM_ALEF in gains and right * _PROVEN > proofs[LAM_ALEF]:
        # Many lam-alefs are right, so a word that may be right probably is.
        gains[LAM_ALEF] = _GAIN[OTHER]
    for family in () if any(own.values()) else gains:
        gains[family] += round(support[family] * _ON_ONE_WITNESS)
    return gains, True


class _Reading(NamedTuple):
    gain: int
    families: list[str]  # Of each swap.
    word: str
    evidence: str
    counts: Mapping[str, int]


def _readings(families: frozenset[str], word: str) -> Sequence[_Reading]:
    key, readings = spell(word), []
    for gain, spans in _swaps(key, families):
        chars = list(word)
        letters = [at for at, char in enumerate(chars) if char in NUMBER_OF]
        if any(_LAM_WITH_A_VOWEL.match(word, letters[start]) for start, _ in spans):
            continue
        for start, end in spans:
            first, last = letters[start], letters[end - 1]
            chars[first], chars[last] = chars[last], chars[first]
        mended, swapped = "".join(chars), [_FAMILY_OF[key[start:end]] for start, end in spans]
        evidence = f"The letters of a ligature are swapped: {word} for {mended}."
        readings.append(_Reading(gain, swapped, mended, evidence, dict.fromkeys(swapped, 1)))
    return readings or ()


@cache
def _reader(families: frozenset[str]) -> Callable[[str], Sequence[_Reading]]:
    return remembered(partial(_readings, families))


def _best_readings(passage: re.Match[str], gains: dict[str, int]) -> Iterator[tuple[re.Match[str], _Reading]]:
    read, cell = _reader(frozenset(gains)), passage.string
    for word in _WORD.finditer(cell, *passage.span()):
        best, most = None, 0
        for reading in read(word[0]):
            if (gain := reading.gain - sum(map(gains.__getitem__, reading.families))) > most:
                best, most = reading, gain
        # The article is joined so to a number or a foreign word. A lam-alef joins nothing.
        if best and not _JOINED_ON.match(cell, word.end() - 1):
            yield word, best


def find(cell: Cell) -> list[Finding]:
    """The swaps that are proven, or failing those, the ones that are likely."""
    if not _is_suspect(cell):
        return []
    found: list[Finding] = []
    likely: list[Finding] = []
    for passage in _PASSAGE.finditer(cell.text):
        gains, proven = _gains(passage[0], cell.support)
        for word, best in _best_readings(passage, gains) if gains else ():
            if proven:
                cell.habits.update(best.families)
                found.append(make_finding((_NAME, *word.span(), best.evidence, best.word, "", best.counts)))
            else:
                evidence = f"{word[0]} may be {best.word} with a ligature swapped, or a rare word."
                likely.append(Finding(_NAME, *word.span(), evidence, None, "", NO_COUNTS))
    return found or likely


_PLAIN_PAIR_JOINED = re.compile(rb"[pq](?:(?<=[im].)[pq]|(?<=p)[pq][mfr])")


def among_forms(cell: str, shape: bytes) -> tuple[str, list[Note]]:
    """A shaped cell in which the font gave some ligatures as two plain letters, backwards."""
    if not _PLAIN_PAIR_JOINED.search(shape):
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
                if word_gap.cost(swapped) < word_gap.cost(run[start:end]):
                    run = run[:start] + swapped + run[end:]
                    swaps += 1
        return run

    mended = word_gap.RUN.sub(mend, cell)
    evidence = f"{swaps} pairs of plain letters stand backwards where a ligature joined the forms."
    return mended, [(_NAME, evidence, {OTHER: swaps}, OTHER)] if swaps else []


RULE = Rule(
    _NAME,
    finds="The letters of a ligature in reverse order, left by PDF extraction: lam-alef, lam-meem, "
    "the name of God.",
    harm="The commonest words of the language are misspelt throughout, some as other real words.",
    example="أعلنت اإلدارة عن األسعار الجديدة",
    leaves_alone="Real words that look swapped, and one odd word among ligatures that are right. A lone "
    "swap that could be a slip or a rare verb is only reported.",
    find=find,
    signs=tuple(Sign(sign[0], after=tuple(sign[1:])) for sign in SIGNS),
    reads_words=True,
)
