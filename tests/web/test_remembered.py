"""The pass that writes takes over what a stage's pass found, and comes to the same result."""

import numpy as np
import pytest
from support.files import PLAIN, SHAPED, read, write
from support.pages import LISTING, article, crawl, page

import ghirbal
from ghirbal.web import boilerplate, mask

ROWS = [
    *crawl(6),
    {"url": "https://news.example.com/shaped", "text": page([SHAPED, *article(7)])},
    {"url": "https://news.example.com/mail", "text": page([*article(8), "للمراسلة editor@example.com"])},
    {"url": "https://news.example.com/blank", "text": "\n\n" + page(article(9)).replace("\n", '"\t\n\n')},
    {"url": "https://news.example.com/tag/local", "text": LISTING},
    {"url": None, "text": None},
]
ONE_PASS = {"dedup": False, "site_evidence": False}


def clean(folder, out, settings, **options):
    source = write(folder / "in.jsonl", ROWS)
    return ghirbal.clean(source, folder / out, preset="web", settings=PLAIN | settings, jobs=1, **options)


@pytest.mark.parametrize("off", [{}, {"repair": False}, {"mask": False}, {"remove_boilerplate": False}])
def test_two_passes_write_what_one_does(tmp_path, off):
    once, twice = clean(tmp_path, "once", off | ONE_PASS), clean(tmp_path, "twice", off | {"dedup": False})
    assert once.kept >= 8
    for part in ("kept", "dropped", "changes"):
        assert read(tmp_path / "twice" / part) == read(tmp_path / "once" / part)
    assert (twice.signals, twice.evidence, twice.pages) == (once.signals, once.evidence, once.pages)


def test_lines_and_contacts_are_searched_for_once(tmp_path, monkeypatch):
    def counted(module, name):
        def search(texts, *more):
            is_limited = more and isinstance(more[0], np.ndarray)  # To the rows known to have contacts.
            rows.extend([texts.starts] * (not is_limited))
            return real(texts, *more)

        real, rows = getattr(module, name), []
        monkeypatch.setattr(module, name, search)
        return rows

    searches = counted(boilerplate, "find"), counted(mask, "suspects")
    clean(tmp_path, "once", ONE_PASS)
    once = [len(np.concatenate(rows)) for rows in searches]
    clean(tmp_path, "twice", {})
    assert [len(np.concatenate(rows)) for rows in searches] == [2 * rows for rows in once]


@pytest.mark.parametrize(("room", "times"), [(10, 1), (0, 2)])
def test_a_repair_is_made_again_only_if_there_is_no_room_to_carry_it(tmp_path, monkeypatch, room, times):
    once, mended, mend = clean(tmp_path, "once", ONE_PASS), [], ghirbal.damage.mend
    monkeypatch.setattr("ghirbal.jobs.remembered._ROOM", room)
    monkeypatch.setattr("ghirbal.damage.mend", lambda text, hint: mended.append(text) or mend(text, hint))
    twice = clean(tmp_path, "twice", {"dedup": False}, tag=True)
    assert mended.count(ROWS[6]["text"]) == 1 + times  # With the first look at the input.
    assert (twice.signals, twice.evidence) == (once.signals, once.evidence)
    assert read(tmp_path / "twice/changes") == read(tmp_path / "once/changes")
