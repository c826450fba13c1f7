"""Retries, pace, the token and range reads."""

import pickle
from email.utils import formatdate

import pytest
from huggingface_hub import HfApi, HfFileSystem, constants
from hypothesis import given
from hypothesis import strategies as st
from support.hub import TOKEN, Answer, Dataset, Quota, error, parquet

from ghirbal.errors import GhirbalError
from ghirbal.formats import Reading
from ghirbal.hub import pace, viewer
from ghirbal.hub.client import Client
from ghirbal.hub.errors import Later, Refused
from ghirbal.hub.files import data_files
from ghirbal.hub.listing import by_language
from ghirbal.run.ranges import RemoteFile

ROWS = [{"text": "نص"}]


@pytest.fixture(autouse=True)
def dataset(hub):
    hub.datasets["o/n"] = Dataset({("default", "train"): ROWS}, {"data/a.parquet": parquet(ROWS)})


def test_the_loopback_hub_satisfies_the_hubs_own_library(hub):
    hub.datasets |= {f"o/{number}": Dataset() for number in range(120)}
    listed = [found.id for found in HfApi(hub.urls["hub"]).list_datasets(filter="language:ar")]
    assert sorted(listed) == sorted(one.name for one in by_language(Client(), ["ar", "arz"]))
    assert len(listed) == 121
    files = HfFileSystem(endpoint=hub.urls["hub"])
    [path] = files.glob("datasets/o/n/**/*.parquet")
    with (
        files.open(path) as theirs,
        data_files("hf://datasets/o/n", Reading())[1].sources[0].location.open() as ours,
    ):
        assert theirs.read(100) == ours.read(100) == parquet(ROWS)[:100]


@pytest.mark.parametrize(
    ("status", "code", "kind", "tries"),
    [
        (401, "ExternalUnauthenticatedError", Refused, 1),
        (403, "", Refused, 1),
        (404, "ResponseNotFound", Refused, 1),
        (500, "DatasetGenerationError", Refused, 1),
        (501, "DatasetWithScriptNotSupportedError", Refused, 1),
        (500, "PreviousStepStillProcessingError", Later, 1),
        (501, "JobManagerCrashedError", Later, 1),
        (500, "ResponseNotReady", Later, 4),
        (500, "UnexpectedApiError", Later, 4),
        (503, "", Later, 4),
        (429, "", Later, 9),
    ],
)
def test_the_error_code_decides_on_retries(hub, status, code, kind, tries):
    hub.faults["viewer"] += [error(status, code) for _ in range(20)]
    with pytest.raises(kind):
        viewer.splits(Client(), "o/n")
    assert len(hub.asked("viewer")) == tries


@pytest.mark.parametrize(("style", "refusals"), [("ratelimit", 0), ("retry-after", 1)])
def test_the_wait_that_the_server_names_is_kept(hub, style, refusals):
    hub.quotas["viewer"] = Quota(2, 1, style)
    client = Client()
    assert all(viewer.splits(client, "o/n") for _ in range(3))
    assert [request.status for request in hub.requests].count(429) == refusals


def test_retry_after_may_be_a_date(monkeypatch):
    monkeypatch.setattr(pace, "time", lambda: 1000)
    assert pace.asked_wait({"Retry-After": formatdate(1030, usegmt=True)}) == 30
    assert pace.asked_wait({"Retry-After": "soon"}) is None


def test_a_wait_past_the_limit_is_not_sat_out_and_not_cut_short(hub):
    hub.faults["api"].append(Answer(429, headers={"Retry-After": "86400"}))
    client = Client()
    for _ in range(2):
        with pytest.raises(Later, match="later"):
            by_language(client, ["ar"])
    assert len(hub.requests) == 1


@pytest.mark.parametrize("body", [b"<html>Sign in</html>", {"splits": 3}, []])
def test_an_answer_in_another_form_says_nothing_of_the_dataset(hub, body):
    hub.faults["viewer"].append(Answer(200, body))
    with pytest.raises(Later):
        viewer.splits(Client(), "o/n")


def test_the_token_goes_to_the_hub_and_its_viewer_only(hub):
    viewer.splits(Client(), "o/n")
    [source] = data_files("hf://datasets/o/n", Reading())[1].sources
    source.location.open().read(4)
    hub.faults["api"].append(Answer(200, [], {"Link": f'<{hub.urls["cdn"]}/next>; rel="next"'}))
    hub.faults["cdn"].append(Answer(200, []))
    by_language(Client(), ["ar"])
    assert len(hub.asked("cdn")) == 2
    sent = {(request.service, request.authorization) for request in hub.requests}
    assert sent == {("cdn", None), *((name, f"Bearer {TOKEN}") for name in ("api", "resolvers", "viewer"))}
    assert TOKEN.encode() not in pickle.dumps(source) + repr(source).encode()


def test_another_hub_has_no_viewer_until_one_is_named(monkeypatch):
    monkeypatch.delenv("GHIRBAL_VIEWER_URL")
    assert not Client().viewer


def test_offline_mode_is_obeyed(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(GhirbalError, match="HF_HUB_OFFLINE"):
        data_files("hf://datasets/o/n", Reading())
    assert not hub.requests


def test_a_server_that_ignores_ranges_is_not_taken_for_a_corrupt_file(hub):
    hub.ranges = False
    file = data_files("hf://datasets/o/n", Reading())[1].sources[0].location.open()
    file.seek(10)
    with pytest.raises(Later, match="range"):
        file.read(4)


DATA = bytes(range(251)) * 2000


@given(st.lists(st.tuples(st.none() | st.integers(0, len(DATA) + 9), st.integers(-1, 200_000))))
def test_a_remote_file_reads_as_a_local_one(moves):
    file = RemoteFile(lambda start, stop: DATA[start:stop], len(DATA))
    for place, size in moves:
        start = file.tell() if place is None else file.seek(place)
        assert file.read(size) == DATA[start : None if size < 0 else start + size]


def test_columns_read_in_turns_take_few_requests_and_no_byte_twice():
    fetched = []
    file = RemoteFile(lambda start, stop: fetched.append(stop - start) or bytes(stop - start), 64 << 20)
    for place in range(0, 32 << 20, 256 << 10):
        for column in (0, 32 << 20):
            file.seek(column + place)
            file.read(256 << 10)
    assert len(fetched) < 60
    assert sum(fetched) == 64 << 20
