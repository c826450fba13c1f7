import json
import os
import pickle
import random
from dataclasses import replace
from itertools import islice, product

import numpy as np
import pyarrow as pa
import pytest
from support.filtering import DEMO, NEWS, filler

import ghirbal
from ghirbal.filter import linear
from ghirbal.filter.linear import LinearScorer
from ghirbal.mt.linear import FOLDS, fit, folds

NUMBERS = '{"format": 1, "scale": %s, "bias": 0, "line": 1, "threshold": 0.1}'
TRANSLATED = DEMO["translated-by-builtin"]


def score(*texts):
    return LinearScorer.builtin().score(pa.array(texts)).tolist()


def test_the_builtin_model_is_small_and_is_the_one_in_the_filter():
    assert sum(file.stat().st_size for file in linear.BUILTIN.iterdir()) < 5e6
    assert (
        score(NEWS)[0]
        < linear.THRESHOLD
        < score(TRANSLATED)[0]
        == ghirbal.judge(TRANSLATED).signals["builtin_score"]
    )


def test_abstains_under_twenty_words():
    assert np.isnan(score(None, " ".join(filler(19)), " ".join(filler(20)))).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" ", "\n"),
        (" ", " \n\n- "),
        (" من ", " [PHONE] من "),
        (" من ", " Sodium benzoate من "),
        ("ن", "ن\u064e"),
        ("ب", "بــ"),
    ],
)
def test_layout_placeholders_latin_terms_and_marks_are_not_features(old, new):
    assert score(NEWS.replace(old, new), TRANSLATED.replace(old, new)) == score(NEWS, TRANSLATED)


def test_length_is_not_a_feature():
    mixed = " ".join(DEMO[name] for name in ("news-port", "translated-by-builtin", "essay-grandmother"))
    page, book = score(f"{mixed}\n" * 20, f"{mixed}\n" * 2000)
    assert abs(np.log(page / book)) < 0.2


def test_weights_mean_what_they_meant_in_version_0_1_0():
    """The scores are that version's. The texts span one window, several, and several blocks."""
    chance = random.Random(0)
    weights = np.frombuffer(chance.randbytes(1 << 18), np.int8)
    words = [
        "".join(chance.choices("ابتثجحخدرسعفلمنهةويأ\u064e", k=chance.randint(1, 20))) for _ in range(300)
    ]
    tokens = [*words, *["،", ".", "؟", "(", ")", "12", "Python", "«"] * 10, "\n"]
    texts = [
        "".join(chance.choice(tokens) + chance.choice(["", " ", " ", " "]) for _ in range(length)) + "."
        for length in (40, 600, 3000, 30000)
    ]
    scores = LinearScorer(weights, 0.05, 0.1, 0.2, short_text=80).score(pa.array(texts))
    assert scores.tolist() == pytest.approx(
        [0.021683228360424026, 0.03548727896158316, 0.04229797554701333, 0.040450697238482006], rel=1e-12
    )


def test_two_models_used_in_turn_keep_their_own_scores():
    builtin = LinearScorer.builtin()
    opposite = replace(builtin, weights=np.frombuffer((-builtin.weights).tobytes(), np.int8))
    first, second, third = (model.score(pa.array([NEWS])).item() for model in (builtin, opposite, builtin))
    assert first == third < second


def examples(count, seed, publishers):
    """Random words, where the second kind has a few more of its own."""
    chance, words = random.Random(seed), list(map("".join, islice(product("جخسشصضغ", repeat=5), 400)))
    labels = np.arange(count) % 2
    texts = [" ".join(chance.choices(words[: 300 + 100 * label], k=60)) for label in labels]
    return pa.array(texts), labels, np.arange(count) % publishers


@pytest.mark.parametrize("publishers", [1, 2, 11])
def test_fit_learns_and_survives_saving(tmp_path, publishers):
    fitted = fit(*examples(200, 0, publishers), 0.003)
    texts, labels, _ = examples(100, 1, 1)
    assert np.mean((fitted.score(texts) >= fitted.threshold) == labels) > 0.9
    replace(fitted, threshold=0.25).save(tmp_path / "mine")
    loaded = LinearScorer.load(tmp_path / "mine")
    assert (loaded.name, loaded.threshold) == ("mine", 0.25)
    assert loaded.score(texts).tolist() == fitted.score(texts).tolist()
    assert len({loaded.fingerprint, fitted.fingerprint, LinearScorer.builtin().fingerprint}) == 3


def test_human_translations_have_no_say_in_the_line():
    texts, labels, groups = examples(400, 0, 11)
    mislabelled = (np.arange(400) < 12) & (labels == 1)
    lines = [fit(texts, labels * ~mislabelled, groups, 0.003, mask).line for mask in (None, mislabelled)]
    assert lines[1] < lines[0]


def test_fit_refuses_too_little():
    with pytest.raises(ghirbal.GhirbalError, match="there are 4 and 4"):
        fit(*examples(8, 0, 2), 0.003)


def test_folds_never_split_a_publisher():
    groups, kinds = np.arange(200) % 13, np.arange(200) % 2
    fold = folds(groups, kinds)
    assert len(set(zip(groups, fold, strict=True))) == 13
    assert set(fold) == set(range(FOLDS))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (linear.DESCRIPTION, None, "linear.json"),
        (linear.DESCRIPTION, "[]", "not a usable scorer"),
        (linear.DESCRIPTION, '{"format": 99}', "format is 99"),
        (linear.DESCRIPTION, json.dumps({"format": linear.FORMAT}), "has no 'scale'"),
        (linear.DESCRIPTION, NUMBERS % "NaN", "out of range"),
        (linear.DESCRIPTION, NUMBERS % "1e308", "out of range"),
        pytest.param(linear.DESCRIPTION, NUMBERS % ("9" * 400), "too large", id="a long number"),
        pytest.param(linear.DESCRIPTION, "[" * 100_000, "recursion", id="deep"),
        (linear.WEIGHTS, "short", "weights, not 5"),
    ],
)
def test_a_broken_folder_is_refused(tmp_path, file, content, message):
    LinearScorer.builtin().save(tmp_path)
    (tmp_path / file).unlink()
    if content:
        (tmp_path / file).write_text(content)
    with pytest.raises(ghirbal.GhirbalError, match=message):
        LinearScorer.load(tmp_path)


@pytest.mark.posix
@pytest.mark.parametrize("file", [linear.DESCRIPTION, linear.WEIGHTS])
def test_a_file_without_end_is_refused_unread(tmp_path, file):
    LinearScorer.builtin().save(tmp_path)
    os.truncate(tmp_path / file, 1 << 40)
    with pytest.raises(ghirbal.GhirbalError, match=f"{file} is larger than 262,144 bytes"):
        LinearScorer.load(tmp_path)
    (tmp_path / file).unlink()
    os.mkfifo(tmp_path / file)
    with pytest.raises(ghirbal.GhirbalError, match=f"has no file {file}"):
        LinearScorer.load(tmp_path)


def test_loading_runs_nothing_from_the_folder(tmp_path):
    class Marks:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    LinearScorer.builtin().save(tmp_path)
    planted = pickle.dumps(Marks()).ljust(1 << 18, b"\0")
    (tmp_path / linear.WEIGHTS).write_bytes(planted)
    assert LinearScorer.load(tmp_path).weights.tobytes() == planted
    assert not (tmp_path / "ran").exists()


def test_a_model_of_format_1_draws_short_texts_in_as_far_as_it_did(tmp_path):
    LinearScorer.builtin().save(tmp_path)
    (tmp_path / linear.DESCRIPTION).write_text(NUMBERS % 1)
    old = LinearScorer.load(tmp_path)
    assert old.trust({"feature_tokens": np.array([80])}) == pytest.approx(0.5**0.5)
    old.save(tmp_path)
    assert LinearScorer.load(tmp_path).fingerprint == old.fingerprint
