"""The model that tells an article's lines from the rest: a small bidirectional recurrent network.

Each round has minimal gated recurrent units, of which half run down the page and half up it. So a line is
judged by what it looks like, and by what came before and after it. benchmarks/build_boilerplate.py trains
the same network in PyTorch.

The sums are plain loops in a fixed order and not BLAS, so a page gets the same result in any batch.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

from ghirbal.kernels.compiled import entry, unsigned
from ghirbal.kernels.records import layout, zeros
from ghirbal.web.features import UNUSED

INPUTS, WIDTH, STATES, ROUNDS = UNUSED, 32, 16, 2
# Each layer's outputs and inputs. A row of weights has the bias at its end.
SHAPES = [(WIDTH, INPUTS), *[(2 * STATES, WIDTH), (WIDTH, WIDTH + STATES)] * ROUNDS, (1, WIDTH)]
SCALED = np.log1p(np.arange(256)).astype(np.float32)

# Arrays are indexed by tile, unit and line within the tile, so that the innermost loops run along lines.
_TILE = 128
# Whole pages are taken about this many lines at a time, which stay in the processor's cache.
_GROUP = 1024
_ONE, _HALF, _ZERO = np.float32(1), np.float32(0.5), np.float32(0)


@dataclass(frozen=True)
class Network:
    layers: tuple[np.ndarray, ...]

    @classmethod
    def of(cls, weights: np.ndarray) -> "Network":
        """From every layer's weights in one flat array."""
        edges = np.cumsum([outputs * (inputs + 1) for outputs, inputs in SHAPES])
        parts = zip(np.split(weights.astype(np.float32), edges[:-1]), SHAPES, strict=True)
        return cls(tuple(part.reshape(outputs, inputs + 1) for part, (outputs, inputs) in parts))

    def odds(self, counts: np.ndarray, firsts: np.ndarray) -> np.ndarray:
        """For each line, the log odds that it belongs to its page's article."""
        odds = np.empty(len(counts), np.float32)
        cuts = np.flatnonzero(np.diff(firsts // _GROUP, prepend=-1)).tolist()
        groups = [firsts[start : stop + 1] for start, stop in pairwise([*cuts, len(firsts) - 1])]
        room = max(group[-1] - group[0] for group in groups) // _TILE + 1
        # A record starts on a cache line, which makes the sums a third faster.
        buffers = zeros(layout(both=(np.float32, (2, room, INPUTS, _TILE))))["both"][0]
        for group in groups:
            start, stop = group[0], group[-1]
            odds[start:stop] = self._run(counts[start:stop], group - start, buffers)
        return odds

    def _run(self, counts: np.ndarray, firsts: np.ndarray, buffers: np.ndarray) -> np.ndarray:
        tiles = len(counts) // _TILE + 1
        spare, hidden = buffers[0, :tiles], buffers[1, :tiles]
        first, *middle, last = self.layers
        _scale(counts, SCALED, spare)
        _dense(spare, first, 0.0, hidden)
        for gating, mixing in zip(middle[::2], middle[1::2], strict=True):
            _dense(hidden, gating, -np.inf, spare)
            _recur(spare, firsts, hidden)
            _dense(hidden, mixing, 0.0, spare)
            spare, hidden = hidden, spare
        _dense(hidden, last, -np.inf, spare)
        return spare[:, 0].ravel()[: len(counts)]


@cache
def builtin() -> Network:
    return Network.of(np.frombuffer((files("ghirbal.web") / "weights.float16").read_bytes(), "<f2"))


@entry
def _scale(counts: np.ndarray, scaled: np.ndarray, out: np.ndarray) -> None:
    for tile in range(len(out)):
        some = counts[tile * _TILE : (tile + 1) * _TILE]
        for unit in range(INPUTS):
            for t in range(len(some)):
                out[tile, unit, t] = scaled[some[t, unit]]


@entry
def _dense(values: np.ndarray, weights: np.ndarray, floor: float, out: np.ndarray) -> None:
    """`max(weights @ values + bias, floor)`. Eight inputs at a time spare most of the loads and stores."""
    inputs = weights.shape[1] - 1
    for tile in range(len(values)):
        for unit in range(len(weights)):
            sums, w = out[tile, unit], weights[unit]
            for t in range(_TILE):
                sums[t] = w[inputs]
            for i in range(0, inputs, 8):
                x = values[tile, i : i + 8]
                a, b, c, d = w[i], w[i + 1], w[i + 2], w[i + 3]
                e, f, g, h = w[i + 4], w[i + 5], w[i + 6], w[i + 7]
                for t in range(_TILE):
                    low = (a * x[0, t] + b * x[1, t]) + (c * x[2, t] + d * x[3, t])
                    sums[t] += low + ((e * x[4, t] + f * x[5, t]) + (g * x[6, t] + h * x[7, t]))
            for t in range(_TILE):
                sums[t] = max(sums[t], np.float32(floor))


@entry
def _recur(gated: np.ndarray, firsts: np.ndarray, hidden: np.ndarray) -> None:
    """Put beside each line's units the states as they reach it. `gated` has gates, and then their values."""
    for tile in range(len(gated)):
        for unit in range(STATES):
            for t in range(_TILE):
                # Like a sigmoid, with no exponential. Squaring lets a gate shut, and a state last a page.
                gate = _HALF + _HALF * gated[tile, unit, t] / (_ONE + abs(gated[tile, unit, t]))
                gated[tile, unit, t] = gate * gate
    for page in range(len(firsts) - 1):
        first, last = firsts[page], firsts[page + 1] - 1
        for down in range(STATES // 2):
            up, above, below = down + STATES // 2, _ZERO, _ZERO
            for line in range(first, last + 1):
                tile, t = unsigned(line) // unsigned(_TILE), unsigned(line) % unsigned(_TILE)
                hidden[tile, WIDTH + down, t] = above
                above += gated[tile, down, t] * (gated[tile, STATES + down, t] - above)
                tile, t = (
                    unsigned(first + last - line) // unsigned(_TILE),
                    unsigned(first + last - line) % unsigned(_TILE),
                )
                hidden[tile, WIDTH + up, t] = below
                below += gated[tile, up, t] * (gated[tile, STATES + up, t] - below)
