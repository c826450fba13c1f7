"""Presets and thresholds. Imports nothing heavy, so options are checked before any work starts."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ghirbal.errors import GhirbalError, suggestion

PRESETS = ("default", "aramix")


def _key(default: float | None, meaning: str, *, high: float = math.inf, card: bool = False) -> Any:
    """A setting from 0 to `high`. Those that are not on the card have no part in the `aramix` preset."""
    return field(default=default, metadata={"meaning": meaning, "high": high, "card": card})


@dataclass(frozen=True)
class Settings:
    """A preset and its thresholds. Make one with `load`."""

    preset: str = "default"

    # From the AraMix-Native card.
    mojibake_chars: int = _key(10, "Drop at this many mojibake characters", card=True)
    min_words: int = _key(20, "Drop under this many Arabic words", card=True)
    min_stopword_ratio: float = _key(0.035, "Drop under this share of stopwords", high=1, card=True)
    score_threshold: float = _key(0.1, "Drop at this value of the score column", card=True)
    rescue_mark_ratio: float = _key(0.02, "Rescue needs this many marks per letter", card=True)
    rescue_mark_classes: int = _key(3, "Rescue needs this many of the 6 classes of mark", card=True)
    # The card has these rules, but gives no number. `signals.py` scales its evidence so that 1 is the line.
    catalog_threshold: float = _key(1.0, "Drop at this much catalog evidence", card=True)
    scorer_threshold: float | None = _key(
        None, "Drop at this score from --scorer (default: its own)", card=True
    )

    repair: bool = _key(True, "Repair damage before judging")
    builtin_scorer: bool = _key(True, "Run the built-in translation scorer")
    # A model is calibrated when it is fitted, so that the card's 0.1 is its line too.
    builtin_threshold: float = _key(0.1, "Drop at this score from the built-in scorer")
    # The card's ten characters in 2,000, about the length of an average web document.
    mojibake_share: float = _key(0.005, "Mojibake must also be this share of the characters", high=1)
    # One word in five. Set before it was measured, at the line where a PDF page counts as bad.
    damaged_share: float = _key(0.2, "Drop at this share of text that is lost or unreadable")
    # In the reference corpus Arabic stays under 0.04 and the other languages over 0.12.
    other_language_share: float = _key(0.08, "Drop at this share of words from another language")
    # Set where 1 in 2,000 native documents of the reference corpus passes it, mostly lists and tables.
    stuffing_threshold: float = _key(0.45, "Drop at this much evidence of keyword stuffing")
    rescue_evidence: float = _key(1.0, "Rescue also needs this much vocalisation or native style")

    @property
    def repairs(self) -> bool:
        return self.extended and self.repair

    @property
    def uses_builtin(self) -> bool:
        return self.extended and self.builtin_scorer

    @property
    def needs_score(self) -> bool:
        return not self.extended

    @property
    def extended(self) -> bool:
        """Whether the rules go beyond the card's."""
        return self.preset != "aramix"

    def as_dict(self) -> dict[str, Any]:
        """The preset and every setting that it uses."""
        return {"preset": self.preset} | {
            name: getattr(self, name) for name, key in KEYS.items() if self.extended or key.metadata["card"]
        }


KEYS = {key.name: key for key in fields(Settings) if key.metadata}
_DEFAULTS = {preset: Settings(preset) for preset in PRESETS}
Overrides = Mapping[str, Any] | Iterable[str] | None


def load(
    preset: str | None = None, config: str | Path | None = None, overrides: Overrides = None
) -> Settings:
    """The preset's settings, changed by a TOML file and then by `overrides`. The file may name the preset."""
    changes = [(f"{config}: ", *item) for item in _read(config).items()] if config is not None else []
    changes += [("", *item) for item in _pairs(overrides)]
    if preset is None:
        preset = next((value for _, name, value in reversed(changes) if name == "preset"), "default")
    if preset not in PRESETS:
        raise GhirbalError(f"There is no preset {preset!r}. {suggestion(str(preset), PRESETS)}")
    settings = _DEFAULTS[preset]
    for place, name, value in changes:
        if name == "preset":
            continue
        if name not in KEYS:
            raise GhirbalError(f"{place}There is no setting {name!r}. {suggestion(str(name), KEYS)}")
        if name not in settings.as_dict():
            raise GhirbalError(f"{place}The {preset} preset has no use for {name}. Use the default preset.")
        settings = replace(settings, **{name: _checked(place, name, value)})
    return settings


def _read(config: str | Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(Path(config).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise GhirbalError(
            f"{config}: cannot read the settings: {error.strerror}. Check the path."
        ) from error
    except (ValueError, RecursionError) as error:
        raise GhirbalError(f"{config}: not TOML: {error}. Write lines such as: min_words = 10") from error


def _pairs(overrides: Overrides) -> Iterable[tuple[str, Any]]:
    if isinstance(overrides, Mapping):
        yield from overrides.items()
        return
    for item in [overrides] if isinstance(overrides, str) else overrides or ():
        name, equals, value = item.partition("=")
        if not equals:
            raise GhirbalError(f"The setting {item!r} has no value. Write KEY=VALUE, as in min_words=10.")
        yield name.strip(), value.strip()


def _checked(place: str, name: str, value: Any) -> Any:
    key = KEYS[name]
    if value is None and key.default is None:
        return None
    if key.type is bool:
        if str(value).lower() not in ("true", "false"):
            raise GhirbalError(f"{place}{name} must be true or false, not {value!r}.")
        return str(value).lower() == "true"
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    high, whole = key.metadata["high"], key.type is int
    if not (0 <= number <= high and math.isfinite(number)) or (whole and not number.is_integer()):
        span = "of 0 or more" if high == math.inf else f"from 0 to {high}"
        raise GhirbalError(f"{place}{name} must be a {'whole ' * whole}number {span}, not {value!r}.")
    return int(number) if whole else number
