from hypothesis import example, given, settings
from support.damaged import texts

from ghirbal.damage import RULES, edits, mend, repair


@settings(max_examples=1500)
@given(texts)
@example("\ufe91\ufe91\ufe91a\nكن ةيناث")  # The second line is a suspect only once the first is repaired.
def test_repair_settles_and_changes_only_what_it_finds(text):
    repaired, findings = mend(text)
    assert repair(repaired) == repaired
    assert all(f.rule in RULES and 0 <= f.start < f.end <= len(text) and f.evidence for f in findings)
    if not any(finding.repair is not None for finding in findings):
        assert repaired == text

    rebuilt, done = "", 0
    for start, end, replacement in edits(text):
        assert done <= start
        assert any((start, end, replacement) == (f.start, f.end, f.repair) for f in findings)
        rebuilt, done = rebuilt + text[done:start] + replacement, end
    assert rebuilt + text[done:] == repaired


@given(texts)
def test_lines_and_cells_keep_their_places(text):
    def breaks(text):
        return [char for char in text if char in "\n\r\t"]

    assert breaks(repair(text)) == breaks(text)


@given(texts.filter(lambda text: not text.startswith("\ufeff")))
@example("افتتحت الوزارة مستشفى جديدا في شمال العاصمة." + "ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ مُبَكِّرًا"[::-1])
def test_a_byte_order_mark_and_line_ends_change_no_repair(text):
    def as_windows_saves_it(text):
        return "\ufeff" + f"{text}\n".replace("\n", "\r\n")

    assert repair(as_windows_saves_it(text)) == as_windows_saves_it(repair(text))
