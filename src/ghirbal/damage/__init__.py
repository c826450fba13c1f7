"""Find damage in stored Arabic and undo it: pure functions on strings."""

from ghirbal.damage import characters
from ghirbal.damage.engine import RULES, edits, mend
from ghirbal.damage.finding import Finding
from ghirbal.damage.rule import Rule
from ghirbal.damage.values import repair, scan

__all__ = ["RULES", "Finding", "Rule", "characters", "edits", "mend", "repair", "scan"]
