"""Third stage: what the tokens are. Stopwords, names and the terms of `terms`."""

from ghirbal.filter import lexicon
from ghirbal.filter.alphabet import ARABIC, spell
from ghirbal.filter.glossary import REPEATS
from ghirbal.filter.terms import GROUPS
from ghirbal.filter.tokens import BEHIND
from ghirbal.kernels.compiled import i64, stage, u8, u32, u64, unsigned
from ghirbal.kernels.decode import ROOM
from ghirbal.kernels.records import Record, layout
from ghirbal.kernels.shuffles import compress_store
from ghirbal.kernels.vectors import TOKEN_LANES, count_true, full, load_tokens, reduce_add, store, where

# Arabic attaches "and", the subject of a verb and most pronouns, so prose can do without stopwords. Keyword
# lists have few of these. They have many a "the" and "in", which are left out.
_WAW, _YEH = spell("وي")
_PRONOUNS = tuple(int.from_bytes(spell(pronoun), "little") for pronoun in ("ها", "هم", "نا", "كم"))

WORDS = layout(
    # For the stages that follow: each token's key and value in the lexicon, at `BEHIND + t`.
    keys=(u64, ROOM),
    values=(u32, ROOM),
    # Only this module uses the rest.
    term_uses=(u8, 1 + len(lexicon.terms())),
    points=(i64, len(GROUPS)),
    firsts=(u64, ROOM),
    seconds=(u64, ROOM),
    phrases=(u32, ROOM),
)


@stage
def start_document(words: Record) -> None:
    for term in range(len(words.term_uses)):
        words.term_uses[term] = 0
    for group in range(len(GROUPS)):
        words.points[group] = 0


@stage
def count_words(tokens: Record, length: int, known: Record, words: Record, found: Record) -> None:
    for t in range(0, length, TOKEN_LANES):
        heads, tails = load_tokens(tokens.heads, t), load_tokens(tokens.tails, t)
        store(words.keys, BEHIND + t, lexicon.word_key(heads, tails))
    for t in range(length):
        words.firsts[unsigned(t)], words.seconds[unsigned(t)] = lexicon.fetch(
            known.slots, words.keys[unsigned(BEHIND + t)]
        )
    for t in range(0, length, TOKEN_LANES):
        first, second = load_tokens(words.firsts, t), load_tokens(words.seconds, t)
        store(words.values, BEHIND + t, lexicon.value_in(first, second, load_tokens(words.keys, BEHIND + t)))

    arabic_words = stopwords = names = phrases = 0
    letters = full(u32(0), TOKEN_LANES)
    for t in range(0, length, TOKEN_LANES):
        value, before = (load_tokens(words.values, BEHIND + t), load_tokens(words.values, BEHIND + t - 1))
        arabic = load_tokens(tokens.firsts, BEHIND + t) >= ARABIC
        letters += where(arabic, load_tokens(tokens.sizes, t), 0)
        arabic_words += count_true(arabic)
        stopwords += count_true(value & lexicon.STOPWORD != 0)
        names += count_true(value & lexicon.NAME != 0)

        numbers = value >> lexicon.FLAG_BITS
        for back in range(1, lexicon.LONGEST_TERM):
            earlier = load_tokens(words.values, BEHIND + t - back) >> lexicon.FLAG_BITS
            numbers |= earlier << lexicon.NUMBER_BITS * back
        longer = (value & lexicon.ENDS_TERM != 0) & (before & lexicon.LEADS_TERM != 0)
        phrases = compress_store(words.phrases, phrases, numbers, longer | (value & lexicon.WHOLE_TERM != 0))
    found.arabic_words += arabic_words
    found.arabic_letters += reduce_add(letters)
    found.stopwords += stopwords
    found.names += names
    _count_terms(phrases, known, words)
    found.boilerplate, found.product, found.reporting, found.search = words.points
    _count_clitics_and_subjects(tokens, length, words, found)


@stage
def _count_clitics_and_subjects(tokens: Record, length: int, words: Record, found: Record) -> None:
    clitics = subjects = 0
    for t in range(0, length, TOKEN_LANES):
        value, first = load_tokens(words.values, BEHIND + t), load_tokens(tokens.firsts, BEHIND + t)
        last = load_tokens(tokens.lasts, t)
        attached = (first == _WAW) | (first == _YEH)
        for pronoun in _PRONOUNS:
            attached |= last == pronoun
        clitics += count_true(
            attached & (load_tokens(tokens.sizes, t) >= 4) & (value & lexicon.STOPWORD == 0)
        )
        subjects += count_true(value & lexicon.SPAM_SUBJECT != 0)
    found.clitics += clitics
    found.spam_subjects += subjects


@stage
def _count_terms(phrases: int, known: Record, words: Record) -> None:
    """Each of `words.phrases` is the numbers of the words up to a place where a term may end."""
    for phrase in range(phrases):
        term = 0
        for size in range(1, lexicon.LONGEST_TERM + 1):  # The longest term wins.
            key = lexicon.term_key(
                u64(words.phrases[unsigned(phrase)] & (1 << lexicon.NUMBER_BITS * size) - 1)
            )
            first, second = lexicon.fetch(known.slots, key)
            longer = reduce_add(lexicon.value_in(full(first, 1), full(second, 1), full(key, 1)))
            term = longer if longer else term
        counts = words.term_uses[unsigned(term)] < REPEATS
        words.term_uses[unsigned(term)] += counts
        words.points[known.term_groups[unsigned(term)]] += known.term_weights[unsigned(term)] * counts
