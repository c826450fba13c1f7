"""How the kernel samples a block's words for their language, stated plainly."""

from ghirbal.filter.language import model
from ghirbal.filter.language.letters import SEPARATOR, SKIPPED, letters
from ghirbal.filter.language.sample import LANDSLIDE, SAMPLES
from ghirbal.kernels.decode import units_of

WEIGHTS = model.load_weights()


def votes(text):
    # The kernel gives a character beyond U+FFFF one unit.
    codes = letters()[units_of("".join(char if char <= "\uffff" else " " for char in text))].tobytes()
    by_start, place = {}, 0
    for run in codes.split(bytes([SEPARATOR])):
        if word := run.replace(bytes([SKIPPED]), b""):
            by_start[place] = model.vote(word, WEIGHTS)
        place += len(run) + 1
    for parts in SAMPLES:
        spans = (range(len(codes) * n // parts, len(codes) * (n + 1) // parts) for n in range(parts))
        sample = [by_start[min(starts)] for span in spans if (starts := by_start.keys() & span)]
        if sum(sample) <= -2 * model.FULL_VOTE * parts**0.5:
            break
        if parts > SAMPLES[0] and sum(sample) >= LANDSLIDE * model.FULL_VOTE * parts:
            break
    return sum(sample) * len(by_start) // max(len(sample), 1)
