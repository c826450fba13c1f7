import json
import random
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from support import needs
from support.filtering import DEMO, NEWS, filler

import ghirbal
from ghirbal.filter import linear
from ghirbal.filter.linear import LinearScorer
from ghirbal.mt.linear import FOLDS, fit, folds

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


def examples(count, seed, publishers):
    """Random words, where the second kind has a few more of its own."""
    chance, words = random.Random(seed), filler(400)
    labels = np.arange(count) % 2
    texts = [" ".join(chance.choices(words[: 300 + 100 * label], k=60)) for label in labels]
    return pa.array(texts), labels, np.arange(count) % publishers


@pytest.mark.parametrize("publishers", [1, 2, 11])
def test_fit_learns_and_survives_saving(tmp_path, publishers):
    needs("sklearn")
    fitted = fit(*examples(200, 0, publishers))
    texts, labels, _ = examples(100, 1, 1)
    assert np.mean((fitted.score(texts) >= fitted.threshold) == labels) > 0.9
    replace(fitted, threshold=0.25).save(tmp_path / "mine")
    loaded = LinearScorer.load(tmp_path / "mine")
    assert (loaded.name, loaded.threshold) == ("mine", 0.25)
    assert loaded.score(texts).tolist() == fitted.score(texts).tolist()
    assert len({loaded.fingerprint, fitted.fingerprint, LinearScorer.builtin().fingerprint}) == 3


def test_fit_refuses_too_little():
    with pytest.raises(ghirbal.GhirbalError, match="there are 4 and 4"):
        fit(*examples(8, 0, 2))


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
