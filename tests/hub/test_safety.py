"""Nothing that a dataset or a server says can move our output or our token, or keep a run from ending."""

import json

import pytest
from support.files import snapshot
from support.hub import TEXT, TOKEN, Answer, Dataset, jsonl, serving
from support.labels import GOOD, shaped

import ghirbal
from ghirbal.cli.main import main
from ghirbal.hub import client
from ghirbal.hub.layout import splits_of
from ghirbal.jobs.survey import survey

ROWS = [{"text": shaped(GOOD)}]
INFO = {"id": "o/n", "sha": "1" * 40}


def listing(*paths, **headers):
    files = [{"type": "file", "path": path, "size": len(jsonl(ROWS))} for path in paths]
    return Answer(200, files, headers)


@pytest.mark.parametrize(
    "path",
    ["../../x.jsonl", "a/../../../x.jsonl", "{root}/x.jsonl", "a\\..\\..\\x.jsonl", "C:x.jsonl", "a\0.jsonl"],
)
def test_a_listed_path_cannot_lead_out_of_the_output_folder(hub, tmp_path, capsys, path):
    path = path.format(root=tmp_path)
    card = {"configs": [{"config_name": "a", "data_files": path}]}
    hub.faults["api"] += [Answer(200, INFO | {"cardData": card}), listing(path)]
    assert main(["repair", "hf://datasets/o/n", "-o", str(tmp_path / "out")]) == 2
    assert "no path inside a repository" in capsys.readouterr().err
    assert (snapshot(tmp_path), hub.asked("resolvers")) == ({}, [])


def test_a_card_can_name_only_the_repositorys_own_files(hub, tmp_path):
    (tmp_path / "secret.jsonl").write_bytes(jsonl(ROWS * 5))
    with serving() as other:
        patterns = ["a.jsonl", "../*", str(tmp_path / "secret.jsonl"), f"{other.urls['hub']}/x.jsonl"]
        config = {"config_name": "../../up", "data_files": [{"split": "../..", "path": patterns}]}
        hub.datasets["o/n"] = Dataset(files={"a.jsonl": jsonl(ROWS)}, card={"configs": [config]})
        assert ghirbal.repair_files("hf://datasets/o/n", tmp_path / "a/b/out", jobs=1).rows == 1
    assert other.requests == []
    assert {name for name in snapshot(tmp_path) if not name.startswith("a/b/out/")} == {"secret.jsonl"}


@pytest.mark.parametrize(
    "address", ["o/n/../../x", "o/..", "o/n@../..", "o/n@%2F%2Fx", "o/n//etc/*", "o:1@x/n"]
)
def test_an_address_stays_on_the_hub_and_in_its_repository(hub, tmp_path, capsys, address):
    hub.datasets["o/n"] = Dataset(files={"a.jsonl": jsonl(ROWS)})
    assert main(["repair", f"hf://datasets/{address}", "-o", str(tmp_path / "out")]) == 2
    assert (snapshot(tmp_path), "Traceback" in capsys.readouterr().err) == ({}, False)


@pytest.mark.parametrize("service", ["api", "resolvers", "viewer"])
def test_a_redirect_to_another_host_goes_without_the_token(hub, service):
    hub.datasets["o/n"] = Dataset(files={"a.jsonl": jsonl(ROWS)})
    with serving() as other:
        hub.faults[service].append(Answer(307, headers={"Location": f"{other.urls['hub']}/api/x"}))
        main(["audit", "hf://datasets/o/n", "--sample", "5"])
    assert [request.authorization for request in other.requests] == [None]
    assert hub.requests[0].authorization == f"Bearer {TOKEN}"


@pytest.mark.parametrize("following", ["?again", "http://[", "http://127.0.0.1:x/"])
def test_a_list_that_loops_or_leads_nowhere_ends(hub, following):
    pages = [listing("a.jsonl", Link=f'<{following}>; rel="next"') for _ in range(50)]
    hub.faults["api"] += [Answer(200, INFO), *pages]
    with pytest.raises(ghirbal.GhirbalError, match="server"):
        ghirbal.audit("hf://datasets/o/n")
    assert len(hub.requests) <= 3


def test_an_answer_past_the_limit_is_not_held(hub, monkeypatch):
    monkeypatch.setattr(client, "LARGEST_ANSWER", 1 << 20)
    hub.faults["api"].append(Answer(200, INFO | {"padding": "x" * (2 << 20)}))
    with pytest.raises(ghirbal.GhirbalError, match="over 1 MiB"):
        ghirbal.audit("hf://datasets/o/n")


def test_no_glob_or_number_of_configs_stalls_the_layout():
    sizes = {f"data/{n}/{'a' * 200}.jsonl": 1 for n in range(20_000)}
    configs = [{"config_name": n, "data_files": f"data/{n}/*"} for n in range(20_000)]
    odd = ["data/1/" + "*a" * 30 + "b", "data/2/" + "**/" * 30 + "b", "[z-a]", "["]
    found = splits_of(sizes, {"configs": [*configs, {"config_name": "odd", "data_files": odd}]})
    assert [len(files) for files in found.values()] == [1] * 20_000 + [0]


def spoilt(value):
    """`value` with each of its parts in turn replaced by something of another kind."""
    yield from (None, -1, 1e400, "\ud800", [[]], {"": {}})
    for key, part in value.items() if isinstance(value, dict) else ():
        yield from (value | {key: other} for other in spoilt(part))
    if isinstance(value, list):
        yield from ([other] for other in spoilt(value[0]))


CARD = {"configs": [{"config_name": "a", "data_dir": "", "data_files": [{"split": "train", "path": "*"}]}]}
PAGE = {"features": [{"name": "text", "type": TEXT}], "rows": [{"row": ROWS[0]}], "num_rows_total": 1}


@pytest.mark.parametrize(
    ("service", "route", "answer"),
    [
        ("api", "/api/datasets", [INFO | {"downloads": 3}]),
        ("api", "/api/datasets/o/n", INFO | {"downloads": 3, "cardData": CARD}),
        (
            "api",
            "/tree/" + INFO["sha"],
            [{"type": "file", "path": "a.jsonl", "size": len(jsonl(ROWS)), "oid": "1"}],
        ),
        ("viewer", "/splits", {"splits": [{"config": "a", "split": "b"}], "failed": [{"config": "c"}]}),
        ("viewer", "/rows", PAGE),
    ],
)
def test_no_answer_ends_a_survey_in_a_traceback(hub, tmp_path, capsys, service, route, answer):
    viewed = {("a", "b"): ROWS} if service == "viewer" else {}
    hub.datasets["o/n"] = Dataset(viewed, {"a.jsonl": jsonl(ROWS)})
    for body in spoilt(answer):

        def reply(asked, path, query, body=body):
            if asked == service and path.endswith(route):
                raise Answer(200, json.dumps(body).encode())

        hub.before_request = reply
        main(["survey", "--language", "ar", "--rate", "10000", "-o", str(tmp_path / "out"), "--overwrite"])
        said = capsys.readouterr().err
        assert not any(word in said for word in ("Traceback", "codec")), f"{body!a}\n{said}"


def test_a_second_survey_leaves_a_running_ones_journal_alone(hub, tmp_path):
    hub.datasets = {f"o/{n}": Dataset({("a", "b"): ROWS}) for n in range(2)}
    refusals = []

    def intrude(service, path, query):
        if path == "/splits":
            with pytest.raises(ghirbal.GhirbalError, match="already running") as refusal:
                survey(output=tmp_path, overwrite=True)
            refusals.append(refusal)

    hub.before_request = intrude
    survey(languages="ar", output=tmp_path)
    assert (len(refusals), survey(languages="ar", output=tmp_path).resumed) == (2, 2)
