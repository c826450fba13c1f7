"""Train the model of boilerplate lines: `python benchmarks/build_boilerplate.py FOLDER`.

FOLDER holds the reference pages in `web/`, and documents in `corpus/` and `varied/`. It needs PyTorch.
"""

import argparse
import copy
from itertools import islice
from pathlib import Path

import numba
import numpy as np
import torch
from web_pages import Maker, documents, sites

from ghirbal import arrays, sources
from ghirbal.web import features, network
from ghirbal.web.lines import BLANK, split
from ghirbal.web.network import INPUTS, SCALED, SHAPES, STATES

PAGES, BATCH = 30_000, 48
# Networks that agree on the training pages differ on a new site, so the shipped one learns the mean of a few.
# Longer training only fitted the training sites better. These were tried on the cross-validated pages.
TEACHERS, TEACHER_STEPS, STUDENT_STEPS = 3, 2000, 1500
# Log odds are divided by this for the student, since the rules also read odds that are far from even.
TEMPERATURE = 2
# The share of the features that a page hides in training. A new site lacks some cues that the others share.
HIDDEN_FEATURES = 0.08
# Hiding and averaging both shrink the log odds, on which `web/boilerplate.py` has its thresholds. Without
# this stretch, a page of short fields has no line that is plainly an article's. Chosen on the same pages.
STRETCH = 4 / 3
# How many other pages of its site a page is compared with. Many sites have one page in a crawl.
OTHER_PAGES = [0] * 7 + [1, 1, 2, 3, 5, 9, 15, 30, 63, 63]


@numba.njit
def _recur(gates, values, firsts):
    states = np.zeros_like(values)
    for page in range(len(firsts) - 1):
        for line in range(firsts[page], firsts[page + 1] - 1):
            mirror = firsts[page] + firsts[page + 1] - 1 - line
            for unit in range(STATES):
                here, step = (line, 1) if unit < STATES // 2 else (mirror, -1)
                state = states[here, unit]
                states[here + step, unit] = state + gates[here, unit] * (values[here, unit] - state)
    return states


@numba.njit
def _gradients(gates, values, firsts, states, errors):
    of_gates, of_values = np.zeros_like(values), np.zeros_like(values)
    for page in range(len(firsts) - 1):
        for line in range(firsts[page + 1] - 2, firsts[page] - 1, -1):
            mirror = firsts[page] + firsts[page + 1] - 1 - line
            for unit in range(STATES):
                here, step = (line, 1) if unit < STATES // 2 else (mirror, -1)
                error = errors[here + step, unit]
                of_gates[here, unit] = error * (values[here, unit] - states[here, unit])
                of_values[here, unit] = error * gates[here, unit]
                errors[here, unit] += error * (1 - gates[here, unit])
    return of_gates, of_values


class Recur(torch.autograd.Function):
    """The recurrence over pages of any lengths, end to end, which PyTorch's own layers would pad."""

    @staticmethod
    def forward(context, gates, values, firsts):
        context.arrays = gates.detach().numpy(), values.detach().contiguous().numpy(), firsts
        context.states = _recur(*context.arrays)
        return torch.from_numpy(context.states)

    @staticmethod
    def backward(context, errors):
        found = _gradients(*context.arrays, context.states, errors.numpy().copy())
        return *map(torch.from_numpy, found), None


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.ModuleList(torch.nn.Linear(inputs, outputs) for outputs, inputs in SHAPES)
        for gating in self.layers[1:-1:2]:  # Memories of one line to a hundred, to start with.
            gating.bias.data[:STATES] = torch.linspace(2, -4, STATES // 2).repeat(2)

    def forward(self, inputs, firsts):
        first, *middle, last = self.layers
        hidden = first(inputs).relu()
        for gating, mixing in zip(middle[::2], middle[1::2], strict=True):
            gates, values = gating(hidden).split(STATES, 1)
            gates = (0.5 + 0.5 * torch.nn.functional.softsign(gates)).square()
            hidden = mixing(torch.cat([hidden, Recur.apply(gates, values, firsts)], 1)).relu()
        return last(hidden)[:, 0]

    def flat(self):
        rows = [torch.cat([layer.weight, layer.bias[:, None]], 1).ravel() for layer in self.layers]
        return torch.cat(rows).detach().numpy().astype("<f2")


def examples(maker, count):
    """For the lines of that many pages: features, labels, shares and weights, and where each page starts."""
    pages, bare = zip(*(maker.page() for _ in range(count)), strict=True)
    pages = [[line for line in page if line.text.strip(BLANK).strip()] for page in pages]
    lines = split(arrays.encode(["\n".join(line.text for line in page) for page in pages]))
    counts, sizes = features.measure(lines), np.diff(lines.firsts)
    labels, shares = np.array([line[1:] for page in pages for line in page], np.float32).T
    # Words count, but a long page counts for little more than a short one.
    words = np.minimum(features.words_of(counts, lines), 60) + 2
    totals = [np.repeat(lines.sums(words * (labels == label)), sizes) for label in (0, 1)]
    weights = words / (np.where(labels, totals[1], totals[0]) + 40) ** 0.75
    # To lose text is worse than to keep furniture, most of all where a text has none.
    weights *= np.where(labels, np.repeat(np.where(bare, 6, 2.25), sizes), np.where(totals[1], 1.2, 2))
    return counts, labels, shares, weights.astype(np.float32), lines.firsts


def with_sites(counts, labels, shares, sizes, chance):
    """Draw what each page's address and site show, anew each time that the page is met."""
    others = chance.choice(OTHER_PAGES, len(sizes))
    # An address may tip the balance and no more, so some articles and many bare documents have an index's.
    articles = np.add.reduceat(labels, sizes.cumsum() - sizes)
    odds = np.select([articles == 0, articles == sizes], [0.7, 0.3], 0.04)
    addressed = (others > 0) | (chance.random(len(sizes)) < 0.3)
    counts[:, features.INDEX_ADDRESS] = np.repeat(addressed & (chance.random(len(sizes)) < odds), sizes)
    others = np.repeat(others, sizes)
    # Some articles stand on other pages too: in a blog's archive, or in copies that were not seen as such.
    copied = np.repeat(chance.choice([0, 0.03, 0.2, 1], len(sizes), p=[0.91, 0.05, 0.03, 0.01]), sizes)
    copies = np.repeat(chance.random(len(sizes)), sizes) + copied * others
    repeats = np.maximum(chance.binomial(others, shares), np.minimum(copies.astype(int), others))
    features.add_site(counts, others, repeats)
    return counts


def batches(made, chance):
    """Pages of `examples`, without end: the model's two arguments, and then the labels and weights."""
    counts, labels, shares, weights, firsts = made
    while True:
        pages = chance.integers(len(firsts) - 1, size=BATCH)
        sizes = firsts[pages + 1] - firsts[pages]
        rows = np.concatenate([np.arange(firsts[page], firsts[page + 1]) for page in pages])
        inputs = SCALED.take(with_sites(counts[rows], labels[rows], shares[rows], sizes, chance)[:, :INPUTS])
        inputs *= (chance.random((BATCH, INPUTS)) > HIDDEN_FEATURES).repeat(sizes, axis=0)
        shown = torch.from_numpy(inputs), np.concatenate([[0], sizes.cumsum()])
        yield shown, torch.from_numpy(labels[rows]), torch.from_numpy(weights[rows])


def fit(model, stream, steps, teachers=()):
    """Train on the labels of a stream of `batches`, or else on the mean log odds of the `teachers`."""
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.03, fused=True)
    # The schedule divides by zero if its rise lasts exactly one step.
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=max(steps, 20), pct_start=0.1)
    for shown, targets, weights in islice(stream, steps):
        odds = model(*shown)
        if teachers:
            with torch.no_grad():
                mean = sum(teacher(*shown) for teacher in teachers) / len(teachers)
            odds, targets = odds / TEMPERATURE, (mean / TEMPERATURE).sigmoid()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(odds, targets, weights, reduction="sum")
        optimizer.zero_grad()
        (loss / BATCH).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
    return model


def train(folder, without=None, scale=1, seed=0):
    """The weights, trained on everything outside one fold."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    made = examples(Maker(folder, without, seed), round(PAGES * scale))
    stream = batches(made, np.random.default_rng(seed))
    teachers = [fit(Model(), stream, round(TEACHER_STEPS * scale)) for _ in range(TEACHERS)]
    student = fit(copy.deepcopy(teachers[0]), stream, round(STUDENT_STEPS * scale), teachers)
    for parameter in student.layers[-1].parameters():
        parameter.data *= STRETCH
    return student.flat()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("-o", "--output", default=Path(network.__file__).with_name("weights.float16"))
    parser.add_argument("--scale", type=float, default=1, help="train on this share of the pages and steps")
    args = parser.parse_args()
    used = [*(f"web/{site}" for site in sites(args.folder)), *documents(args.folder)]
    sources.check("boilerplate", used, Path(args.output))
    train(args.folder, scale=args.scale).tofile(args.output)
