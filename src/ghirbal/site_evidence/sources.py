"""The scores that a site's pages are compared by, and the class in which each puts a page."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ghirbal.decisions import KEPT
from ghirbal.filter import linear
from ghirbal.filter.assess import Assessment
from ghirbal.filter.latin import latin_letters
from ghirbal.filter.rule import Check
from ghirbal.filter.rules import translated
from ghirbal.site_evidence import mixture
from ghirbal.site_evidence.mixture import DOUBTFUL, FLAGGED, PLAIN, BySubject, Mixture

#: What a site can be judged to be, in the order of the rules.
DECISIONS = ("spam", "catalog_mt", "translated")
#: The class of a page of which a source says nothing.
SILENT = 255
# A page is plainly native, and stays on any site, under this margin. Four in five native pages are.
_PLAIN_MARGIN = 0.25
# A page is doubtful from a thirtieth of a score's threshold, in odds, and from a third of any other.
# One that the built-in scorer flags is doubtful up to 30 times its threshold.
_DOUBTFUL_LOG_ODDS = np.log(30)
_DOUBTFUL_SHARE = 1 / 3
# A page counts as technical from this many Latin letters to an Arabic one, about a term in 100 words.
# Most pages of each native source on computing have them, and few pages of the press do.
_TECHNICAL_LATIN = 0.02


class Grades(NamedTuple):
    classes: np.ndarray
    plain: np.ndarray  # The pages that the source may not drop.


class Source(NamedTuple):
    decision: str
    mixture: Callable[[], Mixture | BySubject]
    grade: Callable[[Assessment], Grades | None]  # None in a run without this source.


def graded(judged: Assessment) -> tuple[np.ndarray, np.ndarray]:
    """Each page's class by source, and as bits, the sources that may drop it."""
    classes = np.full((len(judged.keep), len(SOURCES)), SILENT, np.uint8)
    open_to = np.zeros(len(judged.keep), np.uint8)
    # A page in another language, or a menu, says nothing of how the site writes Arabic.
    heard = np.array([name in KEPT or name in DECISIONS for name in judged.names])[judged.decisions]
    for number, source in enumerate(SOURCES):
        if grades := source.grade(judged):
            # Classifiers flag vocalised classical text, so a library of it would pass for a translated site.
            speaks = heard & ~_rescued(judged, source.decision)
            classes[speaks, number] = grades.classes[speaks]
            droppable = judged.keep & (classes[:, number] != SILENT) & ~grades.plain
            open_to |= droppable.astype(np.uint8) << number
    return classes, open_to


def appealing(judged: Assessment) -> np.ndarray:
    """The pages that only the built-in scorer drops, and not by far, so that their site may clear them.

    A `--scorer` is not shown such pages, so with one there are none.
    """
    signal, size = translated.BUILTIN.signal, len(judged.keep)
    if signal not in judged.failed or translated.SCORER.signal in judged.signals:
        return np.zeros(size, bool)
    policy = judged.documents.settings.policy
    lowered = 1 / (1 + np.exp(_DOUBTFUL_LOG_ODDS - _log_odds(judged.signals[signal])))
    decisions, _ = policy.decide(judged.signals | {signal: lowered}, size)
    return policy.keeps[decisions] & ~judged.keep


def _rescued(judged: Assessment, decision: str) -> np.ndarray:
    """The pages that a rule would keep, were they given this decision."""
    rescued = np.zeros(len(judged.keep), bool)
    for rule in judged.documents.settings.rules:
        if rule.rescues == decision:
            rescued |= ~np.any([judged.failed[check.signal] for check in rule.checks], axis=0)
    return rescued


def _made(judged: Assessment, decision: str) -> list[Check]:
    """The checks that this run makes for a decision, at its thresholds."""
    rules = judged.documents.settings.rules
    return [check for rule in rules if rule.decision == decision for check in rule.checks]


def _threshold(judged: Assessment, wanted: Check) -> float | None:
    made = _made(judged, translated.RULE.decision)
    return next((check.threshold for check in made if check.signal == wanted.signal), None)


def _log_odds(scores: np.ndarray | float) -> np.ndarray:
    chances = np.clip(scores, 1e-300, 1 - 1e-16)
    return np.log(chances / (1 - chances))


def _by_margin(judged: Assessment) -> Grades | None:
    threshold = _threshold(judged, translated.BUILTIN)
    if threshold is None or (model := judged.documents.model) is None:
        return None
    # A user who moves the page's line moves the site's by as much.
    moved = (_log_odds(threshold) - _log_odds(linear.THRESHOLD)) / linear.STEEPNESS
    margins = judged.documents.margins - moved
    technical = judged.documents.apply(latin_letters) >= _TECHNICAL_LATIN * judged.documents.letters
    classes = mixture.margin_classes(margins, model.trust(judged.documents.counts), technical)
    return Grades(np.where(np.isnan(margins), SILENT, classes), margins < _PLAIN_MARGIN)


def _by_score(check: Check, judged: Assessment) -> Grades | None:
    threshold = _threshold(judged, check)
    if threshold is None:
        return None
    scores = judged.signals[check.signal]
    doubtful = _log_odds(scores) >= _log_odds(threshold) - _DOUBTFUL_LOG_ODDS
    # `--scorer` is spared the pages that plainly read as native, and they must still count.
    silent = np.isnan(scores) & ~(judged.keep & (check == translated.SCORER))
    return _three_classes(judged.failed[check.signal], doubtful, silent)


def _by_evidence(decision: str, judged: Assessment) -> Grades | None:
    if not (checks := _made(judged, decision)):
        return None
    flagged = np.any([judged.failed[check.signal] for check in checks], axis=0)
    near = [judged.signals[check.signal] >= _DOUBTFUL_SHARE * check.threshold for check in checks]
    return _three_classes(flagged, np.any(near, axis=0), np.zeros_like(flagged))


def _three_classes(flagged: np.ndarray, doubtful: np.ndarray, silent: np.ndarray) -> Grades:
    classes = np.where(silent, SILENT, np.where(flagged, FLAGGED, np.where(doubtful, DOUBTFUL, PLAIN)))
    return Grades(classes, classes == PLAIN)


BUILTIN = Source("translated", mixture.by_margin, _by_margin)
SOURCES = (
    Source("spam", mixture.graded, partial(_by_evidence, "spam")),
    Source("catalog_mt", mixture.graded, partial(_by_evidence, "catalog_mt")),
    BUILTIN,
    Source("translated", mixture.graded, partial(_by_score, translated.COLUMN)),
    Source("translated", mixture.graded, partial(_by_score, translated.SCORER)),
)
