import unicodedata

from hypothesis import given
from support import needs
from support.damaged import texts

from ghirbal.damage import alphabet, characters, joining


def test_lam_alef_is_a_form_and_honorifics_are_not():
    assert set(map(chr, range(0xFEF5, 0xFEFD))) <= characters.FORMS
    assert set("\ufd3e\ufd3f\ufd40\ufbc5\ufdf2\ufdfa\ufdfc\ufdfd") <= characters.DELIBERATE
    assert "\ufeff" not in characters.FORMS | characters.DELIBERATE


def test_forms_fold_to_plain_letters_and_marks_with_no_space_or_tatweel():
    assert set("".join(characters.LETTERS_OF.values())) <= set(characters.LETTERS + characters.MARKS)


def test_the_newest_unicode_gives_the_same_classes_and_names():
    newest = needs("unicodedata2")
    for char in characters.FORMS | characters.DELIBERATE:
        assert characters.name(char) == newest.name(char, characters.name(char))
        if not unicodedata.name(char, ""):
            assert not newest.name(char, "").endswith(" FORM")


@given(texts)
def test_the_fast_translations_agree_with_the_slow(text):
    # A character that no code page expects forces the slow way.
    assert joining.fold(text) + "\u4e00" == joining.fold(text + "\u4e00")
    assert joining.shapes(text) + b" " == joining.shapes(text + "\u4e00")
    assert alphabet.spell(text) + b" " == alphabet.spell(text + "\u4e00")
