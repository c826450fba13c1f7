"""Find damage in stored Arabic and undo it: pure functions on strings."""

from ghirbal.damage import characters
from ghirbal.damage.engine import edits, mend, repair, scan
from ghirbal.damage.finding import Finding
from ghirbal.damage.rules import RULES, Rule

__all__ = ["RULES", "Finding", "Rule", "characters", "edits", "mend", "repair", "scan"]
