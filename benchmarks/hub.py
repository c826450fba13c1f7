"""The Hub commands at full size, against the loopback Hub of the tests. Needs 1 GB of disk and some minutes.

python benchmarks/hub.py [ocr] [heritage] [large] [survey]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from common import ghirbal

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.hub import Dataset, Quota, serving
from support.labels import GOOD, HERITAGE, OTHER, shaped
from support.study import populate

TRAIN = ("default", "train")


def report_of(*arguments):
    return json.loads(subprocess.run(ghirbal(*arguments, "--json", "-"), capture_output=True).stdout)


def audit(hub, dataset):
    hub.datasets["o/n"] = dataset
    report = report_of("audit", "hf://datasets/o/n", "--sample", 1000)
    said = f"{report['damaged_rows']:,} of {report['rows']:,} rows damaged"
    return f"{said}, {report['sample']['windows']} windows; {report['columns']['text']['verdict']}"


def ocr(hub, folder):
    print(audit(hub, Dataset({TRAIN: [{"text": shaped(GOOD)}, {"text": shaped(OTHER)}] * 10_000})))


def heritage(hub, folder):
    print(audit(hub, Dataset({TRAIN: [{"text": HERITAGE}] * 20_000})))


def large(hub, folder):
    """pyarrow's default pages and dictionary. Each row is 2 kB that does not compress."""
    chance, path = random.Random(0), folder / "large.parquet"
    texts = [f"{GOOD} {chance.randbytes(1000).hex()}" for _ in range(50_000)]
    table = pa.table({"id": range(len(texts)), "text": texts})
    for group_rows in (10_000, 50_000):
        with pq.ParquetWriter(path, table.schema) as writer:
            while path.stat().st_size < 1e9:
                writer.write_table(table, group_rows)
        hub.requests.clear()
        said = audit(hub, Dataset(files={"train.parquet": path}, viewer_error=(500, "UnexpectedError")))
        sent, size = sum(request.sent for request in hub.requests), path.stat().st_size
        print(
            f"groups of {group_rows:,}: {sent / 1e6:.1f} of {size / 1e6:.0f} MB ({sent / size:.1%}); {said}"
        )


def survey(hub, folder):
    expected = populate(hub, 341)
    hub.quotas = {
        "api": Quota(20, 5),
        "resolvers": Quota(10, 2, "retry-after"),
        "viewer": Quota(30, 2, "nothing"),
    }
    with subprocess.Popen(ghirbal("survey"), stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as first:
        next(line for line in first.stderr if line.startswith(b"[170/"))
        first.kill()
    report = report_of("survey")
    wrong = [one["name"] for one in report["datasets"] if one["cause"] != expected[one["name"]]]
    refused = sum(request.status == 429 for request in hub.requests)
    print(f"{list(expected.values()).count(None)} readable; {report['coverage']}; {report['causes']}")
    print(f"{len(wrong)} classed wrongly; {len(hub.requests):,} requests, {refused:,} of them answered 429")


if __name__ == "__main__":
    for case in (ocr, heritage, large, survey):
        if case.__name__ in sys.argv or len(sys.argv) == 1:
            with serving() as hub, tempfile.TemporaryDirectory() as folder:
                os.environ.update(hub.environment(folder))
                print(f"{case.__name__}:", flush=True)
                case(hub, Path(folder))
