"""The floors and peers that speed.py times, each as a process: `python peers.py NAME INPUT OUTPUT`."""

import sys
from pathlib import Path


def parquet_copy(files, output):
    import pyarrow.parquet as pq

    for file in files:
        pq.write_table(pq.ParquetFile(file).read(), output / file.name, compression="zstd")


def parquet_read(files, output):
    import pyarrow.parquet as pq

    for file in files:
        pq.ParquetFile(file).read()


def orjson_copy(files, output):
    import orjson

    for file in files:
        with file.open("rb") as lines, (output / file.name).open("wb") as copy:
            copy.writelines(orjson.dumps(orjson.loads(line)) + b"\n" for line in lines)


def csv_copy(files, output):
    import pyarrow.csv as csv

    for file in files:
        csv.write_csv(
            csv.read_csv(file, parse_options=csv.ParseOptions(newlines_in_values=True)), output / file.name
        )


def datatrove(files, output, *later):
    from common import fineweb2_filters
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.readers import ParquetReader
    from datatrove.pipeline.writers import ParquetWriter

    steps = [
        ParquetReader(str(files[0].parent)),
        *fineweb2_filters(),
        ParquetWriter(str(output), compression="zstd"),
        *later,
    ]
    LocalPipelineExecutor(steps, logging_dir=str(output / "logs")).run()


def datatrove_web(files, output):
    """The filters, and then the first of MinHash's four stages, for the documents that they keep."""
    from datatrove.pipeline.dedup import MinhashDedupSignature

    datatrove(files, output, MinhashDedupSignature(str(output / "signatures"), language="arb_Arab"))


def _each_text(function, files):
    import pyarrow.parquet as pq

    for file in files:
        for text in pq.ParquetFile(file).read()["text"].to_pylist():
            function(text)


def arabic_lint(files, output):
    from arabic_lint.detect import scan_text

    _each_text(scan_text, files)


def arafix(files, output):
    from arafix import fix

    _each_text(fix, files)


def ghirbal_repair(files, output):
    from ghirbal import repair

    _each_text(repair, files)


def ghirbal_judge(files, output):
    from ghirbal import judge

    _each_text(judge, files)


def ghirbal_sift(files, output):
    import pyarrow.parquet as pq

    from ghirbal import sift

    for file in files:
        for batch in pq.ParquetFile(file).iter_batches(2000):
            sift(batch)


if __name__ == "__main__":
    name, source, target = sys.argv[1:]
    Path(target).mkdir()
    globals()[name](sorted(Path(source).iterdir()), Path(target))
