"""Fine-tune an encoder to tell native text from translation."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ghirbal.errors import GhirbalError, require
from ghirbal.mt.examples import Example

if TYPE_CHECKING:
    from ghirbal.mt.encoder import EncoderScorer

LABELS = {0: "native", 1: "translated"}
PRECISIONS = ("auto", "bf16", "fp32")
# Warm-up, decay and clipping are the usual values for fine-tuning BERT.
WARMUP = 0.06
WEIGHT_DECAY = 0.01
MAX_GRADIENT_NORM = 1.0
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


def finetune(
    examples: Sequence[Example], recipe: Recipe, seed: int, advance: Callable[[int, int], None]
) -> EncoderScorer:
    import numpy as np

    from ghirbal.mt.encoder import EncoderScorer, autocast, batches_by_length, load_pretrained, token_limit

    torch, transformers = require("torch", "neural"), require("transformers", "neural")
    torch.manual_seed(seed)
    model, tokenizer, _ = load_pretrained(
        recipe.model, id2label=LABELS, label2id={label: index for index, label in LABELS.items()}
    )
    limit = token_limit(model, tokenizer, recipe.max_tokens)
    scorer = EncoderScorer(
        recipe.model, model, tokenizer, limit, translated_label=1, threshold=0.5, flattens=True
    )
    device = model.device.type
    model.get_input_embeddings().requires_grad_(not recipe.freeze_embeddings)
    learned = [weights for weights in model.parameters() if weights.requires_grad]
    optimizer = torch.optim.AdamW(learned, lr=recipe.learning_rate, weight_decay=WEIGHT_DECAY, fused=True)
    shuffler = np.random.default_rng(seed)
    steps = [
        step
        for _ in range(recipe.epochs)
        for step in np.array_split(
            shuffler.permutation(len(examples)), math.ceil(len(examples) / recipe.batch_size)
        )
    ]
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, int(WARMUP * len(steps)), len(steps))
    targets = torch.tensor(
        [[1 - example.target, example.target] for example in examples], device=model.device
    )
    # The two kinds weigh the same in all: in a crawl, one document in fifty is translated.
    kinds = np.array([bool(example.translated) for example in examples], np.int64)
    shares = torch.tensor(
        len(kinds) / (2 * np.bincount(kinds))[kinds], dtype=torch.float32, device=model.device
    )

    model.train()
    for done, step in enumerate(steps, 1):
        encoded = scorer.encode([examples[index].text for index in step])
        # A step is a random draw. Only its passes are grouped by length, so length cannot steer a gradient.
        for batch in batches_by_length([len(ids) for ids in encoded], TOKEN_BUDGET[device]):
            with autocast(device, recipe.precision):
                logits = scorer.logits([encoded[index] for index in batch])
            rows = step[batch].tolist()
            losses = torch.nn.functional.cross_entropy(logits.float(), targets[rows], reduction="none")
            loss = (losses * shares[rows]).sum() / len(step)
            if not loss.isfinite():
                raise GhirbalError(
                    f"The loss is not a number at step {done} of {len(steps)}. "
                    "Lower --learning-rate, or use --precision fp32."
                )
            loss.backward()
        torch.nn.utils.clip_grad_norm_(learned, MAX_GRADIENT_NORM)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        advance(done, len(steps))
    model.eval()
    return scorer
