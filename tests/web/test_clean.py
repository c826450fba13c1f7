"""`clean --preset web`, from files to files."""

import json

import pytest
from support import pages
from support.files import PLAIN, read, snapshot, write
from support.filtering import DEMO, NEWS
from support.pages import LISTING, TITLE, article, crawl, page

import ghirbal
from ghirbal.cli.main import main
from ghirbal.errors import GhirbalError
from ghirbal.report import terminal
from ghirbal.run import stages

# Prose that nothing but its site's other pages shows to be furniture.
SIGNATURE = "تأسست الصحيفة في مدينة الساحل قبل ثلاثين عاما، وهي تصدر كل صباح وتوزع في المدن والقرى المجاورة."


def clean(folder, rows, name="in.parquet", out="out", settings=None, **options):
    options = {"preset": "web", "jobs": 1} | options
    source = write(folder / name, rows)
    return ghirbal.clean(source, folder / out, settings=PLAIN | (settings or {}), **options)


def texts(folder, part="kept"):
    return [row["text"] for row in read(folder / "out" / part)]


def signed(count, address):
    return [{"url": address.format(n), "text": page([*article(n), SIGNATURE])} for n in range(count)]


@pytest.mark.parametrize("name", ["in.parquet", "in.jsonl"])
def test_lines_go_and_changes_lists_them(tmp_path, name):
    rows = [*crawl(5), {"url": "https://news.example.com/tag/local", "text": LISTING}]
    report = clean(tmp_path, rows, name)
    assert texts(tmp_path) == ["\n".join([TITLE, *article(n)]) for n in range(5)]
    assert read(tmp_path / "out/dropped") == [rows[5] | {"ghirbal_decision": "boilerplate"}]
    assert (report.repaired, report.pages["stripped_rows"], report.pages["removed_lines"]) == (0, 5, 5 * 21)
    for change, kept in zip(read(tmp_path / "out/changes"), texts(tmp_path), strict=True):
        assert (change["rules"], change["original"]) == (["boilerplate"], rows[change["row"]]["text"])
        lines = kept.split("\n")
        for passage in change["removed"]:
            lines[passage["line"] : passage["line"]] = passage["text"].split("\n")
        assert "\n".join(lines) == change["original"]


@pytest.mark.parametrize(
    ("address", "goes"),
    [("https://p{}.example.com/a", True), ("https://p{}.blogspot.com/a", False), ("", False)],
)
def test_what_one_site_repeats_goes(tmp_path, address, goes):
    clean(tmp_path, signed(12, address))
    assert [SIGNATURE not in text for text in texts(tmp_path)] == [goes] * 12


def test_a_formula_that_a_site_repeats_stays(tmp_path):
    bodies = [[pages.HADITH[0], *article(n), pages.HADITH[-1]] for n in range(12)]
    clean(tmp_path, [{"url": "https://example.com/a", "text": page(body)} for body in bodies])
    assert texts(tmp_path) == ["\n".join([TITLE, *body]) for body in bodies]


def test_copies_of_a_page_keep_its_article_and_are_duplicates_once_stripped(tmp_path):
    copies = [
        {"url": f"https://example.com/1?ref={n}", "text": page(article(0)) + f"\nعدد المشاهدات {n}" * n}
        for n in range(30)
    ]
    report = clean(tmp_path, [*copies, *crawl(3)[1:]])
    assert texts(tmp_path) == ["\n".join([TITLE, *article(n)]) for n in range(3)]
    assert report.decisions["duplicate"] == 29
    assert {line["similarity"] for line in read(tmp_path / "out/duplicates")} == {1}


def test_a_site_is_known_across_files_partitions_and_workers(tmp_path, monkeypatch):
    for number, row in enumerate(signed(8, "https://example.com/{}") + crawl(3, "example.org")):
        write(tmp_path / f"in/{number:02}.jsonl", [row])
    run = {"preset": "web", "settings": PLAIN | {"dedup": False}}
    report = ghirbal.clean(tmp_path / "in", tmp_path / "out", jobs=1, **run)
    assert SIGNATURE not in "".join(texts(tmp_path))
    assert [(site["site"], site["rows"]) for site in report.pages["sites"]] == [
        ("example.com", 8),
        ("example.org", 3),
    ]
    assert sum(site["kept_bytes"] for site in report.pages["sites"]) == len("".join(texts(tmp_path)).encode())
    monkeypatch.setattr(stages, "PARTITION_BYTES", 500)
    ghirbal.clean(tmp_path / "in", tmp_path / "again", jobs=2, **run)
    assert snapshot(tmp_path / "again/kept") == snapshot(tmp_path / "out/kept")
    assert (tmp_path / "again/report.json").read_bytes() == (tmp_path / "out/report.json").read_bytes()


def test_the_address_column_is_found_named_or_said_to_be_missing(tmp_path, capsys):
    rows = signed(12, "https://example.com/{}")
    nested = clean(
        tmp_path, [{"text": r["text"], "metadata": {"url": r["url"]}} for r in rows], "a.jsonl", "a"
    )
    assert nested.pages["rows_without_site"] == 0
    renamed = [{"text": row["text"], "link": row["url"]} for row in rows]
    assert "--url-column" in terminal.render(clean(tmp_path, renamed, out="b"))
    command = ["clean", str(tmp_path / "in.parquet"), "--preset", "web", "--set", "builtin_scorer=false"]
    assert main([*command, "-o", str(tmp_path / "out"), "--url-column", "link"]) == 0
    assert "--url-column" not in capsys.readouterr().out
    assert SIGNATURE not in "".join(texts(tmp_path))
    with pytest.raises(GhirbalError, match=r"no column 'href'\. Name one with --url-column"):
        clean(tmp_path, renamed, out="c", url_column="href")


def test_masked_values_are_in_no_report(tmp_path):
    contact = " للتواصل: 0501234567 أو sami.w@example.org"
    bodies = [
        [NEWS[:100] + contact + " \ufefb " + NEWS[100:]],  # Beside a repair.
        [contact + " " + NEWS[:330] + contact + NEWS[330:]],  # Where an excerpt ends.
        [contact + " " + DEMO["persian"]],
        [contact + " " + DEMO["question-marks"]],
        [contact.replace("ا", "\ufffd") + " " + NEWS.replace("ا", "\ufffd", 3), *article(3)],
        [*article(1), contact, *article(2)],
        [*article(1), contact, *article(2)],
    ]
    rows = [{"text": page(body) + "\n" + contact} for body in bodies] + [
        {"text": contact + "\n" + LISTING},
        {"text": contact},
    ]
    report = clean(tmp_path, rows, "in.jsonl")
    written = {name: data.decode() for name, data in snapshot(tmp_path / "out").items()} | {
        "": terminal.render(report)
    }
    holding = {name.split("/")[0] for name, text in written.items() if "12345" in text or "sami" in text}
    assert holding == {"changes", "dropped"}
    assert report.pages["masked"] == {
        name: "".join(texts(tmp_path)).count(name) for name in ("[EMAIL]", "[PHONE]")
    }
    assert report.evidence and report.duplicates["pairs"] and len(report.examples) > 2


def test_the_turns_of_a_chat_are_masked_and_lose_no_lines(tmp_path):
    turns = [{"content": page([NEWS])}, {"content": "راسلني على sami@example.org"}]
    clean(tmp_path, [{"messages": turns}], "in.jsonl", column="messages[].content")
    assert read(tmp_path / "out/kept") == [{"messages": [turns[0], {"content": "راسلني على [EMAIL]"}]}]
    assert [change["rules"] for change in read(tmp_path / "out/changes")] == [["mask"]]


def test_another_crawl_is_compared_without_its_furniture(tmp_path):
    report = clean(tmp_path, crawl(3), against=write(tmp_path / "other.jsonl", crawl(1, "example.org")))
    assert (report.kept, report.decisions["duplicate"]) == (2, 1)


def test_default_says_once_what_web_would_do(tmp_path):
    assert terminal.render(clean(tmp_path, crawl(20), preset="default")).count("--preset web") == 1
    assert texts(tmp_path) == [row["text"] for row in crawl(20)]
    extracted = [{"text": "\n".join(article(n))} for n in range(20)]
    assert "--preset web" not in terminal.render(clean(tmp_path, extracted, "b.jsonl", "b", preset="default"))
    assert "--preset web" not in terminal.render(clean(tmp_path, crawl(20), "c.jsonl", "c"))


@pytest.mark.parametrize("preset", ["default", "web"])
def test_mostly_markup_stops_at_the_start(tmp_path, preset):
    source = {"text": f"<html><body><p>{NEWS}</p></body></html>"}
    with pytest.raises(GhirbalError, match=r"6 of 9 rows .* trafilatura"):
        clean(tmp_path, [source] * 6 + [{"text": NEWS}] * 3, preset=preset)
    assert not (tmp_path / "out/kept").exists()
    assert clean(tmp_path, [source] * 9, "a.jsonl", "a", {"markup_share": "off"}, preset=preset).kept
    assert clean(tmp_path, [source, *crawl(9)], "b.jsonl", "b", preset=preset).decisions["boilerplate"] == 1


def test_the_page_strikes_out_removed_lines_as_text(tmp_path):
    clean(tmp_path, [row | {"text": row["text"] + "\n<script>x()</script> ©"} for row in crawl(6)])
    shown = (tmp_path / "out/report.html").read_text("utf-8")
    assert '<del><bdi class="arabic" dir="rtl" lang="ar">&lt;script&gt;x()' in shown
    assert "<td>example.com</td>" in shown
    assert json.loads((tmp_path / "out/report.json").read_bytes())["pages"]["examples"]


def test_a_sample_and_tags(tmp_path):
    source = write(
        tmp_path / "in.parquet", [*signed(12, "https://example.com/{}"), {"url": None, "text": None}]
    )
    preview = ghirbal.clean(source, preset="web", settings=PLAIN, sample=100)
    whole = ghirbal.clean(source, tmp_path / "out", preset="web", settings=PLAIN, tag=True, jobs=1)
    assert preview.pages["removed_lines"] == whole.pages["removed_lines"] == 12 * 22
    assert texts(tmp_path) == [*("\n".join([TITLE, *article(n)]) for n in range(12)), None]


@pytest.mark.parametrize("columns", [["url", "text"], ["text"]])
@pytest.mark.parametrize("name", ["test.jsonl", "test.parquet"])
def test_against_trims_its_pages_as_the_input_is_trimmed(tmp_path, columns, name):
    short = [[" ".join(" ".join(article(n)).split()[:45]) + ".", SIGNATURE] for n in range(8)]
    rows = [{"url": f"https://a.example.com/{n}", "text": page(body)} for n, body in enumerate(short)]
    assert clean(tmp_path, rows, out="alone").kept == 8
    reference = write(tmp_path / name, [{key: row[key] for key in columns} for row in rows[:2]])
    assert clean(tmp_path, rows, against=reference).kept == 6


@pytest.mark.parametrize("name", ["test.jsonl", "test.parquet"])
@pytest.mark.parametrize("job", [ghirbal.clean, ghirbal.dedup])
def test_a_reference_with_no_text_is_refused(tmp_path, name, job):
    source, empty = write(tmp_path / "in.jsonl", crawl(2)), [{"id": 1, "text": None}] * 3000
    with pytest.raises(GhirbalError, match="only null or empty texts"):
        job(source, tmp_path / "out", against=write(tmp_path / name, empty))
    late = write(tmp_path / name, [*empty, {"id": 1, "text": crawl(1)[0]["text"]}])
    assert job(source, tmp_path / "out", against=late).decisions["duplicate"] == 1


def test_addresses_that_first_appear_deep_in_json_lines_are_read(tmp_path):
    rows = [*[{"text": "قصير"}] * 20_000, *[{"text": NEWS}] * 300, *signed(12, "https://example.com/{}")]
    report = clean(tmp_path, rows, "in.jsonl", tag=True)
    assert report.pages["rows_without_site"] == len(rows) - 12
    assert not any(SIGNATURE in text for text in texts(tmp_path))


def test_a_row_with_an_address_and_its_text_under_another_key_is_set_aside(tmp_path):
    report = clean(tmp_path, [*crawl(5), {"url": "https://example.com/a", "body": NEWS}], "in.jsonl")
    assert (report.kept, report.unreadable) == (5, 1)


def test_under_tag_a_listing_keeps_its_lines_and_dedup_does_not_relabel_it(tmp_path):
    listing = {"url": "https://news.example.com/tag/local", "text": f"{LISTING}\neditor@example.com"}
    clean(tmp_path, [*crawl(5), listing], tag=True)
    assert texts(tmp_path)[5] == f"{LISTING}\n[EMAIL]"
    assert read(tmp_path / "out/changes")[5]["rules"] == ["mask"]
    with pytest.raises(GhirbalError, match="clean --tag"):
        ghirbal.dedup(tmp_path / "out", tmp_path / "again", tag=True)


def test_a_number_is_masked_though_its_label_is_removed(tmp_path):
    first, *rest = article(0)
    text = "\n".join(
        [TITLE, *pages.HEAD, "هاتف:", f"5512 3456 {first} o'neil@example.com", *rest, *pages.FOOT]
    )
    clean(tmp_path, [{"text": text}])
    assert f"[PHONE] {first} [EMAIL]" in texts(tmp_path)[0]


def test_an_arabic_address_beside_damage_is_in_no_report(tmp_path):
    text = page([f"{NEWS[:100]} زمردة@مثال.السعودية \ufefb {NEWS[100:]}"])
    clean(tmp_path, [{"text": text}], "in.jsonl")
    written = snapshot(tmp_path / "out")
    assert {name.split("/")[0] for name, data in written.items() if "زمردة".encode() in data} == {"changes"}


def test_a_title_stays_though_every_page_lists_it_among_recent_posts(tmp_path):
    titles = [" ".join(article(50 + n)[0].split()[:10]).strip(".،") for n in range(8)]
    rows = [
        {"url": f"https://example.com/story/{n}", "text": "\n".join([page(article(n), title), *titles])}
        for n, title in enumerate(titles)
    ]
    clean(tmp_path, rows)
    assert [text.split("\n")[0] for text in texts(tmp_path)] == titles
