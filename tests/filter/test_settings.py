import pickle

import pytest

from ghirbal import GhirbalError
from ghirbal.filter.linear import LinearScorer
from ghirbal.filter.settings import load


def test_overrides_come_after_the_file_and_the_file_may_name_the_preset(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text('preset = "aramix"\nmin_words = 5\nscore_threshold = 0.5\n')
    settings = load(None, config, ["min_words = 7"])
    assert settings.as_dict().items() >= {"preset": "aramix", "min_words": 7, "score_threshold": 0.5}.items()
    assert load("default", config).preset == "default"
    assert pickle.loads(pickle.dumps(settings)) == settings


@pytest.mark.parametrize("preset", ["default", "aramix"])
def test_settings_come_back_from_their_own_record(preset):
    settings = load(preset, None, {"min_words": 3, "garbled": "off", "catalog_threshold": "off"})
    assert load(None, None, settings.as_dict()).as_dict() == settings.as_dict()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("min_word=3", "Did you mean 'min_words'"),
        ("zzz=3", "Choose from: .*min_words"),
        ("min_words", "Write KEY=VALUE"),
        ("min_words=many", "whole number of 0 or more"),
        ("min_words=2.5", "whole number"),
        ("min_words=-1", "0 or more"),
        ("min_stopword_ratio=3.5", "from 0 to 1"),
        ("score_threshold=nan", "must be a number"),
        ("score_threshold=inf", "must be a number"),
        ("repair=maybe", "true or false"),
        ({"min_words": True}, "whole number"),
        ({"min_words": None}, "whole number"),
    ],
)
def test_bad_settings_are_refused(override, message):
    with pytest.raises(GhirbalError, match=message):
        load(overrides=override)


def test_bad_presets_are_refused():
    with pytest.raises(GhirbalError, match="Did you mean 'aramix'"):
        load("AraMix2")
    with pytest.raises(GhirbalError, match="no use for stuffing_threshold"):
        load("aramix", None, ["stuffing_threshold=1"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        (b"min_words: 3", "not TOML"),
        (b"\xff", "not TOML"),
        (b"minwords = 3", "min_words"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    config = tmp_path / "mine.toml"
    if content:
        config.write_bytes(content)
    with pytest.raises(GhirbalError, match=rf"mine\.toml: .*{message}"):
        load(config=config)


def test_every_threshold_has_a_check_that_follows_it(tmp_path):
    (tmp_path / "list").write_text("word")
    numbers = dict.fromkeys(load().thresholds, 1)
    rules = load(overrides=numbers, blocklist=tmp_path / "list").with_scorer(LinearScorer.builtin()).rules
    assert {check.setting: check.threshold for rule in rules for check in rule.checks} == numbers
