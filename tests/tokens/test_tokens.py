import json
import os
import shutil
import subprocess
import sys

import pytest
from support import needs
from support.files import cli
from support.translation import write_rows

from ghirbal.cli.main import main
from ghirbal.errors import UnreadableError
from ghirbal.tokens import cost
from ghirbal.tokens.load import load
from ghirbal.tokens.words import PROBES

MBERT, XLMR, GPT2 = (
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
    "openai-community/gpt2",
)
HOUSE, BOOK = PROBES[:2]


@pytest.fixture
def vocabulary(tmp_path):
    """A BERT tokenizer published without tokenizer.json. It knows one damaged word."""
    needs("tokenizers")
    folder = tmp_path / "bert"
    folder.mkdir()
    words = ["[UNK]", "[CLS]", "[SEP]", HOUSE[1], BOOK[1], BOOK[0][:2], "##" + BOOK[0][2:]]
    (folder / "vocab.txt").write_text("\n".join(words), encoding="utf-8")
    return str(folder)


def tokens(capsys, *arguments):
    code = main(["tokens", *arguments, "--json", "-"])
    out, err = capsys.readouterr()
    return code, json.loads(out) if out else None, err


def outcomes(row):
    return row["words"], row["unknown"], row["identical"], row["changed"]


def test_real_tokenizers_lose_ignore_or_change_every_probe_word(capsys):
    needs("tokenizers")
    code, report, _ = tokens(capsys, "--tokenizer", MBERT, XLMR, "--tokenizer", GPT2)
    assert (code, next(iter(report.items()))) == (0, ("format", 1))
    assert [(row["name"], *outcomes(row)) for row in report["tokenizers"]] == [
        (MBERT, 8, 8, 0, 0),
        (XLMR, 8, 0, 8, 0),
        (GPT2, 8, 0, 0, 8),
    ]
    mbert, _, gpt2 = report["tokenizers"]
    assert mbert["examples"][0]["damaged_tokens"] == ["[UNK]"]
    assert gpt2["tokens_damaged"] > gpt2["tokens_repaired"]


@pytest.mark.parametrize(
    ("name", "files"), [(XLMR, ["sentencepiece.bpe.model"]), (GPT2, ["vocab.json", "merges.txt"])]
)
def test_older_file_layouts_give_the_same_row(tmp_path, name, files):
    needs("tokenizers"), needs("sentencepiece")
    for file in files:
        shutil.copy(needs("huggingface_hub").hf_hub_download(name, file), tmp_path / file)
    hub, older = cost.measure(names=[name, str(tmp_path)]).tokenizers
    assert (older.examples, older.tokens_damaged) == (hub.examples, hub.tokens_damaged)


def test_a_corpus_is_measured_on_its_own_damaged_words(tmp_path, vocabulary, capsys):
    rows = [{"messages": [{"content": f"هذا {damaged} كبير"}]} for damaged, _ in (HOUSE, HOUSE, BOOK)]
    corpus = write_rows(tmp_path / "chat.jsonl", [*rows, {"messages": [{"content": "نص سليم"}]}])
    code, report, _ = tokens(capsys, corpus, "--tokenizer", vocabulary)
    [row] = report["tokenizers"]
    assert (code, report["rows"], outcomes(row)) == (0, 4, (3, 2, 0, 1))
    assert (row["tokens_damaged"], row["tokens_repaired"]) == (4, 3)


def test_a_folder_of_small_documents(tmp_path, vocabulary, capsys):
    (tmp_path / "in").mkdir()
    for index in range(3):
        (tmp_path / f"in/{index}.txt").write_text(f"في {HOUSE[0]}", encoding="utf-8")
    code, report, _ = tokens(capsys, str(tmp_path / "in"), "--tokenizer", vocabulary)
    assert (code, report["tokenizers"][0]["words"]) == (0, 3)


def test_a_clean_corpus_is_not_replaced_by_the_probes(tmp_path, vocabulary, capsys):
    corpus = write_rows(tmp_path / "clean.jsonl", [{"text": "نص سليم"}])
    assert main(["tokens", corpus, "--tokenizer", vocabulary]) == 0
    assert "No damaged word" in capsys.readouterr().out


def test_input_that_cannot_be_read_is_named(tmp_path, vocabulary, capsys):
    corpus = tmp_path / "torn.jsonl"
    corpus.write_text(json.dumps({"text": HOUSE[0]}) + '\n{"text": \n')
    code, report, _ = tokens(capsys, str(corpus), "--tokenizer", vocabulary)
    assert (code, report["tokenizers"][0]["words"], report["unreadable"]) == (2, 1, 1)


def test_counts_do_not_depend_on_chunks(vocabulary, monkeypatch):
    counted = cost.measure({HOUSE: 3, BOOK: 2}, [vocabulary])
    monkeypatch.setattr(cost, "CHUNK", 2)
    assert cost.measure([HOUSE, BOOK, HOUSE, BOOK, HOUSE], [vocabulary]) == counted


def test_an_unknown_token_that_the_repair_shares_is_not_blamed_on_damage(vocabulary):
    [row] = cost.measure([(BOOK[0] + "!", BOOK[1] + "!")], [vocabulary]).tokenizers
    assert (row.unknown, row.changed) == (0, 1)


def test_a_named_tokenizer_that_fails_is_an_error_but_the_rest_are_shown(tmp_path, vocabulary, capsys):
    (tmp_path / "tokenizer.json").write_text("{")
    code, report, _ = tokens(capsys, "--tokenizer", str(tmp_path), vocabulary)
    assert (code, list(report["not_loaded"]), len(report["tokenizers"])) == (2, [str(tmp_path)], 1)
    code, report, err = tokens(capsys, "--tokenizer", str(tmp_path / "absent"))
    assert (code, report) == (2, None)
    assert "no such file" in err


def test_a_default_that_fails_is_named(tmp_path, vocabulary, capsys, monkeypatch):
    monkeypatch.setattr(cost, "DEFAULTS", (vocabulary, str(tmp_path / "absent")))
    assert main(["tokens"]) == 0
    assert str(tmp_path / "absent") in capsys.readouterr().out


def test_torch_is_never_imported(vocabulary):
    script = "import sys; from ghirbal.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "tokens", "--tokenizer", vocabulary], capture_output=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "changes",
    [
        {"model": {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "absent"}},
        {"normalizer": {"type": "Precompiled", "precompiled_charsmap": None}},
    ],
    ids=["no unknown token", "a panic"],
)
def test_a_broken_tokenizer_is_named(tmp_path, capsys, changes):
    needs("tokenizers")
    sound = {"version": "1.0", "model": {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"}}
    (tmp_path / "tokenizer.json").write_text(json.dumps(sound | changes))
    code, _, err = tokens(capsys, "--tokenizer", str(tmp_path))
    assert (code, "cannot be read as a tokenizer" in err) == (2, True)


def test_dropout_does_not_make_the_figures_a_matter_of_chance(tmp_path):
    library = needs("tokenizers")
    model = library.models.BPE({"a": 0, "b": 1, "ab": 2}, [("a", "b")], dropout=0.5)
    library.Tokenizer(model).save(str(tmp_path / "tokenizer.json"))
    row = cost.measure([("ab" * 50, "ab" * 50)], [str(tmp_path)]).tokenizers[0]
    assert (row.identical, row.tokens_damaged) == (1, 50)


def test_it_takes_the_reading_options_of_audit(tmp_path, vocabulary, capsys):
    (tmp_path / "a.txt").write_text(f"{HOUSE[0]}\n{BOOK[0]}\n", "utf-16")
    code, report, _ = tokens(capsys, str(tmp_path / "a.txt"), "--lines", "--tokenizer", vocabulary)
    assert (code, report["rows"], report["tokenizers"][0]["words"]) == (0, 2, 2)


def test_a_cached_tokenizer_with_only_a_vocabulary_is_found_offline(tmp_path, vocabulary):
    model = tmp_path / "cache/models--someone--bert"
    shutil.copytree(vocabulary, model / "snapshots" / ("a" * 40))
    (model / "refs").mkdir()
    (model / "refs/main").write_text("a" * 40)
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "cache")}
    done = cli("tokens", "--tokenizer", "someone/bert", "someone/else", "--json", "-", env=offline)
    report = json.loads(done.stdout)
    assert [row["name"] for row in report["tokenizers"]] == ["someone/bert"]
    assert "not on disk" in report["not_loaded"]["someone/else"]


@pytest.mark.parametrize("name", ["bert/typo", "./typo", "typo/tokenizer.json"])
def test_a_mistyped_path_is_not_sent_to_the_hub(tmp_path, vocabulary, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    asked = []
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *given: asked.append(given))
    with pytest.raises(UnreadableError, match="no such file or folder"):
        load(name)
    assert not asked


def test_a_cased_vocabulary_without_its_config_keeps_the_hamza(tmp_path):
    needs("tokenizers")
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\nThe\nأمل\nامل\n", "utf-8")
    assert load(str(tmp_path)).encode(["أمل"]) == [[4]]


def test_merges_that_are_not_byte_level_are_refused(tmp_path):
    needs("tokenizers")
    (tmp_path / "vocab.json").write_text('{"a": 0, "b</w>": 1, "ab</w>": 2}')
    (tmp_path / "merges.txt").write_text("a b</w>\n")
    with pytest.raises(UnreadableError, match="GPT-2"):
        load(str(tmp_path))
