"""A loopback Hub stocked like the real one: most datasets are sound, and the rest fail in the usual ways."""

from support.hub import Dataset, jsonl, parquet
from support.labels import GOOD, HERITAGE, OTHER, shaped

ROWS = [{"text": GOOD}, {"text": OTHER}] * 150


def _viewed(rows, **options):
    return Dataset({("default", "train"): rows}, {"a.zip": b"text\n"}, **options)


def populate(hub, count):
    """Returns why each dataset is unreadable: None for those that are not."""
    kinds = [
        *[(lambda: _viewed(ROWS), None)] * 5,
        (lambda: _viewed([{"text": HERITAGE}] * 40, languages=("arz",)), None),
        (lambda: _viewed([{"text": shaped(GOOD)}, *ROWS[:9]], gated=True), None),
        (lambda: Dataset(files={"a.parquet": parquet(ROWS)}, viewer_error=(500, "UnexpectedError")), None),
        (lambda: Dataset(files={"a.jsonl": jsonl(ROWS)}, viewer_error=(501, "JobManagerCrashedError")), None),
        (lambda: Dataset(files={"a.jsonl": jsonl(ROWS)}, gated="closed"), "gated"),
        (lambda: _viewed(ROWS, viewer_error=(500, "DatasetGenerationError")), "unsupported format"),
        (
            lambda: Dataset(
                files={"load.py": b"#"}, viewer_error=(501, "DatasetWithScriptNotSupportedError")
            ),
            "no data files",
        ),
    ]
    expected = {}
    for number in range(count):
        make, expected[f"study/{number:03}"] = kinds[number % len(kinds)]
        hub.datasets[f"study/{number:03}"] = make()
    return expected
