"""Tokenizers from the Hub or from disk, read as data: no torch, and no code from the repository."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import orjson

from ghirbal.errors import GhirbalError, UnreadableError, require
from ghirbal.model_names import is_path

# The four that Syamjith NK's audit of Arabic datasets measured.
DEFAULTS = (
    "aubmindlab/bert-base-arabertv02",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
    "Qwen/Qwen2.5-0.5B",
)
# In order of preference. Many Arabic BERTs and T5s were published without a tokenizer.json.
FILES = (
    "tokenizer.json",
    "spiece.model",
    "sentencepiece.bpe.model",
    "tokenizer.model",
    "merges.txt",
    "vocab.txt",
)
_UNHEARD_OF = "\ufe91\u0f3a\U00010330"
_BYTE_LEVEL_SPACE = "\N{LATIN CAPITAL LETTER G WITH DOT ABOVE}"
# In a line of vocab.txt. Special tokens such as [UNK] are in capitals in any vocabulary.
_CAPITAL = re.compile(rb"^(?:##)?[A-Z]", re.MULTILINE)

Fetch = Callable[[str], Path | None]


@dataclass(frozen=True)
class Tokenizer:
    encode: Callable[[list[str]], list[list[int]]]
    spell: Callable[[int], str]
    unknown: int | None


@cache
def load(name: str) -> Tokenizer:
    """A Hub name, a folder or a file. Raises `UnreadableError` with the cause."""
    require("tokenizers", "tokens")
    file, fetch = _find(name)
    with _blamed(f"{file.name} cannot be read as a tokenizer"):
        tokenizer = _sentencepiece(file) if file.suffix == ".model" else _wrap(_build(file, fetch))
        # One with no unknown token loads, and then fails on the first word that it lacks.
        tokenizer.encode([_UNHEARD_OF])
        return tokenizer


def _find(name: str) -> tuple[Path, Fetch]:
    """The tokenizer's main file, and the way to those beside it."""
    path = Path(name)
    if path.is_file():
        return path, partial(_from_folder, path.parent)
    hub = None if path.is_dir() else _Hub(name)
    if hub and (is_path(name) or path.name in FILES):
        raise UnreadableError("there is no such file or folder")
    fetch = hub.fetch if hub else partial(_from_folder, path)
    if file := next(filter(None, map(fetch, FILES)), None):
        return file, fetch
    if hub and hub.failure:
        raise UnreadableError("it is not on disk, and the Hub did not serve it") from hub.failure
    raise UnreadableError(f"it has none of {', '.join(FILES)}")


@contextmanager
def _blamed(failure: str) -> Iterator[None]:
    try:
        yield
    except (GhirbalError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # `tokenizers` raises a bare Exception, or a Rust panic, which is not one.
        raise UnreadableError(f"{failure}: {str(error)[:200]}") from error


def _from_folder(folder: Path, file: str) -> Path | None:
    return folder / file if (folder / file).is_file() else None


class _Hub:
    """The files of one model. Once the Hub has failed to answer, they come from the cache alone."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.failure: Exception | None = None

    def fetch(self, file: str) -> Path | None:
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        if not self.failure:
            try:
                return Path(hf_hub_download(self.name, file))
            except errors.GatedRepoError as error:
                raise UnreadableError(
                    "it is gated; accept its terms on the Hub and run `hf auth login`"
                ) from error
            except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
                raise UnreadableError("there is no such file, folder or Hub model") from error
            except errors.LocalEntryNotFoundError as error:
                self.failure = error
            except errors.EntryNotFoundError:
                return None
            except Exception as error:  # Each major release of the library has another HTTP client's errors.
                raise UnreadableError(f"the Hub did not serve its {file}: {str(error)[:200]}") from error
        cached = try_to_load_from_cache(self.name, file)
        return Path(cached) if isinstance(cached, str) else None


def _build(file: Path, fetch: Fetch) -> Any:
    tokenizers = require("tokenizers", "tokens")
    if file.suffix != ".txt":
        return tokenizers.Tokenizer.from_file(str(file))
    if file.name == "merges.txt":
        if (vocabulary := fetch("vocab.json")) is None:
            raise UnreadableError("it has merges.txt, but no vocab.json beside it")
        # CLIP's and XLM's files have the same names, and would give other tokens than their own code does.
        if _BYTE_LEVEL_SPACE not in (tokens := orjson.loads(vocabulary.read_bytes())) or "a</w>" in tokens:
            raise UnreadableError("its merges.txt is not of GPT-2's kind, so it needs a tokenizer.json")
        return tokenizers.ByteLevelBPETokenizer(str(vocabulary), str(file))
    described = fetch("tokenizer_config.json")
    config = orjson.loads(described.read_bytes()) if described else {}
    # Lowercasing also strips accents, which takes the hamza off Arabic letters, so it must not be assumed.
    lowercase = config.get("do_lower_case", not _CAPITAL.search(file.read_bytes()))
    return tokenizers.BertWordPieceTokenizer(
        str(file), lowercase=lowercase, strip_accents=config.get("strip_accents")
    )


def _wrap(tokenizer: Any) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    model = orjson.loads(tokenizer.to_str())["model"]
    if model.get("dropout"):  # It would make two readings of one word differ by chance.
        tokenizer.model.dropout = None
    return Tokenizer(
        encode=lambda words: [one.ids for one in tokenizer.encode_batch(words, add_special_tokens=False)],
        spell=tokenizer.id_to_token,
        unknown=tokenizer.token_to_id(model["unk_token"]) if model.get("unk_token") else model.get("unk_id"),
    )


def _sentencepiece(file: Path) -> Tokenizer:
    processor = require("sentencepiece", "tokens").SentencePieceProcessor(model_file=str(file))
    return Tokenizer(processor.encode, processor.id_to_piece, processor.unk_id())
