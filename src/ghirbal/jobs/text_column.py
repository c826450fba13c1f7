"""The text that a job judges in each row: one column, or several joined, as the turns of a chat."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.errors import GhirbalError
from ghirbal.formats.base import Batch, Block, Columns, Field, Steps, path_of
from ghirbal.jobs.columns import MAY_BE_TEXT, Selection, find, lookup, names_of
from ghirbal.run.job import Head
from ghirbal.run.rows import Placed, Rows
from ghirbal.run.tally import Figures

# Bytes of Arabic in a mean value. With under three words, a column is categories or names, and no rival.
_PHRASE = 30
# Where OpenAI's and ShareGPT's layouts say who speaks.
_ROLE_KEYS = ("role", "from")
# OpenAI's later models call it by the second name.
_SYSTEM_ROLES = ("system", "developer")


@dataclass(frozen=True)
class TextColumn:
    """The column named, or `text`, or the only one with Arabic prose in it."""

    name: str | None
    others: tuple[str, ...] = ()  # further columns that were named
    any_script: bool = False  # The prose need not be Arabic.
    chosen: Mapping[str, str] = field(default_factory=dict)  # by file, where it took a look at the rows

    @classmethod
    def named(cls, names: str | Sequence[str] | None, *, any_script: bool = False) -> Self:
        first, *others = names_of(names) or [None]
        return cls(first, tuple(filter(None, others)), any_script)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.others) if self.name else ()

    def fitted(self, files: Mapping[str, Columns], head: Head) -> Self:
        if joined := {file: found for file, found in files.items() if self.is_joined(file, found)}:
            for file, found in joined.items():
                Selection(self.names).check({file: found})
            files = {file: found for file, found in files.items() if file not in joined}
        unnamed = {file: found for file, found in files.items() if not (self.name or lookup(found, "text"))}
        candidates = {file: _candidates(head(file), self.any_script) for file in unnamed}
        # A file whose first rows say nothing follows one with the same columns.
        alike = {tuple(unnamed[file]): some for file, some in candidates.items() if some}
        chosen = dict(self.chosen)
        for file, columns in unnamed.items():
            some = candidates[file] or alike.get(tuple(columns), [])
            if len(some) != 1:
                raise _unclear(file, some, columns)
            chosen[file] = path_of(some[0])
        fitted = replace(self, chosen=chosen)
        for file, columns in files.items():
            fitted.of(file, columns)
        return fitted

    def of(self, file: str, columns: Columns) -> Steps:
        return find(columns, self.chosen.get(file) or self.name or "text", "text", file)

    def is_in(self, columns: Columns) -> bool:
        return Selection(self.names).is_in(columns) if self.name else bool(lookup(columns, "text"))

    def is_joined(self, file: str, columns: Columns) -> bool:
        """Whether a row of this file has several texts."""
        if file in self.chosen or not self.name:
            return False
        steps = lookup(columns, self.name)
        return bool(self.others) or (None in steps if steps else self.is_in(columns))

    def read(self, block: Placed) -> tuple[Rows, Utf8]:
        """The batch's fields are the columns that make up each row's text. System prompts are left out."""
        if not self.is_joined(block.name, block.columns):
            batch = block.read({self.of(block.name, block.columns): "text"})
            return batch, arrays.utf8(batch.fields[0].values)
        batch, system = self.parts(block)
        return batch, arrays.utf8(joined(batch.fields, len(batch.rows), system))

    def parts(self, block: Placed) -> tuple[Rows, list[np.ndarray]]:
        """The fields in the order named, and for each a mask of the values that are system prompts."""
        batch, selection = block.texts(), Selection(self.names)
        fields = sorted(selection.choose(batch.fields, block.name, block.columns), key=selection.place)
        by_steps = {one.steps: one for one in batch.fields}
        return replace(batch, fields=fields), [_system_turns(one, by_steps) for one in fields]

    def tally(self, block: Placed) -> Figures:
        return {} if self.name else {"judged": {path_of(self.of(block.name, block.columns)): 1}}

    def reported(self, tally: Figures) -> str:
        return ", ".join(self.names or sorted(tally.get("judged", ["text"])))


def _system_turns(texts: Field, others: Mapping[Steps, Field]) -> np.ndarray:
    """Thousands of chats share a system prompt, so it says nothing of whether two are duplicates."""
    import pyarrow.compute as pc

    system = np.zeros(len(texts.owners), bool)
    if texts.elements is None:
        return system
    turn = texts.steps[: texts.steps.index(None) + 1]
    for key in _ROLE_KEYS:
        if (roles := others.get((*turn, key))) and roles.elements is not None:
            named = pc.is_in(
                roles.values.cast(pa.large_string()), arrays.from_strings(_SYSTEM_ROLES, pa.large_string())
            )
            prompts = (roles.owners << 32 | roles.elements)[arrays.scores(named.cast(pa.uint8())) == 1]
            system |= np.isin(texts.owners << 32 | texts.elements, prompts)
    return system


def joined(fields: Sequence[Field], rows: int, left_out: Sequence[np.ndarray] = ()) -> pa.Array:
    """For each row, its texts with a line break between them. `left_out` has a mask for each field."""
    import pyarrow.compute as pc

    values = pa.concat_arrays(
        [arrays.from_strings([], pa.large_string()), *(one.values.cast(pa.large_string()) for one in fields)]
    )
    owners = np.concatenate([np.zeros(0, int), *(one.owners for one in fields)])
    present = np.flatnonzero(arrays.present(values) & ~np.concatenate(left_out or [np.zeros(1, bool)]))
    order = present[np.argsort(owners[present], kind="stable")]
    offsets = arrays.from_numpy(np.searchsorted(owners[order], np.arange(rows + 1)).astype(np.int64))
    lists = pa.LargeListArray.from_arrays(offsets, values.take(arrays.from_numpy(order)))
    return pc.binary_join(lists, arrays.from_strings(["\n"], pa.large_string())[0])


def has_prose(batches: list[Batch], any_script: bool) -> bool:
    return max(_means(batches, any_script).values(), default=0) >= _PHRASE


def _means(batches: list[Batch], any_script: bool) -> dict[Steps, float]:
    """Bytes of Arabic, damaged or not, in a mean value of each column that has any.

    In `any_script`, a space stands for a word of ten bytes, and all that is not ASCII for itself.
    """
    arabic: Counter[Steps] = Counter()
    values: Counter[Steps] = Counter()
    for column in (column for batch in batches for column in batch.fields):
        data, starts, stops = arrays.utf8(column.values)
        text = data[starts[0] : stops.max()] if len(starts) else data[:0]
        lead, second = text[:-1], text[1:]
        letters = (lead >= 0xD8) & (lead <= 0xDB)
        forms = (lead == 0xEF) & (second >= 0xAD) & (second <= 0xBB)
        misread = (lead == 0xC3) & (second >= 0x80) & (second <= 0x9A)  # Either encoding, as Latin-1.
        if any_script:
            arabic[column.steps] += int(
                max(10 * np.count_nonzero(text == ord(" ")), np.count_nonzero(text > 0x7F))
            )
        else:
            arabic[column.steps] += 2 * int(np.count_nonzero(letters | forms | misread))
        values[column.steps] += int(np.sum(stops > starts))
    return {steps: size / values[steps] for steps, size in arabic.items() if size}


def _candidates(blocks: list[Block], any_script: bool) -> list[Steps]:
    means = _means([block.texts() for block in blocks], any_script)
    return [steps for steps, mean in means.items() if mean >= _PHRASE] or list(means)


def _unclear(file: str, candidates: list[Steps], columns: Columns) -> GhirbalError:
    if len(candidates) > 1 and all(
        str(steps[-1]).isdecimal() or str(steps[0]).isdecimal() for steps in candidates
    ):
        return GhirbalError(
            f"{file} is one JSON object, with its rows under numbers. Save it as an array of rows: in "
            "pandas, to_json(orient='records')."
        )
    listed = candidates or [steps for steps, kind in columns.items() if kind in MAY_BE_TEXT]
    names = ", ".join(map(path_of, listed[:30])) or "(none)"
    return GhirbalError(
        f"{file} has no column 'text', and {'several' if candidates else 'no other'} with prose in the "
        f"first rows. Leave it out with --exclude, or name one with --column. Choose from: {names}."
    )
