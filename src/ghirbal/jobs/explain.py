"""Everything that ghirbal makes of one document, as plain data."""

from typing import Any

from ghirbal import damage
from ghirbal.filter.settings import Settings
from ghirbal.jobs.sift import assess_one, resolved, verdict_of


def explain(
    text: str, settings: Settings, score: float | None = None, scorer: str | None = None
) -> dict[str, Any]:
    """The findings and the repair, whether or not the preset repairs, and each value beside its threshold."""
    model = resolved(scorer)
    settings = settings.with_scorer(model)
    judged = assess_one(text, score, settings, model, {})
    verdict = verdict_of(text, judged)
    repaired, findings = damage.mend(text)
    return {
        "format": 1,
        "decision": verdict.decision,
        "meaning": settings.meanings[verdict.decision],
        "keep": verdict.keep,
        "clues": [clue._asdict() for clue in judged.clues(0)],
        "text": text,
        "repaired": repaired,
        # What is judged, where lines are removed or contacts masked.
        "edited": verdict.text if verdict.text != (repaired if settings.repairs else text) else None,
        "judged_repaired": settings.repairs,
        "findings": [finding._asdict() | {"counts": dict(finding.counts)} for finding in findings],
        "signals": verdict.signals,
        "checks": [
            {
                "signal": check.signal,
                "label": check.label,
                "decision": rule.decision,
                "fails_on": rule.fails_on,
                "rescues": rule.rescues or None,
                "value": verdict.signals.get(check.signal),
                "setting": check.setting,
                "threshold": check.threshold,
                "drops_below": check.drops_below,
                "failed": check.signal in verdict.failed,
            }
            for rule in settings.rules
            for check in rule.checks
        ],
        "settings": settings.as_dict(),
    }
