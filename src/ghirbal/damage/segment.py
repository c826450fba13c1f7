"""Where the spaces go in a row of letters: the likeliest words, by the model of the language."""

from collections.abc import Sequence

from ghirbal.damage import language
from ghirbal.damage.alphabet import spell
from ghirbal.damage.tables import NAT

_LONGEST = 14
# People write "and" apart now and then, but a lone letter among lost spaces is nearly always a prefix.
_LONE_LETTER = 6 * NAT
# Dialects end many words in waw, and print far more often starts the next one with it.
_AND, _ENDS_IN_AND = spell("و")[0], 2 * NAT
_ENDS_ITS_WORD = spell("ة")[0]


def likeliest_cuts(key: bytes, prices: Sequence[int | None]) -> tuple[int, list[int]]:
    """The cost of the likeliest words that spell `key`, and the places between them.

    `prices[n]` is what a space before letter n costs, or None where there can be none. The search keeps one
    path to each place, so it is linear in the length of `key`.
    """
    places = [0, *(at for at in range(1, len(key)) if prices[at] is not None), len(key)]
    best = [(0, 0, b"")]  # For each place: the lowest cost, the place before, and the word between them.
    for last in range(1, len(places)):
        options: list[tuple[int, int, bytes]] = []
        end = places[last]
        for first in range(last - 1, -1, -1):
            start = places[first]
            if options and (end - start > _LONGEST or key[places[first + 1] - 1] == _ENDS_ITS_WORD):
                break
            word, (so_far, _, before) = key[start:end], best[first]
            cost = so_far + language.cost(word) + _LONE_LETTER * (len(word) == 1)
            cost += _ENDS_IN_AND * (word[-1] == _AND)
            if start:
                cost += prices[start] or 0
                # Pairs are slow to look up, and cannot save a word that is far behind.
                if not options or cost < min(options)[0] + 8 * NAT:
                    cost -= language.pair_gain(before, word)
            options.append((cost, first, word))
        best.append(min(options))
    cuts, at = [], best[-1][1]
    while at:
        cuts.append(places[at])
        at = best[at][1]
    return best[-1][0], cuts[::-1]
