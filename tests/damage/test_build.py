import gzip
import json
import subprocess
import sys

from support.damaged import SENTENCES

from ghirbal.damage import tables
from ghirbal.damage.alphabet import spell
from ghirbal.damage.hashed import ABSENT, look_up, read

USE = """
import sys, pathlib
from ghirbal.damage import language, spelling, tables
from ghirbal.damage.alphabet import spell
tables.use(pathlib.Path(sys.argv[1]))
word = "المدرسة"
print(spelling.reversal_odds(word) < 0 < spelling.reversal_odds(word[::-1]))
print(language.listed_cost(spell("الوزارة")) is not None, language.listed_cost(spell("قطار")) is None)
"""


def test_one_command_builds_every_table_from_a_folder(tmp_path):
    for source in "ab":
        with gzip.open(tmp_path / f"{source}.jsonl.gz", "wt") as rows:
            rows.writelines(json.dumps({"text": sentence}) + "\n" for sentence in SENTENCES)
    built = tmp_path / "built"
    subprocess.run([sys.executable, "-m", "ghirbal.damage.build", tmp_path, "-o", built], check=True)
    assert {path.name for path in built.iterdir()} == {path.name for path in tables.FOLDER.iterdir()} - {
        "lexicon.bin"
    }
    used = subprocess.run([sys.executable, "-c", USE, built], check=True, capture_output=True, text=True)
    assert used.stdout.split() == ["True"] * 3


def test_a_repository_of_the_manifest_can_be_left_out(tmp_path):
    for source, text in (("a", SENTENCES[0]), ("b", "وصل قطار الصباح")):
        with gzip.open(tmp_path / f"{source}.jsonl.gz", "wt") as rows:
            rows.write(json.dumps({"text": text}) + "\n")
    texts = [{"source": source, "repo": f"owner/{source}", "arabic": True} for source in "ab"]
    (manifest := tmp_path / "manifest.json").write_text(
        json.dumps({"damage": {"word_lists": [], "texts": texts}})
    )
    built = tmp_path / "built"
    options = ["-o", built, "--sources", manifest, "--without", "owner/b"]
    subprocess.run([sys.executable, "-m", "ghirbal.damage.build", tmp_path, *options], check=True)
    words = read(built / "words.table")
    assert look_up(words, spell("الوزارة")) != ABSENT == look_up(words, spell("قطار"))


def test_the_shipped_tables_fit_the_wheel():
    assert sum(path.stat().st_size for path in tables.FOLDER.iterdir()) < 15e6
