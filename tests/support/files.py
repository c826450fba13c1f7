"""Model-written documents, and small corpora made of them."""

import bz2
import gzip
import json
import lzma
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq

from support.labels import shaped

ARTICLE = (
    "قال رئيس البلدية أمس إن العمل في الجسر القديم سينتهي قبل الشتاء، وأضاف أن الأهالي الذين تضرروا من "
    "إغلاق الطريق سيحصلون على تعويض، وكان عدد من التجار قد اشتكوا من قلة الزبائن منذ أن بدأت الأشغال"
)
SHAPED = shaped(ARTICLE)
SHORT = "صباح الخير"
SCORE = "mmbert_translated_score"
# The built-in scorer has tests of its own; these are about rows.
PLAIN = {"builtin_scorer": False}


def documents(count):
    """Of every five rows, three are kept (one after repair), one is too short and one is translated."""
    texts = [ARTICLE, SHORT, SHAPED, ARTICLE, ARTICLE]
    return [
        {"id": index, "text": f"{texts[index % 5]} {index}", SCORE: 0.9 if index % 5 == 3 else 0.0}
        for index in range(count)
    ]


def write(path, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pq.write_table(rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows), path, **options)
        return path
    if not isinstance(rows, bytes):
        rows = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
    codecs = {".gz": gzip.compress, ".zst": lambda data: pa.compress(data, "zstd", asbytes=True)}
    codecs |= {".xz": lzma.compress, ".bz2": bz2.compress}
    path.write_bytes(codecs.get(path.suffix, bytes)(rows))
    return path


def content(path):
    if path.suffix == ".xz":
        return lzma.decompress(path.read_bytes())
    with pa.input_stream(str(path)) as stream:
        return stream.read()


def read(folder):
    """The rows of every file below a folder, in the order of their names."""
    rows = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        if path.suffix == ".parquet":
            rows += pq.read_table(path).to_pylist()
        else:
            rows += [json.loads(line) for line in content(path).split(b"\n") if line]
    return rows


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def command(*arguments):
    return [sys.executable, "-m", "ghirbal", *map(str, arguments)]


def cli(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, check=False, **options)


def complaints(done):
    """The lines of a process's standard error, apart from the notice of whichever run compiles first."""
    return [line for line in done.stderr.splitlines() if not line.startswith("ghirbal: compiling ")]
