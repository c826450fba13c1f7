"""The model that tells an article's lines from the rest: a small bidirectional recurrent network.

Each round has minimal gated recurrent units, of which half run down the page and half up it. So a line is
judged by what it looks like, and by what came before and after it. benchmarks/build_boilerplate.py trains
the same network in PyTorch.

The sums are made in a fixed order and not BLAS, so a page gets the same result in any batch.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np

from ghirbal.kernels.compiled import entry, stage, unsigned
from ghirbal.kernels.floats import absolute, load_floats, maximum, store_floats, zero_floats
from ghirbal.kernels.records import Scratch, layout, packed
from ghirbal.kernels.vectors import LANES
from ghirbal.web.features import UNUSED
from ghirbal.web.lines import MOST_LINES

INPUTS, WIDTH, STATES, ROUNDS = UNUSED, 32, 16, 2
# Each layer's outputs and inputs. A row of weights has the bias at its end.
SHAPES = [(WIDTH, INPUTS), *[(2 * STATES, WIDTH), (WIDTH, WIDTH + STATES)] * ROUNDS, (1, WIDTH)]
SCALED = np.log1p(np.arange(256)).astype(np.float32)

# Outputs at a time. They fill two registers, and more would not leave room for the partial sums.
_AT_ONCE = LANES // 2
_ONE_WAY = STATES // 2
_ONE, _HALF, _ZERO, _NO_FLOOR = np.float32(1), np.float32(0.5), np.float32(0), np.float32(-np.inf)
# A row of `INPUTS` numbers for each line of one page. Lines are taken in pairs, so one row is spare.
_ROWS = np.float32, (MOST_LINES + 1) * INPUTS
_scratch = Scratch(layout(hidden=_ROWS, spare=_ROWS))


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
        """For each line, the log odds that it belongs to its page's article. Pages are as `split` gives."""
        assert np.diff(firsts).max(initial=0) <= MOST_LINES
        odds = np.empty(len(counts), np.float32)
        _run(counts, firsts, self._tables, _scratch.memory, odds)
        return odds

    @cached_property
    def _tables(self) -> np.ndarray:
        """For each layer, a vector of weights for each input, and then one of biases."""
        weights = np.zeros((len(SHAPES), INPUTS + 1, WIDTH), np.float32)
        for turned, layer in zip(weights, self.layers, strict=True):
            turned[: layer.shape[1], : len(layer)] = layer.T
        return packed(weights=weights, scaled=SCALED)


@cache
def builtin() -> Network:
    return Network.of(np.frombuffer((files("ghirbal.web") / "weights.float16").read_bytes(), "<f2"))


@stage
def _products(values: np.ndarray, place: int, weights: np.ndarray, at: int) -> tuple[Any, Any]:
    """Of one input, for its line and the next, which share the load of the weights."""
    loaded = load_floats(weights, at, _AT_ONCE)
    return values[unsigned(place)] * loaded, values[unsigned(place + INPUTS)] * loaded


@stage
def _added(one: tuple[Any, Any], other: tuple[Any, Any]) -> tuple[Any, Any]:
    return one[0] + other[0], one[1] + other[1]


@stage
def _sum_of_two(values: np.ndarray, place: int, weights: np.ndarray, at: int) -> tuple[Any, Any]:
    return _added(_products(values, place, weights, at), _products(values, place + 1, weights, at + WIDTH))


@stage
def _sum_of_four(values: np.ndarray, place: int, weights: np.ndarray, at: int) -> tuple[Any, Any]:
    """Added in pairs, so that few sums wait for another."""
    low = _sum_of_two(values, place, weights, at)
    return _added(low, _sum_of_two(values, place + 2, weights, at + 2 * WIDTH))


@stage
def _dense(
    values: np.ndarray, lines: int, inputs: int, weights: np.ndarray, floor: np.float32, out: np.ndarray
) -> None:
    """`max(values @ weights + biases, floor)`, for two lines at a time."""
    for row in range(0, lines * INPUTS, 2 * INPUTS):
        for unit in range(0, WIDTH, _AT_ONCE):
            biases = load_floats(weights, inputs * WIDTH + unit, _AT_ONCE)
            sums = biases, biases
            for i in range(0, inputs, 8):
                low = _sum_of_four(values, row + i, weights, i * WIDTH + unit)
                high = _sum_of_four(values, row + i + 4, weights, (i + 4) * WIDTH + unit)
                sums = _added(sums, _added(low, high))
            store_floats(out, row + unit, maximum(sums[0], floor))
            store_floats(out, row + INPUTS + unit, maximum(sums[1], floor))


@stage
def _passed(states: Any, gated: np.ndarray, place: int, hidden: np.ndarray) -> Any:
    """Put the states beside the units of the line that they reach, and give them as they leave it."""
    store_floats(hidden, place + WIDTH, states)
    gates, values = load_floats(gated, place, _ONE_WAY), load_floats(gated, place + STATES, _ONE_WAY)
    # Like a sigmoid, with no exponential. Squaring lets a gate shut, and a state last a page.
    gates = _HALF + _HALF * gates / (_ONE + absolute(gates))
    return states + gates * gates * (values - states)


@stage
def _recur(gated: np.ndarray, lines: int, hidden: np.ndarray) -> None:
    """A row of `gated` has the gates of the states that run down and up, and then their values."""
    above = below = zero_floats(_ONE_WAY)
    for line in range(lines):
        above = _passed(above, gated, line * INPUTS, hidden)
        below = _passed(below, gated, (lines - 1 - line) * INPUTS + _ONE_WAY, hidden)


@entry
def _run(
    counts: np.ndarray, firsts: np.ndarray, tables: np.ndarray, memory: np.ndarray, odds: np.ndarray
) -> None:
    weights, scaled = tables[0].weights, tables[0].scaled
    for page in range(len(firsts) - 1):
        first, lines = firsts[page], firsts[page + 1] - firsts[page]
        hidden, spare = memory[0].hidden, memory[0].spare
        for line in range(lines):
            for i in range(INPUTS):
                spare[unsigned(line * INPUTS + i)] = scaled[counts[unsigned(first + line), i]]
        _dense(spare, lines, INPUTS, weights[0], _ZERO, hidden)
        for layer in range(1, 2 * ROUNDS, 2):
            _dense(hidden, lines, WIDTH, weights[layer], _NO_FLOOR, spare)
            _recur(spare, lines, hidden)
            _dense(hidden, lines, WIDTH + STATES, weights[layer + 1], _ZERO, spare)
            hidden, spare = spare, hidden
        _dense(hidden, lines, WIDTH, weights[-1], _NO_FLOOR, spare)
        for line in range(lines):
            odds[first + line] = spare[line * INPUTS]
