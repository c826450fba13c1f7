"""A transformer classifier as a scorer: a folder from `mt train`, or a model on the Hub."""

from __future__ import annotations

import math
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
from ghirbal.decisions import PUBLISHED_THRESHOLD
from ghirbal.errors import GhirbalError, require
from ghirbal.mt.examples import label_meaning
from ghirbal.mt.pretrained import load_pretrained

# Format 1 has a `threshold` on the probability. Format 2 has a `line` on the logit.
FORMAT = 2
# The length at which the AraMix classifier was trained.
MAX_TOKENS = 4096
# Padded tokens in one forward pass. A GPU needs eight full-length documents to stay busy;
# a CPU gains nothing past a couple of thousand tokens.
TOKEN_BUDGET = {"cuda": 32_768, "cpu": 2_048}
# No token is near this long, so cutting text here spares tokenising a book to read its first page.
CHARACTERS_PER_TOKEN = 16
# Texts tokenised together: enough to find batches of equal length, few enough to bound memory.
WINDOW = 1024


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
    # The logit that scores `PUBLISHED_THRESHOLD`. Without one, a score is the model's own probability.
    line: float | None = None
    heavy = True
    # A tokenizer cannot be shared between threads, and torch already uses every core for one batch.
    _lock: Lock = field(default_factory=Lock, repr=False)

    def __post_init__(self) -> None:
        # In bf16, logits near 3 are 1/64 apart, and so many texts would tie at the line.
        if self.line is not None:
            for layer in self.model.modules():
                if getattr(layer, "out_features", None) == self.model.config.num_labels:
                    layer.register_forward_hook(_in_float32)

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
            fingerprint=fingerprint_of(model, ours),
            line=ours.get("line"),
        )

    def save(self, folder: str | Path) -> None:
        # Inside config.json, so that the line travels with the model when it is put on the Hub.
        self.model.config.ghirbal = {
            "format": FORMAT,
            "line": self.line,
            "max_tokens": self.max_tokens,
            "flattens": self.flattens,
        }
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def score(self, texts: pa.Array) -> np.ndarray:
        log_odds = self.log_odds(texts)
        if self.line is not None:
            log_odds += math.log(PUBLISHED_THRESHOLD / (1 - PUBLISHED_THRESHOLD)) - self.line
        return require("torch", "neural").from_numpy(log_odds).sigmoid().numpy()

    @enough_memory("Free it, or score on the CPU with CUDA_VISIBLE_DEVICES set to nothing.")
    def log_odds(self, texts: pa.Array) -> np.ndarray:
        """The logit of each text's being translated, or NaN where it is blank."""
        torch = require("torch", "neural")
        values = np.full(len(texts), np.nan)
        device = self.model.device.type
        for start in range(0, len(texts), WINDOW):
            if not (window := _readable(texts.slice(start, WINDOW))):
                continue
            with self._lock, torch.inference_mode(), autocast(device, "auto"):
                encoded = self.encode(list(window.values()))
                batches = list(batches_by_length([len(ids) for ids in encoded], TOKEN_BUDGET[device]))
                # Fetched once a window, so that a GPU works on one batch while the next is padded.
                parts = [self.logits(self.pad([encoded[index] for index in batch])) for batch in batches]
                logits = torch.cat(parts).cpu().double()
            if not logits.isfinite().all():
                raise GhirbalError(f"{self.name} gave a score that is not a number. Train it again.")
            others = [label for label in range(logits.shape[1]) if label != self.translated_label]
            odds = logits[:, self.translated_label] - (logits[:, others].logsumexp(1) if others else 0)
            values[start + np.array(list(window))[np.concatenate(batches)]] = odds.numpy()
        return values

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        heads = [text[: self.max_tokens * CHARACTERS_PER_TOKEN] for text in texts]
        if self.flattens:
            heads = [" ".join(head.split()) for head in heads]
        return (
            self.tokenizer(heads, truncation=True, max_length=self.max_tokens)["input_ids"] if heads else []
        )

    def pad(self, encoded: Sequence[Sequence[int]]) -> dict[str, Any]:
        padded = self.tokenizer.pad({"input_ids": list(encoded)}, return_tensors="pt")
        if padded["input_ids"].max() >= len(self.model.get_input_embeddings().weight):
            raise GhirbalError(f"The tokenizer of {self.name} is not its model's. Copy the base model's own.")
        return dict(padded)

    def logits(self, padded: Mapping[str, Any]) -> Any:
        return self.model(**{name: self.on_device(values) for name, values in padded.items()}).logits

    def on_device(self, tensor: Any) -> Any:
        """From pinned memory, a copy to a GPU does not wait for the work that is queued there."""
        device = self.model.device
        return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def _in_float32(layer: Any, inputs: tuple[Any, ...], _: Any) -> Any:
    """A forward hook that computes a linear layer again, outside autocast."""
    torch = require("torch", "neural")
    with torch.autocast(layer.weight.device.type, enabled=False):
        return torch.nn.functional.linear(inputs[0].float(), layer.weight, layer.bias)


def _own_settings(config: Any, name: str) -> dict[str, Any]:
    """What `save` put in config.json. Someone else's classifier has none."""
    ours = getattr(config, "ghirbal", None) or {"format": 1}
    if isinstance(ours, dict) and ours.get("format") not in (1, FORMAT):
        raise GhirbalError(
            f"{name} is a scorer of format {ours.get('format')}, and this ghirbal reads up to {FORMAT}. "
            "Upgrade ghirbal, or train the scorer again."
        )
    # A threshold is set just above a native score, which may be 1.
    with suppress(TypeError, AttributeError, KeyError, OverflowError):
        placed = math.isfinite(ours["line"]) if ours["format"] == FORMAT else "line" not in ours
        if placed and 0 <= ours.get("threshold", 0) < 1.001 and operator.index(ours.get("max_tokens", 1)) > 0:
            return ours
    raise GhirbalError(
        f'{name}: "ghirbal" in config.json needs a whole max_tokens, and a number as its line (in format '
        "1, a threshold from 0 to 1). Mend it."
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


def fingerprint_of(model: Any, settings: Mapping[str, Any]) -> str:
    state = sha256(repr((sorted(settings.items()), model.config.id2label)).encode())
    for weights in model.parameters():
        state.update(weights.detach().cpu().contiguous().numpy().data)
    return state.hexdigest()[:16]
