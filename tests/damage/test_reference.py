from pathlib import Path

from ghirbal.damage.reference import render


def test_the_page_is_in_step_with_the_rule_records():
    page = (Path(__file__).parents[2] / "docs/reference/damage-rules.md").read_text("utf-8")
    assert page == render(page), "Run: python -m ghirbal.damage.reference docs/reference/damage-rules.md"
