"""`clean` on Ray, with a job that notes where each shard runs and can hold or fail there.

python -m support.probe FOLDER OPTIONS_AS_JSON
"""

import json
import os
import sys
import time
import uuid
import warnings
from pathlib import Path

import ray

from ghirbal import GhirbalError, clean
from ghirbal.jobs.execute import Request


class Probe:
    writes = True

    def __init__(self, job, folder, heavy, hold, fault):
        self.identity, self.prepare, self._process = job.identity, job.prepare, job.process
        self.folder, self.heavy, self.hold, self.fault = folder, heavy, hold, fault

    def fitted(self, columns, head):
        return self

    def __setstate__(self, state):
        vars(self).update(state)
        if self.fault == "start":
            os._exit(1)
        if self.fault == "build":
            self.identity = lambda: state["identity"]() | {"rules": "older"}

    def stages(self):
        return ()

    def process(self, block):
        if getattr(block.block, "first_row", 0):  # A Parquet file's later batches.
            return self._process(block)
        note = {
            "file": block.name,
            "at": time.time(),
            "node": ray.get_runtime_context().get_node_id(),
            "ip": ray.util.get_node_ip_address(),
            "process": os.getpid(),
            "gpus": os.environ.get("CUDA_VISIBLE_DEVICES"),
            "home": str(Path.home()),
        }
        (self.folder / "notes" / uuid.uuid4().hex).write_text(json.dumps(note))
        while self.hold and not (self.folder / "go").exists():
            time.sleep(0.02)
        if self.fault == "die":
            os._exit(1)
        return 1 / 0 if self.fault == "raise" else self._process(block)


def main(folder, address, corpus, output=None, jobs=None, own=False, heavy=False, hold=False, fault=None):
    (folder / "notes").mkdir()
    execute = Request.execute
    Request.execute = lambda self, job, *more, **named: execute(
        self, Probe(job, folder, heavy, hold, fault), *more, **named
    )
    if own:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            ray.init(address, logging_level="ERROR", log_to_driver=False)
    home = Path.home()
    try:
        clean(corpus, output or folder / "out", engine="ray", address=None if own else address, jobs=jobs)
    except GhirbalError as error:
        print(error, file=sys.stderr)
        return 2
    assert (ray.is_initialized(), Path.home()) == (own, home)
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), **json.loads(sys.argv[2])))
