"""Files with bytes changed at random end in a report or a message, and lose no row.

GHIRBAL_FUZZ=N runs N files of each format in place of the usual few.
"""

import io
import os
import random

import pytest
from support.files import ARTICLE, SHAPED, SHORT, content
from support.saved import save

import ghirbal
from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading, reader_for, record_reader

TRIES = int(os.environ.get("GHIRBAL_FUZZ", 25))
# Seeds that once found a fault.
FOUND = [58, 930, 1309, 2322, 5025, 5441, 7297]
TEXTS = [SHAPED[:40], f'{SHORT}, "نعم"', f"{ARTICLE[:30]}\n{SHORT}", "", "007"]
SIGNS = [
    *(bytes([code]) for code in b'"\\,;\t\r\n[]{}:\0\xff\xd8 '),
    b"\xef\xbb\xbf",
    b'""',
    b"null",
    b"\n\n",
]


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 6)):
        at, kind = chance.randrange(len(data) + 1), chance.random()
        if kind < 0.45:
            data[at : at + chance.randint(0, 1)] = chance.choice(SIGNS)
        elif kind < 0.75:
            data[at : at + 1] = chance.randbytes(1)
        elif kind < 0.95:
            data[at : at + chance.randint(0, 20)] = data[chance.randrange(len(data) + 1) :][
                : chance.randint(0, 20)
            ]
        else:
            del data[at:]
    return bytes(data)


def files(tmp_path, name):
    sound = save(
        tmp_path / name, [{"id": str(n), "text": text} for n, text in enumerate(TEXTS * 2)]
    ).read_bytes()
    for seed in [*range(TRIES), *FOUND]:
        yield seed, mutated(sound, random.Random(seed))


@pytest.mark.parametrize(
    "name",
    [
        "a.csv",
        "a.tsv",
        "a.json",
        "a.jsonl",
        "a.txt",
        "a.csv.gz",
        "a.arrow",
        "a.feather",
        "a.parquet",
        "a.xlsx",
    ],
)
def test_every_job_accounts_for_every_row(tmp_path, name):
    for seed, data in files(tmp_path, name):
        (tmp_path / name).write_bytes(data)
        out, options = tmp_path / "out", {"lines": bool(seed % 2), "jobs": 1, "overwrite": True}
        try:
            if seed % 4 < 2:
                report = ghirbal.repair_files(tmp_path / name, out, **options)
            else:
                report = ghirbal.clean(tmp_path / name, out, settings={"min_words": 3}, **options)
        except ghirbal.GhirbalError:
            continue
        assert report.rows == report.kept + report.dropped + report.unreadable, seed
        if (
            report.command == "repair"
            and report.complete
            and not report.repaired
            and name.endswith(("sv", "txt", "json"))
        ):
            utf8 = report.read_as[0]["encoding"] == "utf-8"
            assert not utf8 or content(out / "kept" / name).split() == data.split(), seed


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.json", "a.jsonl", "a.txt"])
def test_rows_do_not_depend_on_where_blocks_end(tmp_path, monkeypatch, name):
    def rows(data, block_bytes):
        monkeypatch.setattr(record_reader, "BATCH_BYTES", block_bytes)
        found, faults = [], []
        try:
            for block in reader_for(name, io.BytesIO(data), len(data), Reading(lines=True)).read():
                batch = block.texts()
                faults += batch.unreadable
                for field in batch.fields:
                    texts = zip(
                        batch.rows[field.owners], field.values.cast("large_binary").to_pylist(), strict=True
                    )
                    found += [(row, str(field.steps), text) for row, text in texts if text is not None]
        except UnreadableError as error:
            faults.append(str(error))
        return sorted(found), faults

    for seed, data in files(tmp_path, name):
        assert rows(data, 1 + seed % 50) == rows(data, 1 << 20), seed
