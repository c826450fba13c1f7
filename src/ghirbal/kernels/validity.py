"""Which rows are valid UTF-8, for those that no other kernel reads whole."""

import numpy as np

from ghirbal.kernels.compiled import entry
from ghirbal.kernels.decode import BLOCK, DECODER, character_start, decode
from ghirbal.kernels.records import Scratch, layout

_scratch = Scratch(layout(decoder=DECODER))


def decodable(data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    valid = np.ones(len(starts), bool)
    _validate(data, starts, stops, _scratch.memory, valid)
    return valid


@entry
def _validate(
    data: np.ndarray, starts: np.ndarray, stops: np.ndarray, memory: np.ndarray, valid: np.ndarray
) -> None:
    for row in range(len(starts)):
        place, stop = starts[row], stops[row]
        while place < stop and valid[row]:
            end = character_start(data, place + BLOCK) if place + BLOCK < stop else stop
            valid[row], place = decode(data, place, end, True, memory[0].decoder)[1], end
