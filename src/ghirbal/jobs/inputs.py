"""From what the user typed to files or a sample. A Hub dataset has quicker ways than a store's."""

from ghirbal.errors import GhirbalError
from ghirbal.formats import Reading
from ghirbal.jobs.side_files import without_side_files
from ghirbal.jobs.text_column import TextColumn
from ghirbal.run.discover import find
from ghirbal.run.inputs import Address, Addresses, Inputs, addresses_of, combined
from ghirbal.run.sample import Sample, sample_of
from ghirbal.run.storage import Location

_HUB = "hf://datasets/"


def resolve(
    inputs: Addresses,
    reading: Reading | None = None,
    output: Address | None = None,
    column: TextColumn | None = None,
) -> Inputs:
    own = None if output is None else Location.of(str(output))
    found = [_find(address, reading or Reading(), own) for address in addresses_of(inputs)]
    return without_side_files(combined(found), column)


def _find(address: str, reading: Reading, output: Location | None) -> tuple[str, Inputs]:
    if address.startswith(_HUB):
        from ghirbal.hub.files import data_files

        return data_files(address, reading)
    return find(address, reading, output)


def sample_for(
    inputs: Addresses, rows: int, reading: Reading | None = None, column: TextColumn | None = None
) -> Sample:
    if rows < 1:
        raise GhirbalError(f"--sample must be 1 or more, not {rows}.")
    addresses = addresses_of(inputs)
    if len(addresses) == 1 and addresses[0].startswith(_HUB):
        from ghirbal.hub import sample as hub

        return hub.sample_of(addresses[0], rows, reading)
    return sample_of(resolve(addresses, reading, column=column), rows)
