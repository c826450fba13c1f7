"""What a run of the filter does: a preset, a user's rules, and the settings that change them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ghirbal.duplicates import SIMILARITY
from ghirbal.errors import GhirbalError, suggestion
from ghirbal.filter.blocklist import Blocklist
from ghirbal.filter.policy import Policy
from ghirbal.filter.presets import DEFAULT, PRESETS, with_added
from ghirbal.filter.rule import Check, Rule
from ghirbal.filter.rules import translated
from ghirbal.filter.scorer import Scorer

# The value that switches off a rule, or one check of a rule.
OFF = "off"
_TRUTH = {"true": True, "on": True, "false": False, OFF: False}


def _option(
    default: float, meaning: str, *, most: float = math.inf, card: bool = False, **presets: float
) -> Any:
    """A setting that is no rule's threshold: a boolean, or a number from 0 to `most`.

    The `aramix` preset takes only those with `card`. A preset's name gives its own default, as in `web=True`.
    """
    return field(
        default=default, metadata={"meaning": meaning, "most": most, "card": card, "presets": presets}
    )


@dataclass(frozen=True)
class Settings:
    """Make one with `load`."""

    preset: str = "default"
    added: tuple[Rule, ...] = ()  # The user's own rules.
    moved: tuple[tuple[str, float | None], ...] = ()  # Thresholds that were set. None is off.
    off: frozenset[str] = frozenset()  # The decisions whose rules were switched off.
    blocklist: Blocklist | None = None
    scorer_line: float | None = None  # The threshold of the run's `--scorer`, if it has one.

    repair: bool = _option(True, "Repair damage before judging.")
    builtin_scorer: bool = _option(True, "Judge translation with the built-in scorer.")
    scorer_only_unsure: bool = _option(
        False, "Spare `--scorer` the rows that the built-in scorer finds plainly native."
    )
    remove_boilerplate: bool = _option(
        False, "Remove menus, share buttons, teasers and footers, by whole lines.", web=True
    )
    mask: bool = _option(
        False, "Replace e-mail addresses and phone numbers with `[EMAIL]` and `[PHONE]`.", web=True
    )
    dedup: bool = _option(
        False, "Drop exact and near duplicates among the rows that would be kept.", card=True, web=True
    )
    dedup_similarity: float = _option(SIMILARITY, "Documents this alike are duplicates.", most=1, card=True)
    site_evidence: bool = _option(
        False,
        "Judge translation and spam with what the [site's other pages](web.md#site-evidence) show.",
        web=True,
    )
    site_chance: float = _option(
        0.9, "Site evidence drops a page that is this likely to be translated or spam.", most=1
    )

    @cached_property
    def extended(self) -> bool:
        """Whether the rules go beyond the card's."""
        return self.preset != "aramix"

    @cached_property
    def repairs(self) -> bool:
        return self.extended and self.repair

    @cached_property
    def uses_builtin(self) -> bool:
        return self.extended and self.builtin_scorer

    @cached_property
    def needs_score(self) -> bool:
        """Whether the score column is the run's only source of scores. Then a null score drops its row.

        This alone settles what a missing score means, so a row's decision never depends on its batch.
        """
        return not self.extended and self.checks(translated.COLUMN) and not self.checks(translated.SCORER)

    @cached_property
    def listed(self) -> tuple[Rule, ...]:
        """The preset's rules and the user's, as they were written."""
        return with_added(self.preset, self.added)

    @cached_property
    def by_setting(self) -> dict[str, Check]:
        return {check.setting: check for rule in self.listed for check in rule.checks}

    @cached_property
    def thresholds(self) -> dict[str, float | None]:
        """By setting. None is a check that is off."""
        own = {name: check.threshold for name, check in self.by_setting.items()}
        return own | {translated.SCORER.setting: self.scorer_line} | dict(self.moved)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """The rules that apply, each with the checks that it makes, at this run's thresholds."""
        rules = []
        for rule in self.listed:
            if rule.decision not in self.off and self._allows(rule):
                moved = [
                    (check, self.thresholds[check.setting]) for check in rule.checks if self._allows(check)
                ]
                checks = [replace(check, threshold=line) for check, line in moved if line is not None]
                # A user's function is not called for nothing.
                rules += [replace(rule, checks=checks)] if checks or rule not in self.added else []
        return tuple(rules)

    @cached_property
    def decisions(self) -> tuple[str, ...]:
        """What is counted, in order. Reports of different presets list the same names, with zeros."""
        listed = {rule.decision: rule for rule in with_added("default", self.added) + self.listed}
        return (*(name for name, rule in listed.items() if self._allows(rule)), "kept")

    @cached_property
    def policy(self) -> Policy:
        # The card keeps scores under 0.1, and null is not one.
        return Policy(self.rules, self.decisions, [translated.COLUMN.signal] if self.needs_score else [])

    @property
    def meanings(self) -> dict[str, str]:
        """Of the decisions that this run can give."""
        rules = (rule for rule in self.rules if rule.checks or rule.rescues or not rule.measure)
        return {rule.decision: rule.meaning for rule in rules} | {"kept": "Passed every rule."}

    @cached_property
    def columns(self) -> list[str]:
        """The columns that rules read, beside the text."""
        return list(dict.fromkeys(name for rule in self.rules for name in rule.columns if name != "text"))

    def checks(self, check: Check) -> bool:
        """Whether this run makes that check."""
        return any(made.signal == check.signal for rule in self.rules for made in rule.checks)

    def with_scorer(self, scorer: Scorer | None) -> Settings:
        return self if scorer is None else _shared(replace(self, scorer_line=float(scorer.threshold)))

    def as_dict(self) -> dict[str, Any]:
        """The preset and every setting that it uses. `load` takes this back."""
        moved = dict(self.moved)
        return (
            {"preset": self.preset}
            | {name: OFF if moved.get(name, 0) is None else line for name, line in self.thresholds.items()}
            | {name: getattr(self, name) for name in self.options}
            | dict.fromkeys(sorted(self.off), OFF)
        )

    def identity(self) -> dict[str, Any]:
        """`as_dict`, and digests of the user's blocklist and rules. A rule's varies with Python."""
        identity = self.as_dict() | ({"blocklist": self.blocklist.digest} if self.blocklist else {})
        if not self.added:
            return identity
        from ghirbal.filter.digest import digest

        rules = [f"{rule.decision} {digest(rule, f'The rule {rule.decision}')}" for rule in self.added]
        return identity | {"rules": rules}

    @property
    def options(self) -> list[str]:
        return [name for name, option in OPTIONS.items() if self.extended or option.metadata["card"]]

    def _allows(self, part: Rule | Check) -> bool:
        if part == translated.SCORER:
            return self.scorer_line is not None
        return not part.requires or bool(getattr(self, part.requires))


OPTIONS = {option.name: option for option in fields(Settings) if option.metadata}
Overrides = Mapping[str, Any] | Iterable[str] | None


@lru_cache(maxsize=64)
def _shared(settings: Settings) -> Settings:
    """One object for equal settings, so that `judge` in a loop works out its rules once."""
    return settings


@lru_cache(maxsize=64)
def _unchanged(preset: str, added: tuple[Rule, ...]) -> Settings:
    own = {
        name: o.metadata["presets"][preset] for name, o in OPTIONS.items() if preset in o.metadata["presets"]
    }
    if added:
        _refuse_clashes(added)
    return Settings(preset, added, **own)


def _refuse_clashes(added: tuple[Rule, ...]) -> None:
    """Each of these names is a key of `--set`, or a column of `--tag`."""
    rules = (*DEFAULT, *added)
    checks = [check for rule in rules for check in rule.checks]
    keys = ["kept", "unreadable", "preset", *OPTIONS, *(rule.decision for rule in rules)]
    unchecked = ["decision", "duplicates", "arabic_letters", "stopword_ratio"]
    for names in (keys + [c.setting for c in checks], unchecked + [c.signal for c in checks]):
        if taken := [name for name, times in Counter(names).items() if times > 1]:
            raise GhirbalError(f"The name {taken[0]!r} is taken. Give your rule or its check another.")


def load(
    preset: str | None = None,
    config: str | Path | None = None,
    overrides: Overrides = None,
    rules: Rule | Iterable[Rule] | None = None,
    blocklist: str | Path | None = None,
) -> Settings:
    """The preset with the user's `rules` and `blocklist`, changed by a TOML file and then by `overrides`.

    The file may name the preset.
    """
    changes = [(f"{config}: ", *item) for item in _read(config).items()] if config is not None else []
    changes += [("", *item) for item in _pairs(overrides)]
    if preset is None:
        preset = next((value for _, name, value in reversed(changes) if name == "preset"), "default")
    if not isinstance(preset, str) or preset not in PRESETS:
        raise GhirbalError(f"There is no preset {preset!r}. {suggestion(str(preset), PRESETS)}")
    added = () if rules is None else tuple(rules) if isinstance(rules, Iterable) else (rules,)
    if added and not all(isinstance(rule, Rule) and rule.measure and not rule.rescues for rule in added):
        raise GhirbalError(
            "Each of `rules` must be a ghirbal.Rule that drops rows: Rule(NAME, MEANING, FUNCTION)."
        )
    settings = _unchanged(preset, added)
    if blocklist is not None:
        if not settings.extended:
            raise GhirbalError(
                f"The {preset} preset is the published rules, with no blocklist. Use the default preset."
            )
        settings = _shared(replace(settings, blocklist=Blocklist.load(blocklist)))
    return _shared(_changed(settings, changes)) if changes else settings


def _changed(settings: Settings, changes: list[tuple[str, str, Any]]) -> Settings:
    options: dict[str, Any] = {}
    moved: dict[str, float | None] = {}
    applies: dict[str, bool] = {}
    for place, name, value in changes:
        if name == translated.SCORER.setting and value is None:  # The scorer's own.
            moved.pop(name, None)
        elif check := settings.by_setting.get(name):
            off = str(value).lower() == OFF
            moved[name] = None if off else _number(place + name, value, check.most, check.whole)
        elif name in settings.options and isinstance(OPTIONS[name].default, bool):
            options[name] = _truth(place + name, value)
        elif name in settings.options:
            options[name] = _number(place + name, value, OPTIONS[name].metadata["most"], whole=False)
        elif any(rule.decision == name and rule.measure for rule in settings.listed):
            applies[name] = _truth(place + name, value)
        elif name != "preset":
            raise GhirbalError(place + _unknown(name, settings))
    switched_off = frozenset(name for name, on in applies.items() if not on)
    return replace(settings, moved=tuple(sorted(moved.items())), off=switched_off, **options)


def _unknown(name: str, settings: Settings) -> str:
    def known(settings: Settings) -> list[str]:
        return [*settings.thresholds, *settings.options, *(r.decision for r in settings.listed if r.measure)]

    if name in known(Settings()):
        return f"The {settings.preset} preset has no use for {name}. Use the default preset."
    return f"There is no setting {name!r}. {suggestion(str(name), known(settings))}"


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


def _truth(name: str, value: Any) -> bool:
    if str(value).lower() not in _TRUTH:
        raise GhirbalError(f"{name} must be true or false (or on or off), not {value!r}.")
    return _TRUTH[str(value).lower()]


def _number(name: str, value: Any, most: float, whole: bool) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not (0 <= number <= most and math.isfinite(number)) or (whole and not number.is_integer()):
        span = "of 0 or more" if most == math.inf else f"from 0 to {most}"
        raise GhirbalError(f"{name} must be a {'whole ' * whole}number {span}, not {value!r}.")
    # NumPy cannot compare its counts with a larger integer.
    return int(min(number, 2**62)) if whole else number
