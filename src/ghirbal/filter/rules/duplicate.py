"""Only the whole corpus shows a duplicate, so this rule has no measure. `clean` gives its decision."""

from ghirbal.filter.rule import Rule

RULE = Rule("duplicate", "Another document stands for it.", None, requires="dedup")
