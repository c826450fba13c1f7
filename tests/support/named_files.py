"""The files, models and datasets that the manual's commands name, each tiny and of model-written text."""

import gzip
import json
import re
from pathlib import Path

import bidi

from support import needs, pages
from support.files import documents, write
from support.filtering import DEMO
from support.hub import Dataset, parquet
from support.labels import GOOD, OTHER, shaped
from support.manual import ROOT
from support.translation import document, tiny_modernbert

ROWS = documents(35)
DATASETS = ("OWNER/NAME", "SultanR/AraMix-Translation-Scores")
# ghirbal takes a folder before a Hub model of the same name, so folders stand in for these.
TOKENIZERS = (
    "aubmindlab/bert-base-arabertv02",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
    "Qwen/Qwen2.5-0.5B",
    "openai-community/gpt2",
    "my-tokenizer",
)
ENCODERS = ("jhu-clsp/mmBERT-base", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")


def _locale(path):
    write(path, [{"greeting": shaped(GOOD), "farewell": OTHER}])


def _reference_corpus(folder):
    """As docs/models.md describes it."""
    kinds = {f"{label}-{number}": label for label in ("native", "mt") for number in range(7)}
    sources = []
    for source, label in (kinds | {"crusher-articles": "catalog-mt"}).items():
        texts = [document(label != "native", (source, number), 400) for number in range(12)]
        # The first is one paragraph, and the others have a sentence on each line.
        texts[1:] = [text.replace(". ", ".\n") for text in texts[1:]]
        rows = [{"text": text, "source": source, "genre": "news", "label": label} for text in texts]
        size = write(folder / f"{source}.jsonl.gz", rows).stat().st_size
        sources.append({"source": source, "repo": source, "train": True, "bytes": size})
    (folder / "sources.json").write_text(json.dumps(sources))


def _manifest(path):
    """A manifest for some sources of `_reference_corpus`."""
    languages = {"native-0": "arabic", "native-1": "arabic", "mt-0": "persian", "mt-1": "urdu"}
    texts = [{"source": source, "repo": source, "language": name} for source, name in languages.items()]
    damage = {"word_lists": [], "texts": [text | {"arabic": True} for text in texts]}
    path.write_text(json.dumps({"language": {"texts": texts}, "damage": damage}))


def _known_answers(folder):
    for name in ("cases", "wild"):
        write(folder / f"{name}.jsonl", [{"kind": "shaped", "input": shaped(GOOD), "expected": GOOD}])


def _bidi(folder):
    """The installed python-bidi, in place of an older one."""
    folder.mkdir()
    (folder / "bidi").symlink_to(Path(bidi.__file__).parent)


def _pdf_pairs(path):
    page = {"source": "native-0:1", "style": "plain", "font": "Amiri", "extractor": "pdfminer"}
    path.write_bytes(gzip.compress(json.dumps(page | {"input": shaped(GOOD), "expected": GOOD}).encode()))


def _faulty_pairs(path):
    """For each source of `_reference_corpus`, a page whose words are out of order beyond repair."""
    rows = []
    for number in range(7):
        words = document(False, number, 40).split()
        page = {"input": " ".join(sorted(words)), "expected": " ".join(words)}
        rows.append(json.dumps(page | {"source": f"native-{number}:1", "style": "plain"}))
    path.write_bytes(gzip.compress("\n".join(rows).encode()))


def _from_the_clone(path):
    path.symlink_to(ROOT / path)


def _page_of_the_manual(path):
    write("docs/reference" / path, (ROOT / "docs/reference" / path).read_bytes())


def _tokenizers(_):
    needs("tokenizers")
    for name in TOKENIZERS:
        write(Path(name, "vocab.txt"), "\n".join(["[UNK]", "[CLS]", "[SEP]", *GOOD.split()]).encode())


# By the word of a command that calls for it.
MAKERS = {
    "corpus": lambda path: write(path / "0.parquet", [{"text": row["text"]} for row in ROWS]),
    "crawl": lambda path: write(path / "0.parquet", pages.crawl(35)),
    "PAGES": pages.reference_folder,
    "page.txt": lambda path: write(path, DEMO["news-port"].encode()),
    "names.txt": lambda path: write(path, "\n".join(DATASETS).encode()),
    "lint": lambda _: _locale(Path("locales/ar.json")),
    "ar.json": _locale,
    "tokens": _tokenizers,
    "--tokenizer": _tokenizers,
    "--encoder": lambda _: tiny_modernbert(ENCODERS[0]),
    "encoder.py": lambda _: tiny_modernbert(ENCODERS[1]),
    "CORPUS": _reference_corpus,
    "manifest.json": _manifest,
    "FOLDER": _known_answers,
    "OLD_BIDI_FOLDER": _bidi,
    "PAIRS": _pdf_pairs,
    "FAULTY_PAIRS": _faulty_pairs,
    "benchmarks": _from_the_clone,
    "damage-rules.md": _page_of_the_manual,
    "filter.md": _page_of_the_manual,
}


def provide(command, made):
    """Make in the working folder what `command` names and the set `made` does not, and note it there."""
    for word in (MAKERS.keys() & re.findall(r"[\w.-]+", command)) - made:
        MAKERS[word](Path(word))
        made.add(word)


def stock(hub):
    for name in DATASETS:
        files = {"data/train-0.parquet": parquet(ROWS)}
        features = {key: {"_type": "Value", "dtype": "float64"} for key in ROWS[0]} | Dataset().features
        hub.datasets[name] = Dataset(
            {("default", "train"): ROWS}, files, features=features, languages=("ar", "arz")
        )
