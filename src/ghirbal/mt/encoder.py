"""A transformer classifier as a scorer: a folder from `mt train`, or a model on the Hub."""

from __future__ import annotations

import json
import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.errors import GhirbalError, require
from ghirbal.model_names import is_path
from ghirbal.mt.examples import PUBLISHED_THRESHOLD, label_meaning

FORMAT = 1
# The length at which the AraMix classifier was trained.
MAX_TOKENS = 4096
# Padded tokens in one forward pass. A GPU needs eight full-length documents to stay busy;
# a CPU gains nothing past a couple of thousand tokens.
TOKEN_BUDGET = {"cuda": 32_768, "cpu": 2_048}
# No token is near this long, so cutting text here spares tokenising a book to read its first page.
CHARACTERS_PER_TOKEN = 16
# Texts tokenised together: enough to find batches of equal length, few enough to bound memory.
WINDOW = 1024
_INDEX = "model.safetensors.index.json"
_BOT = "SFconvertbot"


@contextmanager
def enough_memory(advice: str) -> Iterator[None]:
    try:
        yield
    except require("torch", "neural").cuda.OutOfMemoryError as error:
        raise GhirbalError(f"The GPU ran out of memory. {advice}") from error


@dataclass
class EncoderScorer:
    name: str
    model: Any
    tokenizer: Any
    max_tokens: int
    translated_label: int
    threshold: float = PUBLISHED_THRESHOLD
    # Our own models never see line layout, which tells of the scraper and not of the writer.
    flattens: bool = False
    fingerprint: str = ""
    heavy = True
    # A tokenizer cannot be shared between threads, and torch already uses every core for one batch.
    _lock: Lock = field(default_factory=Lock, repr=False)

    @classmethod
    def load(cls, name: str) -> EncoderScorer:
        model, tokenizer, missing = load_pretrained(name)
        if missing:
            raise GhirbalError(
                f"{name} is not a trained classifier: it has no weights for {missing[0]}. "
                f"Fine-tune it first: ghirbal mt train INPUT -o DIR --encoder {name}"
            )
        ours = _own_settings(model.config, name)
        return cls(
            name,
            model.eval(),
            tokenizer,
            max_tokens=token_limit(model, tokenizer, ours.get("max_tokens", MAX_TOKENS)),
            translated_label=translated_label(model.config.id2label, name),
            threshold=ours.get("threshold", PUBLISHED_THRESHOLD),
            flattens=ours.get("flattens", False),
            fingerprint=_fingerprint(model, ours),
        )

    def save(self, folder: str | Path) -> None:
        # Inside config.json, so that the threshold travels with the model when it is put on the Hub.
        self.model.config.ghirbal = {
            "format": FORMAT,
            "threshold": self.threshold,
            "max_tokens": self.max_tokens,
            "flattens": self.flattens,
        }
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @enough_memory("Free it, or score on the CPU with CUDA_VISIBLE_DEVICES set to nothing.")
    def score(self, texts: pa.Array) -> np.ndarray:
        torch = require("torch", "neural")
        scores = np.full(len(texts), np.nan)
        device = self.model.device.type
        for start in range(0, len(texts), WINDOW):
            window = _readable(texts.slice(start, WINDOW))
            rows = start + np.array(list(window), np.int64)
            with self._lock, torch.inference_mode(), autocast(device, "auto"):
                encoded = self.encode(list(window.values()))
                for batch in batches_by_length([len(ids) for ids in encoded], TOKEN_BUDGET[device]):
                    # In float64: a threshold for 0.3% can lie closer to 1 than float32 resolves.
                    logits = self.logits([encoded[index] for index in batch]).cpu().double()
                    if not logits.isfinite().all():
                        raise GhirbalError(f"{self.name} gave a score that is not a number. Train it again.")
                    chances = logits.softmax(1) if logits.shape[1] > 1 else logits.sigmoid()
                    scores[rows[batch]] = chances[:, self.translated_label].numpy()
        return scores

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        heads = [text[: self.max_tokens * CHARACTERS_PER_TOKEN] for text in texts]
        if self.flattens:
            heads = [" ".join(head.split()) for head in heads]
        return (
            self.tokenizer(heads, truncation=True, max_length=self.max_tokens)["input_ids"] if heads else []
        )

    def logits(self, encoded: Sequence[Sequence[int]]) -> Any:
        padded = self.tokenizer.pad({"input_ids": list(encoded)}, return_tensors="pt")
        if padded["input_ids"].max() >= len(self.model.get_input_embeddings().weight):
            raise GhirbalError(f"The tokenizer of {self.name} is not its model's. Copy the base model's own.")
        return self.model(**padded.to(self.model.device)).logits


def load_pretrained(name: str, **changes: Any) -> tuple[Any, Any, list[str]]:
    """The model on the best device, its tokenizer, and the weights that its files lack.

    Only safetensors are read, and no code from the model's repository is run.
    """
    if is_path(name) and not Path(name).is_dir():
        raise GhirbalError(f"There is no model folder {name}. Give a folder, or a Hub model as OWNER/NAME.")
    torch, transformers = require("torch", "neural"), require("transformers", "neural")
    installed = _major(transformers.__version__)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False, **changes)
        revision = _revision_with_safetensors(name)
        _refuse_code(name, revision, config)
        # Release 4 does not know how 5 stores position settings, and would silently use its defaults.
        if (saved := _major(config.transformers_version or "0")) > installed:
            raise GhirbalError(f"{name} was saved by transformers {saved}. Upgrade transformers to load it.")
        model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
            name,
            config=config,
            revision=revision,
            # SDPA is the default where a model has it. ModernBERT has given NaN under flash attention.
            attn_implementation="sdpa" if config.model_type == "modernbert" else None,
            # Left to the configuration, either of these can name a kernel to fetch from the Hub and run.
            **({"experts_implementation": None} if installed >= 5 else {}),
            dtype=torch.float32,
            ignore_mismatched_sizes=bool(changes),
            output_loading_info=True,
            trust_remote_code=False,
            use_safetensors=True,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except GhirbalError:
        raise
    except Exception as error:  # The Hub client, safetensors and tokenizers share no narrower class.
        cause = str(error).strip().partition("\n")[0]
        raise GhirbalError(
            f"Cannot load the model {name}: {cause}\n"
            "It must be a folder or a Hub model with safetensors weights and no code of its own."
        ) from error
    # Where its files are missing, transformers makes up an empty tokenizer, and every word is unknown.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise GhirbalError(f"{name} has no tokenizer files. Copy tokenizer.json from its base model.")
    if tokenizer.pad_token is None:
        raise GhirbalError(f"The tokenizer of {name} has no padding token. Use an encoder, such as mmBERT.")
    return (
        model.to("cuda" if torch.cuda.is_available() else "cpu"),
        tokenizer,
        sorted(loading["missing_keys"]),
    )


def _major(version: str) -> int:
    return int(version.partition(".")[0])


def _revision_with_safetensors(name: str) -> str:
    """`main`, or the pull request in which the Hub's bot has converted the model's present weights.

    Left to find that itself, transformers sends the name of a model that has neither to a conversion
    service, which opens a pull request on it.
    """
    from huggingface_hub import HfApi

    has_file = require("transformers.utils", "neural").has_file
    if Path(name).is_dir() or has_file(name, "model.safetensors") or has_file(name, _INDEX):
        return "main"
    hub = HfApi()
    for request in hub.get_repo_discussions(name, author=_BOT, discussion_status="open"):
        if request.author == _BOT and request.git_reference:
            commits = hub.list_repo_commits(name, revision=request.git_reference)
            if commits[1].commit_id == hub.list_repo_commits(name)[0].commit_id:
                return request.git_reference
    raise ValueError("it has no safetensors weights.")


def _refuse_code(name: str, revision: str, config: Any) -> None:
    """`use_safetensors` alone still lets a model's own files point at a pickle, or at kernels to fetch."""
    if getattr(config, "quantization_config", None):
        raise ValueError("it is quantised, which takes code from outside transformers.")
    weights = getattr(config, "transformers_weights", None) or _INDEX
    files = [weights]
    if weights.endswith(".index.json"):
        try:
            index = require("transformers.utils", "neural").cached_file(name, weights, revision=revision)
        except OSError:
            return  # The weights are in one file.
        files = list(json.loads(Path(index).read_bytes())["weight_map"].values()) if index else []
    if other := [file for file in files if not file.endswith(".safetensors")]:
        raise ValueError(f"its weights are in {other[0]}.")


def _own_settings(config: Any, name: str) -> dict[str, Any]:
    """What `save` put in config.json. Someone else's classifier has none."""
    ours = getattr(config, "ghirbal", None) or {"format": FORMAT}
    if isinstance(ours, dict) and ours.get("format") != FORMAT:
        raise GhirbalError(
            f"{name} is a scorer of format {ours.get('format')}, and this ghirbal reads format {FORMAT}. "
            "Upgrade ghirbal, or train the scorer again."
        )
    # A threshold is set just above a native score, which may be 1.
    with suppress(TypeError, AttributeError):
        if 0 <= ours.get("threshold", 0) < 1.001 and operator.index(ours.get("max_tokens", 1)) > 0:
            return ours
    raise GhirbalError(
        f'{name}: "ghirbal" in config.json needs a threshold from 0 to 1 and a whole max_tokens. Mend it.'
    )


def token_limit(model: Any, tokenizer: Any, wanted: int) -> int:
    # RoBERTa and its kin keep two positions for padding.
    positions = getattr(model.config, "max_position_embeddings", wanted + 2) - 2
    return min(wanted, tokenizer.model_max_length, positions)


def autocast(device: str, precision: str) -> Any:
    """bf16 where it is asked for, and by default on a GPU that has it in hardware."""
    torch = require("torch", "neural")
    native = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(
        device, torch.bfloat16, enabled=precision == "bf16" or (precision == "auto" and native)
    )


def translated_label(labels: Mapping[int, str], name: str) -> int:
    """Which output of a classifier means machine-translated. Its labels must say so."""
    meanings = {index: label_meaning(label.lower().removeprefix("label_")) for index, label in labels.items()}
    translated = [index for index, meaning in meanings.items() if meaning]
    native = [index for index, meaning in meanings.items() if meaning is False]
    if len(labels) == 1 and (translated or labels[0] == "LABEL_0"):
        return 0
    if len(translated) == 1 and (len(labels) == 2 or labels[translated[0]] != "LABEL_1"):
        return translated[0]
    if len(labels) == 2 and len(native) == 1:
        return 1 - native[0]
    raise GhirbalError(
        f"Cannot tell which label of {name} means machine-translated: {', '.join(labels.values())[:200]}. "
        'If one does, copy the model to a folder and name it "translated" under id2label in config.json.'
    )


def batches_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices in batches of up to `budget` padded tokens. Longest first, so a lack of memory shows early."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(1, budget // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size


def _readable(texts: pa.Array) -> dict[int, str]:
    """The texts that are not null or blank, by row. Invalid UTF-8 is read as U+FFFD."""
    stored = arrays.utf8(texts)
    decoded = (stored.row(row).decode(errors="replace") for row in range(len(texts)))
    return {row: text for row, text in enumerate(decoded) if text.strip()}


def _fingerprint(model: Any, settings: Mapping[str, Any]) -> str:
    state = sha256(repr((sorted(settings.items()), model.config.id2label)).encode())
    for weights in model.parameters():
        state.update(weights.detach().cpu().contiguous().numpy().data)
    return state.hexdigest()[:16]
