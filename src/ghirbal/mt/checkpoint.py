"""The state of a fine-tuning, kept so that the same command goes on where it stopped. It holds no pickle."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ghirbal.errors import GhirbalError, require

FORMAT = "1"
NAME = ".checkpoint.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    overwrite: bool = False  # Whether another training's checkpoint may be replaced.

    def save(self, optimizer: Any, identity: str, steps: int) -> None:
        """The weights that `optimizer` moves, and its own state, after so many steps."""
        tensors: dict[str, Any] = {}
        for index, weights in enumerate(_learned(optimizer)):
            state = {"weights": weights.detach(), **optimizer.state.get(weights, {})}
            tensors |= {f"{index}.{name}": values.contiguous() for name, values in state.items()}
        about = {"format": FORMAT, "identity": identity, "steps": str(steps)}
        try:
            require("safetensors.torch", "neural").save_file(tensors, self._draft, about)
        except require("safetensors", "neural").SafetensorError as error:
            raise GhirbalError(f"Cannot write a checkpoint to {self.folder}: {error}. Make room.") from error
        self._draft.replace(self._file)

    def restore(self, optimizer: Any, identity: str) -> int:
        """Put the weights and `optimizer` back as they were saved, and return the steps done."""
        if not self._file.exists():
            return 0
        safetensors = require("safetensors", "neural")
        states: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        try:
            with safetensors.safe_open(self._file, "pt") as stored:
                about = stored.metadata() or {}
                if (about.get("format"), about.get("identity")) == (FORMAT, identity):
                    for key in stored.keys():  # noqa: SIM118
                        index, name = key.split(".")
                        states[int(index)][name] = stored.get_tensor(key).clone()
        except safetensors.SafetensorError:
            states.clear()
        if not states and self.overwrite:
            return 0
        if not states:
            raise GhirbalError(
                f"{self.folder} holds the checkpoint of a training with other examples or options, or a "
                "damaged one. Run that command again, choose another folder, or add --overwrite."
            )
        for index, weights in enumerate(_learned(optimizer)):
            weights.detach().copy_(states[index].pop("weights"))
        optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(states)})
        return int(about["steps"])

    def remove(self) -> None:
        for file in (self._file, self._draft):
            file.unlink(missing_ok=True)

    @property
    def _file(self) -> Path:
        return self.folder / NAME

    @property
    def _draft(self) -> Path:
        return self.folder / f"{NAME}.part"


def _learned(optimizer: Any) -> list[Any]:
    return [weights for group in optimizer.param_groups for weights in group["params"]]
