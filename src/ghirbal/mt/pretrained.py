"""A transformers model from a folder or the Hub, loaded without running any code of its own."""

import json
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from ghirbal.errors import GhirbalError, require
from ghirbal.model_names import is_path

# Earlier releases' weights-only loader can be made to run code (CVE-2025-32434 and CVE-2026-24747).
SAFE_TORCH = "2.10"
_INDEX = "model.safetensors.index.json"
_PICKLE = "pytorch_model.bin"
_BOT = "SFconvertbot"


def load_pretrained(name: str, **changes: Any) -> tuple[Any, Any, list[str]]:
    """The model on the best device, its tokenizer, and the weights that its files lack."""
    if is_path(name) and not Path(name).is_dir():
        raise GhirbalError(f"There is no model folder {name}. Give a folder, or a Hub model as OWNER/NAME.")
    torch, transformers = require("torch", "neural"), require("transformers", "neural")
    installed = _major(transformers.__version__)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False, **changes)
        weights, options = _weights(name, config)
        # Release 4 does not know how 5 stores position settings, and would silently use its defaults.
        if (saved := _major(config.transformers_version or "0")) > installed:
            raise GhirbalError(f"{name} was saved by transformers {saved}. Upgrade transformers to load it.")
        model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
            weights,
            config=config,
            **options,
            # SDPA is the default where a model has it. ModernBERT has given NaN under flash attention.
            attn_implementation="sdpa" if config.model_type == "modernbert" else None,
            # Left to the configuration, either of these can name a kernel to fetch from the Hub and run.
            **({"experts_implementation": None} if installed >= 5 else {}),
            dtype=torch.float32,
            ignore_mismatched_sizes=bool(changes),
            output_loading_info=True,
            trust_remote_code=False,
            weights_only=True,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except GhirbalError:
        raise
    except Exception as error:  # The Hub client, safetensors and tokenizers share no narrower class.
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, UnpicklingError):  # Its own message advises loading the file unsafely.
            cause = f"{_PICKLE} holds more than weights."
        raise GhirbalError(
            f"Cannot load the model {name}: {cause}\n"
            f"It must be a folder or a Hub model with no code of its own, and safetensors or {_PICKLE}."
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


def _weights(name: str, config: Any) -> tuple[str, dict[str, Any]]:
    """Where transformers is to read the weights, and how. Safetensors come first."""
    if getattr(config, "quantization_config", None):
        raise ValueError("it is quantised, which takes code from outside transformers.")
    utils = require("transformers.utils", "neural")
    revision: str | None = "main"
    named = getattr(config, "transformers_weights", None)
    if not (named or utils.has_file(name, "model.safetensors") or utils.has_file(name, _INDEX)):
        pickled = utils.has_file(name, _PICKLE)
        if pickled and require("torch", "neural").__version__ >= SAFE_TORCH:
            # As a folder: given a Hub name, transformers would send it to a conversion service.
            return str(Path(utils.cached_file(name, _PICKLE)).parent), {"use_safetensors": False}
        revision = None if Path(name).is_dir() else _converted_revision(name)
        if revision is None and pickled:
            raise ValueError(f"only torch {SAFE_TORCH} or later reads its {_PICKLE} safely. Upgrade torch.")
    if revision is None:
        raise ValueError("it has no safetensors weights.")
    _refuse_pickles(name, revision, named or _INDEX)
    return name, {"use_safetensors": True, "revision": revision}


def _converted_revision(name: str) -> str | None:
    """The pull request in which the Hub's bot has converted the model's present weights, if it has.

    Left to find that itself, transformers sends the name of a model that has none to a conversion
    service, which opens a pull request on it.
    """
    from huggingface_hub import HfApi, constants

    if constants.HF_HUB_OFFLINE:
        return None
    hub = HfApi()
    for request in hub.get_repo_discussions(name, author=_BOT, discussion_status="open"):
        if request.author == _BOT and request.git_reference:
            commits = hub.list_repo_commits(name, revision=request.git_reference)
            if commits[1].commit_id == hub.list_repo_commits(name)[0].commit_id:
                return request.git_reference
    return None


def _refuse_pickles(name: str, revision: str, weights: str) -> None:
    """`use_safetensors` alone still lets a model's own files point at a pickle."""
    files = [weights]
    if weights.endswith(".index.json"):
        try:
            index = require("transformers.utils", "neural").cached_file(name, weights, revision=revision)
        except OSError:
            return  # The weights are in one file.
        files = list(json.loads(Path(index).read_bytes())["weight_map"].values()) if index else []
    if other := [file for file in files if not file.endswith(".safetensors")]:
        raise ValueError(f"its weights are in {other[0]}.")
