import gzip
import json
import subprocess
import sys

from support.damaged import SENTENCES

from ghirbal.damage import tables

USE = """
import sys, pathlib
from ghirbal.damage import spelling, tables
tables.use(pathlib.Path(sys.argv[1]))
word = "المدرسة"
print(spelling.reversal_odds(word) < 0 < spelling.reversal_odds(word[::-1]))
print(len(tables.words("lexicon")) < 100)
"""


def test_one_command_builds_every_table_from_a_folder(tmp_path):
    for source in "ab":
        with gzip.open(tmp_path / f"{source}.jsonl.gz", "wt") as rows:
            rows.writelines(json.dumps({"text": sentence}) + "\n" for sentence in SENTENCES)
    built = tmp_path / "built"
    subprocess.run([sys.executable, "-m", "ghirbal.damage.build", tmp_path, "-o", built], check=True)
    assert {path.name for path in built.iterdir()} == {path.name for path in tables.FOLDER.iterdir()}
    used = subprocess.run([sys.executable, "-c", USE, built], check=True, capture_output=True, text=True)
    assert used.stdout.split() == ["True", "True"]
