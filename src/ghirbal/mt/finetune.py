"""Fine-tune an encoder to tell native text from translation."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from ghirbal.errors import GhirbalError, require
from ghirbal.mt.checkpoint import Checkpoint
from ghirbal.mt.examples import Example

if TYPE_CHECKING:
    import numpy as np

    from ghirbal.mt.encoder import EncoderScorer

LABELS = {0: "native", 1: "translated"}
PRECISIONS = ("auto", "bf16", "fp32")
# Warm-up, decay and clipping are the usual values for fine-tuning BERT.
WARMUP = 0.06
WEIGHT_DECAY = 0.01
MAX_GRADIENT_NORM = 1.0
# The usual value. With hard targets the logits grow without end, and a threshold for 0.3% of native text
# lands among outputs that are all nearly 1.
LABEL_SMOOTHING = 0.1
# A checkpoint of mmBERT-base is 3.7 GB, which is too much to write every few steps.
CHECKPOINT_SECONDS = 600
# Reading the loss makes the CPU wait for the GPU, so it is read once in this many steps.
CHECK_STEPS = 25
# A training pass keeps every layer's activations, so it gets a quarter of the tokens of a scoring pass.
TOKEN_BUDGET = {"cuda": 8_192, "cpu": 2_048}


@dataclass(frozen=True)
class Recipe:
    """The model, length and precision are those of the AraMix classifier. Its card gives no others."""

    model: str = "jhu-clsp/mmBERT-base"
    max_tokens: int = 4096
    epochs: int = 1
    batch_size: int = 32
    learning_rate: float = 3e-5
    precision: str = "auto"
    freeze_embeddings: bool = False


class _Pass(NamedTuple):
    """The part of a step that goes through the model at once."""

    padded: dict[str, Any]
    targets: Any
    shares: Any  # Of the step's loss.


def finetune(
    examples: Sequence[Example],
    recipe: Recipe,
    seed: int,
    checkpoint: Checkpoint,
    advance: Callable[[int, int], None],
) -> EncoderScorer:
    torch = require("torch", "neural")
    torch.manual_seed(seed)
    scorer = _untrained(recipe)
    identity = _identity(scorer, examples, recipe, seed)
    learned = [weights for weights in scorer.model.parameters() if weights.requires_grad]
    optimizer = torch.optim.AdamW(learned, lr=recipe.learning_rate, weight_decay=WEIGHT_DECAY, fused=True)
    steps = _steps(len(examples), recipe, seed)
    resumed, saved_at = checkpoint.restore(optimizer, identity), time.monotonic()
    # Once a loss or a gradient is not a number, this sum never is again.
    total = torch.zeros((), device=scorer.model.device)

    scorer.model.train()
    with _without_cudnn_attention():
        for done, passes in enumerate(_prepared(scorer, examples, steps[resumed:]), resumed + 1):
            # Dropout and the rate depend on the step alone, so that a resumed run is the same run.
            torch.manual_seed(seed ^ done << 32)
            optimizer.param_groups[0]["lr"] = recipe.learning_rate * _rate(done - 1, len(steps))
            for one in passes:
                loss = _loss(scorer, one, recipe.precision)
                loss.backward()
                total += loss.detach()
            total += torch.nn.utils.clip_grad_norm_(learned, MAX_GRADIENT_NORM)
            optimizer.step()
            optimizer.zero_grad()
            due = done == len(steps) or time.monotonic() - saved_at >= CHECKPOINT_SECONDS
            if (due or done % CHECK_STEPS == 0) and not total.isfinite():
                raise GhirbalError(
                    f"The loss is not a number by step {done} of {len(steps)}. "
                    "Lower --learning-rate, or use --precision fp32."
                )
            if due:
                checkpoint.save(optimizer, identity, done)
                saved_at = time.monotonic()
            advance(done, len(steps))
    scorer.model.eval()
    return scorer


def _untrained(recipe: Recipe) -> EncoderScorer:
    from ghirbal.mt.encoder import EncoderScorer, token_limit
    from ghirbal.mt.pretrained import load_pretrained

    model, tokenizer, _ = load_pretrained(
        recipe.model, id2label=LABELS, label2id={label: index for index, label in LABELS.items()}
    )
    model.get_input_embeddings().requires_grad_(not recipe.freeze_embeddings)
    limit = token_limit(model, tokenizer, recipe.max_tokens)
    return EncoderScorer(recipe.model, model, tokenizer, limit, translated_label=1, flattens=True, line=0.0)


def _identity(scorer: EncoderScorer, examples: Sequence[Example], recipe: Recipe, seed: int) -> str:
    """A digest of all that decides the weights. The base model counts by its own, wherever it lies."""
    from ghirbal.mt.encoder import fingerprint_of

    state = sha256(repr((replace(recipe, model=fingerprint_of(scorer.model, {})), seed)).encode())
    for example in examples:
        state.update(f"{example.target} {example.text}\0".encode(errors="surrogatepass"))
    return state.hexdigest()


def _steps(examples: int, recipe: Recipe, seed: int) -> list[np.ndarray]:
    """The examples of each step, by number."""
    import numpy as np

    shuffler, per_epoch = np.random.default_rng(seed), math.ceil(examples / recipe.batch_size)
    epochs = (shuffler.permutation(examples) for _ in range(recipe.epochs))
    return [step for epoch in epochs for step in np.array_split(epoch, per_epoch)]


def _rate(done: int, steps: int) -> float:
    """The share of the learning rate: a linear warm-up, then a linear decay."""
    warmup = int(WARMUP * steps)
    return done / warmup if done < warmup else (steps - done) / (steps - warmup)


def _without_cudnn_attention() -> Any:
    """With a padding mask, that back end gives NaN gradients on H100 and H200 (pytorch/pytorch#196678)."""
    attention = require("torch.nn.attention", "neural")
    backend = attention.SDPBackend
    return attention.sdpa_kernel([backend.FLASH_ATTENTION, backend.EFFICIENT_ATTENTION, backend.MATH])


def _prepared(
    scorer: EncoderScorer, examples: Sequence[Example], steps: Sequence[np.ndarray]
) -> Iterator[list[_Pass]]:
    """Each step's passes. A thread tokenises the next step while the model works on this one."""
    from concurrent.futures import ThreadPoolExecutor

    # The two kinds weigh the same in all: in a crawl, one document in fifty is translated.
    translated = sum(bool(example.translated) for example in examples)
    weights = [len(examples) / (2 * size) for size in (len(examples) - translated, translated)]
    prepare = partial(_passes, scorer, weights)
    with ThreadPoolExecutor(1) as thread:
        coming = (thread.submit(prepare, [examples[index] for index in step]) for step in steps)
        current = next(coming, None)
        while current:
            following = next(coming, None)
            yield current.result()
            current = following


def _passes(scorer: EncoderScorer, weights: Sequence[float], step: Sequence[Example]) -> list[_Pass]:
    """A step is a random draw. Only its passes are grouped by length, so length cannot steer a gradient."""
    from ghirbal.mt.encoder import batches_by_length

    torch = require("torch", "neural")
    encoded = scorer.encode([example.text for example in step])
    targets = torch.tensor([[1.0 - example.target, example.target] for example in step])
    shares = torch.tensor([weights[bool(example.translated)] / len(step) for example in step])
    batches = batches_by_length([len(ids) for ids in encoded], TOKEN_BUDGET[scorer.model.device.type])
    return [
        _Pass(scorer.pad([encoded[n] for n in batch]), targets[batch], shares[batch]) for batch in batches
    ]


def _loss(scorer: EncoderScorer, one: _Pass, precision: str) -> Any:
    from ghirbal.mt.encoder import autocast

    with autocast(scorer.model.device.type, precision):
        logits = scorer.logits(one.padded)
    losses = require("torch", "neural").nn.functional.cross_entropy(
        logits.float(), scorer.on_device(one.targets), reduction="none", label_smoothing=LABEL_SMOOTHING
    )
    return (losses * scorer.on_device(one.shares)).sum()
