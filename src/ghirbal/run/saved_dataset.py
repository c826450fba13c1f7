"""The files beside a `datasets` folder's Arrow files, without which `load_from_disk` does not open it."""

import hashlib
import json

from ghirbal.run.inputs import Source

# These describe the rows that were. The features are in the Arrow files too.
_STALE = ("features", "splits", "dataset_size", "size_in_bytes")


def for_output(companion: Source, job: str) -> bytes:
    """The companion as it stands beside the rows that `job` kept."""
    stored = companion.location.read()
    try:
        fields = dict(json.loads(stored))
    except (ValueError, TypeError, RecursionError):
        return stored
    if companion.name.endswith("dataset_info.json"):
        fields = {key: value for key, value in fields.items() if key not in _STALE}
    if fields.get("_format_columns") and not fields.get("_format_type"):
        fields["_format_columns"] = None  # The list would hide any column that the job adds.
    # `datasets` takes equal fingerprints for equal rows, and would reuse what it made of the old ones.
    if "_fingerprint" in fields:
        fields["_fingerprint"] = hashlib.sha256(job.encode() + stored).hexdigest()[:16]
    return json.dumps(fields, indent=2).encode()
