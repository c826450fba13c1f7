"""Find damage in stored Arabic and undo it: pure functions on strings."""

from ghirbal.damage import characters
from ghirbal.damage.engine import edits, mend
from ghirbal.damage.finding import Finding
from ghirbal.damage.rules import RULES, Rule
from ghirbal.damage.values import repair, scan

__all__ = ["RULES", "Finding", "Rule", "characters", "edits", "mend", "repair", "scan"]
