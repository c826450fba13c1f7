"""A preset is a tuple of rules. A document gets the decision of the first that applies."""

from ghirbal.filter.rule import Rule
from ghirbal.filter.rules import (
    blocked,
    boilerplate,
    catalog_mt,
    damaged,
    duplicate,
    garbled,
    kept_classical,
    mojibake,
    other_language,
    spam,
    too_little_arabic,
    translated,
)

DEFAULT = (
    blocked.RULE,
    mojibake.RULE,
    damaged.RULE,
    boilerplate.RULE,
    too_little_arabic.RULE,
    other_language.RULE,
    spam.RULE,
    catalog_mt.RULE,
    garbled.RULE,
    translated.RULE,
    kept_classical.RULE,
    duplicate.RULE,
)
# The AraMix-Native card, to the letter.
ARAMIX = (
    mojibake.CARD,
    too_little_arabic.RULE,
    catalog_mt.CARD,
    garbled.CARD,
    translated.CARD,
    kept_classical.CARD,
    duplicate.RULE,
)
PRESETS: dict[str, tuple[Rule, ...]] = {"default": DEFAULT, "web": DEFAULT, "aramix": ARAMIX}


def with_added(preset: str, added: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """A user's rules come before `translated`, so that a slow scorer is spared the rows that they drop."""
    rules = PRESETS[preset]
    place = [rule.decision for rule in rules].index(translated.RULE.decision)
    return (*rules[:place], *added, *rules[place:])
