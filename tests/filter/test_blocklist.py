import json

import pyarrow as pa
import pytest
from support.files import cli, read, write
from support.filtering import DEMO, NEWS

import ghirbal
from ghirbal import GhirbalError
from ghirbal.filter import blocklist

ENTRIES = """# ours
سجائر إلكترونية

Bad.example
0.0.0.0 ads.other.example  # a hosts file
https://موقع.مصر/
*.wild.example
192.0.2.7
د.فلان
"""
ADDRESSES = {
    "https://bad.example/a": True,
    "http://user@WWW.Bad.Example.:8080/": True,
    "https://x.ads.other.example": True,
    "https://xn--4gbrim.xn--wgbh1c/a": True,
    "a.wild.example/page": True,
    "http://192.0.2.7/": True,
    "https://notbad.example": False,
    "https://other.example": False,
    "https://bad.example.org/bad.example": False,
    "": False,
    None: False,
}


@pytest.fixture
def listed(tmp_path):
    (tmp_path / "list.txt").write_text(ENTRIES, "utf-8")
    return tmp_path / "list.txt"


def test_a_domain_is_blocked_with_its_subdomains(listed):
    table = pa.table({"text": [NEWS] * len(ADDRESSES), "link": list(ADDRESSES)})
    assert (~ghirbal.sift(table, blocklist=listed, url_column="link").keep).tolist() == [*ADDRESSES.values()]
    verdicts = [ghirbal.judge(NEWS, blocklist=listed, row={"url": url}) for url in ADDRESSES]
    assert [one.decision == "blocked" for one in verdicts] == [*ADDRESSES.values()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_words_are_blocked_in_the_repaired_text(listed, encoding):
    listed.write_text(ENTRIES, encoding, newline="\r\n")
    texts = [
        NEWS,
        DEMO["blocked-phrase"],
        DEMO["blocked-phrase"].encode().decode("latin-1"),
        f"{NEWS} د. فلان",
    ]
    assert ghirbal.sift({"text": texts}, blocklist=listed).decisions.to_pylist() == ["kept", *["blocked"] * 3]
    assert ghirbal.sift({"text": texts}, blocklist=listed, settings={"blocked_words": 2}).keep.all()


@pytest.mark.parametrize("preset", ["default", "web"])
def test_clean_names_the_line_that_blocked_a_row_and_notices_a_changed_list(tmp_path, listed, preset):
    rows = [{"text": NEWS, "url": "//bad.example/1"}, {"text": DEMO["blocked-phrase"], "url": None}]
    write(tmp_path / "in/a.jsonl", rows)
    write(tmp_path / "in/b.parquet", [{"text": NEWS, "url": "https://good.example/story-1"}])
    command = ["clean", tmp_path / "in", "-o", tmp_path / "out", "--preset", preset, "--blocklist", listed]
    assert "With no address, 1 row could not be checked" in cli(*command).stdout
    assert [row["ghirbal_decision"] for row in read(tmp_path / "out/dropped")] == ["blocked"] * 2
    shown = json.loads((tmp_path / "out/report.json").read_bytes())["examples"]["blocked"]["random"]
    assert {(clue["text"], clue["gloss"]) for one in shown for clue in one["clues"]} == {
        ("bad.example", "line 4 of the blocklist"),
        ("للسجائر الالكترونيه", "line 2 of the blocklist"),
    }
    listed.write_text("another.example\n")
    assert "--overwrite" in cli(*command).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read the blocklist"),
        (b"# nothing\n\n", "is empty"),
        ("كلمة".encode("cp1256"), "not UTF-8"),
        (b"word\n***\n", "line 2: there is no word"),
        (b"a.example/path\n", "line 1: only whole domains"),
        (b"a.example\n", "lists only domains.*--url-column"),
        (b"word\n" * 30, "may have up to"),
    ],
)
def test_a_list_that_would_not_do_what_it_says_is_refused(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(blocklist, "MAX_BYTES", 100)
    if content is not None:
        (tmp_path / "list.txt").write_bytes(content)
    with pytest.raises(GhirbalError, match=message):
        ghirbal.clean(
            write(tmp_path / "a.jsonl", [{"text": NEWS}]), tmp_path / "out", blocklist=tmp_path / "list.txt"
        )
    assert not (tmp_path / "out").exists()


def test_the_card_takes_no_blocklist(listed):
    with pytest.raises(GhirbalError, match="no blocklist"):
        ghirbal.judge(NEWS, 0, "aramix", blocklist=listed)
