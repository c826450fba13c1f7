import pytest

from ghirbal.damage.drawing import drawn

FATHA, DAMMA = "\N{ARABIC FATHA}", "\N{ARABIC DAMMA}"


@pytest.mark.parametrize(
    ("logical", "direction", "visual"),
    [
        ("اب (جد) «هو» f(x)", "R", "f(x) «وه» (دج) با"),
        (f"ب{FATHA}ت{DAMMA}", "L", f"ت{DAMMA}ب{FATHA}"),
        ("e\N{COMBINING ACUTE ACCENT} < 1 اب", None, "e\N{COMBINING ACUTE ACCENT} < 1 با"),
    ],
)
def test_brackets_are_mirrored_and_marks_follow_their_letters_in_every_release(logical, direction, visual):
    assert drawn(logical, direction) == visual
