"""Only the whole corpus shows a duplicate, so this rule has no measure. `clean` gives its decision."""

from ghirbal.duplicates import MEANING
from ghirbal.filter.rule import Rule

RULE = Rule("duplicate", MEANING, None, requires="dedup")
