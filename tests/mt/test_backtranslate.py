import json
import socket
import threading
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.labels import shaped
from support.translation import answer, cipher, document, faithful, read_rows, translation_server, write_rows

from ghirbal.cli.main import main
from ghirbal.errors import GhirbalError
from ghirbal.mt.backtranslate import RAW_PASSAGE, passages
from ghirbal.mt.journal import open_journal
from ghirbal.mt.servers import System

TEXTS = [document(False, seed, 160) for seed in range(12)]


@pytest.fixture
def run(tmp_path, capsys):
    def backtranslate(url, *options, texts=TEXTS, systems=("--system", "chat")):
        rows = [{"text": text, "url": f"https://www.site{n % 4}.example/{n}"} for n, text in enumerate(texts)]
        corpus = write_rows(tmp_path / "native.jsonl", rows)
        arguments = [corpus, "-o", str(tmp_path / "out"), "--server", url, *systems, "--json", "-", *options]
        code = main(["mt", "backtranslate", *arguments])
        out, err = capsys.readouterr()
        return code, json.loads(out) if out else None, err

    return backtranslate


@pytest.fixture
def pairs(tmp_path):
    return tmp_path / "out" / "pairs.jsonl"


def test_each_document_goes_to_english_and_back_through_one_system(run, pairs):
    with translation_server() as (url, requests), translation_server() as (other, others):
        code, report, _ = run(url, systems=("--system", "chat", "--system", f"org/Seed-X-PPO-7B@{other}"))
    rows = read_rows(pairs)
    assert (code, report["pairs"]) == (0, 12)
    assert sorted(row["native"] for row in rows) == sorted(TEXTS)
    assert all(row["translated"] == cipher(cipher(row["native"], "en"), "ar") for row in rows)
    assert {row["publisher"] for row in rows} == {f"site{n}.example" for n in range(4)}
    assert {(request["path"], request["model"]) for request in requests} == {("/v1/chat/completions", "chat")}
    assert {request["path"] for request in others} == {"/v1/completions"}
    for request in others:
        assert request["prompt"].endswith(f" <{request['target']}>")
        assert len(request["text"]) <= RAW_PASSAGE
        assert request["max_tokens"] > len(request["text"])


def test_requests_are_in_flight_together(run):
    together = threading.Barrier(4, timeout=30)

    def respond(request):
        together.wait()
        return faithful(request)

    with translation_server(respond) as (url, _):
        assert run(url, "--concurrency", "4", texts=TEXTS[:4])[1]["pairs"] == 4


@pytest.mark.parametrize(
    ("leg", "cause", "respond"),
    [
        ("en", "cut_off", lambda request: answer(request, "half a", "length")),
        ("ar", "cut_off", lambda request: answer(request, TEXTS[5], "repetition")),
        ("en", "empty", lambda request: answer(request, None)),
        ("ar", "empty", lambda request: answer(request, "<think>hmm</think>\n")),
        ("en", "wrong_language", lambda request: answer(request, request["text"])),
        ("ar", "wrong_language", lambda request: answer(request, "I cannot help with that.")),
        ("ar", "wrong_length", lambda request: answer(request, "ملخص قصير")),
        ("ar", "unchanged", lambda request: answer(request, TEXTS[0])),
        (
            "en",
            "too_long",
            lambda _: (400, {"error": {"message": "This model's maximum context length is 9"}}),
        ),
    ],
)
def test_a_bad_leg_is_discarded_counted_and_not_asked_for_again(run, pairs, leg, cause, respond):
    with translation_server(lambda asked: (respond if asked["target"] == leg else faithful)(asked)) as server:
        url, requests = server
        run(url, texts=TEXTS[:1])
        asked = len(requests)
        code, report, _ = run(url, texts=TEXTS[:1])
    assert {name: rows for name, rows in report["systems"][0]["discarded"].items() if rows} == {cause: 1}
    assert (code, read_rows(pairs), len(requests)) == (0, [], asked)


def test_rate_limits_and_server_errors_are_retried(run):
    statuses = iter([429, 503, 500])

    def respond(request):
        status = next(statuses, None)
        return (status, {"error": {"message": "busy"}}) if status else faithful(request)

    with translation_server(respond) as (url, requests):
        assert run(url, texts=TEXTS[:1])[1]["pairs"] == 1
    assert len(requests) == 5


def test_a_run_that_lost_its_server_resumes_without_repeating_work(run, pairs):
    served = count()
    with translation_server(lambda asked: faithful(asked) if next(served) < 6 else (500, b"dead")) as (
        url,
        _,
    ):
        code, _, err = run(url, "--concurrency", "1", "--retries", "0")
    assert code == 2
    assert "500" in err
    with pairs.open("ab") as file:
        file.write(b'{"pair": "cut short by a ki')
    with translation_server() as (url, requests):
        code, report, _ = run(url)
    assert (code, report["resumed"], report["pairs"], len(requests)) == (0, 3, 12, 18)
    assert sorted(row["native"] for row in read_rows(pairs)) == sorted(TEXTS)


@pytest.mark.parametrize("reply", [(400, {"error": {"message": "no chat template"}}), (200, b"<html>")])
def test_a_failed_document_is_neither_retried_nor_written_off(run, reply):
    with translation_server(lambda asked: reply if asked["text"] == TEXTS[0] else faithful(asked)) as server:
        code, report, _ = run(server[0], texts=TEXTS[:2])
    assert (code, report["pairs"], report["failed"], len(server[1])) == (2, 1, 1, 3)
    with translation_server() as (url, _):
        assert run(url, texts=TEXTS[:2])[1]["pairs"] == 2


def test_a_port_that_nothing_serves_is_named(run):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        code, _, err = run(url, "--retries", "0")
    assert code == 2
    assert url in err


def test_the_key_is_sent_and_never_shown_or_stored(run, pairs, monkeypatch):
    monkeypatch.setenv("GHIRBAL_API_KEY", "made-up-key")
    with translation_server(lambda asked: (401, {"error": f"bad {asked['authorization']}"})) as (
        url,
        requests,
    ):
        code, _, err = run(url, "--concurrency", "1")
    assert (code, [request["authorization"] for request in requests]) == (2, ["Bearer made-up-key"])
    assert "GHIRBAL_API_KEY" in err
    with translation_server() as (url, _):
        report = run(url)[1]
    stored = "".join(file.read_text(encoding="utf-8") for file in pairs.parent.iterdir())
    assert "made-up-key" not in err + stored + json.dumps(report)


@pytest.mark.parametrize("own", [None, "second-key"])
def test_the_key_of_one_host_is_not_sent_to_another(run, monkeypatch, own):
    monkeypatch.setenv("GHIRBAL_API_KEY", "first-key")
    monkeypatch.setenv("GHIRBAL_API_KEY_LOCALHOST", own or "")
    with translation_server() as (url, requests), translation_server() as (other, others):
        elsewhere = other.replace("127.0.0.1", "localhost")
        assert run(url, systems=("--system", "chat", "--system", f"other@{elsewhere}"))[0] == 0
    assert {request["authorization"] for request in requests} == {"Bearer first-key"}
    assert {request["authorization"] for request in others} == {own and f"Bearer {own}"}


def test_damaged_text_is_repaired_before_it_is_translated(run, pairs):
    with translation_server() as (url, _):
        run(url, texts=[shaped(TEXTS[0])])
    assert [row["native"] for row in read_rows(pairs)] == TEXTS[:1]


def test_a_misspelt_model_stops_at_once_and_does_not_bind_the_folder(run):
    with translation_server(lambda _: (404, {"error": {"message": "no such model"}})) as (url, requests):
        code, _, err = run(url, "--concurrency", "1", systems=("--system", "caht"))
    assert (code, len(requests)) == (2, 1)
    assert "no such model" in err
    with translation_server() as (url, _):
        assert run(url)[0] == 0


def test_other_settings_are_never_mixed_in(run, pairs):
    with translation_server() as (url, _):
        run(url)
        code, _, err = run(url, "--max-characters", "600")
        assert code == 2
        assert "--overwrite" in err
        assert run(url, "--max-characters", "600", "--overwrite")[1]["pairs"] == 12
    assert all(len(row["native"]) <= 600 and row["native"].endswith(".") for row in read_rows(pairs))


def test_unsuitable_documents_are_counted(run):
    with translation_server() as (url, _):
        report = run(url, texts=[TEXTS[0], TEXTS[0], "قصير", None, "English words. " * 50])[1]
    assert report["skipped"] == {"repeated text": 1, "too short": 1, "no text": 1, "not mostly Arabic": 1}


def test_a_folder_has_one_writer_and_foreign_pairs_are_left_alone(tmp_path):
    with open_journal(tmp_path / "a", {}, False), pytest.raises(GhirbalError, match="Another"):  # noqa: SIM117
        with open_journal(tmp_path / "a", {}, False):
            pass
    (tmp_path / "pairs.jsonl").write_text("mine")
    with pytest.raises(GhirbalError, match="not written by ghirbal"), open_journal(tmp_path, {}, True):
        pass
    assert (tmp_path / "pairs.jsonl").read_text() == "mine"


@pytest.mark.parametrize("spec", ["model", "model@http://", "m@http://user:secret@a.example", "m@http://a:b"])
def test_an_unusable_address_is_refused_without_echoing_it(spec):
    with pytest.raises(GhirbalError) as refusal:
        System.parse(spec, None)
    assert "secret" not in str(refusal.value)


@given(st.text("اب .\n"), st.integers(1, 20))
def test_passages_lose_nothing_and_keep_to_the_limit(text, limit):
    pieces = list(passages(text, limit))
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= limit


def test_an_answer_past_the_limit_is_a_failure(run, monkeypatch):
    monkeypatch.setattr("ghirbal.mt.servers.LARGEST_ANSWER", 1 << 20)
    with translation_server(lambda asked: answer(asked, "x" * (1 << 20))) as (url, _):
        code, report, err = run(url, texts=TEXTS[:1])
    assert (code, report["failed"], "over 1 MiB" in err) == (2, 1, True)


def test_the_report_cannot_replace_the_pairs_and_concurrency_has_a_limit(run, pairs):
    with translation_server() as (url, requests):
        assert "own files" in run(url, "--json", str(pairs))[2]
        assert "--concurrency" in run(url, "--concurrency", "3000000")[2]
    assert requests == []
