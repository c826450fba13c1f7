"""Find damage in stored Arabic and undo it: pure functions on strings."""

from ghirbal.damage import characters
from ghirbal.damage.engine import RULES, edits, mend, repair, scan
from ghirbal.damage.finding import Finding
from ghirbal.damage.rule import Rule

__all__ = ["RULES", "Finding", "Rule", "characters", "edits", "mend", "repair", "scan"]
