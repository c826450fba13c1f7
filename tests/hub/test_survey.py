"""`ghirbal survey`."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from support.hub import TOKEN, Dataset, Quota, error
from support.labels import GOOD, shaped
from support.study import ROWS, populate

from ghirbal.cli.main import main
from ghirbal.errors import GhirbalError
from ghirbal.jobs.survey import survey
from ghirbal.report import survey_page

TRAIN = ("default", "train")


def run(*arguments, **options):
    return survey(*arguments, **{"sample": 20, "rate": 10_000} | options)


def test_a_killed_survey_under_rate_limits_goes_on_and_reads_all_that_can_be(hub, tmp_path):
    expected = populate(hub, 24)
    hub.quotas = {"api": Quota(25, 1), "viewer": Quota(60, 1, "retry-after")}
    command = [sys.executable, "-m", "ghirbal", "survey", "--sample", "20", "--rate", "1000", "--json", "-"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as first:
        next(line for line in first.stderr if line.startswith(b"[12/"))
        first.kill()
    hub.requests.clear()
    done = subprocess.run(command, capture_output=True, text=True)
    report = json.loads(done.stdout)
    assert {one["name"]: one["cause"] for one in report["datasets"]} == expected
    assert (done.returncode, report["coverage"]["not_reached"]) == (0, 0)
    assert "study/000" not in {request.query.get("dataset") for request in hub.requests}
    assert TOKEN not in done.stdout + done.stderr


def test_the_three_columns_never_mix(hub):
    hub.datasets = {
        "o/shaped": Dataset({TRAIN: [{"text": shaped(GOOD)}] * 500}, downloads=90, languages=("arz", "ar")),
        "o/images": Dataset({TRAIN: [{"image": {"src": "x"}}]}, features={"image": {"_type": "Image"}}),
        "o/corrupt": Dataset(files={"a.parquet": b"PAR1 cut off"}, languages=("ary",)),
        "o/new": Dataset(files={"a.parquet": b"x"}, viewer_error=(500, "ResponseNotReady")),
        "o/french": Dataset(languages=("fr",)),
    }
    report = run()
    fields = report.as_dict()
    assert fields["coverage"] == {"read": 2, "unreadable": 1, "not_reached": 1}
    assert fields["causes"] == {"unreadable": {"corrupt files": 1}, "not_reached": {"viewer not ready": 1}}
    assert (fields["rows"], fields["fields"], report.exit_code) == (21, 20, 2)
    assert report.verdict.endswith("Damage in 1 of the 1 that hold text.")
    worst = report.datasets[0]
    assert (worst.downloads, worst.revision, worst.rules) == (90, "1" * 40, {"shaped": 20})
    assert (1 - worst.rarest_defect) ** 20 == pytest.approx(0.05)
    assert worst.evidence["shaped"][0]["examples"][0]["after"] == GOOD

    hub.datasets["o/new"] = Dataset({TRAIN: ROWS})
    again = run()
    assert (again.resumed, len(again.having("read")), again.exit_code) == (3, 3, 0)
    assert run().resumed == 0


@pytest.mark.parametrize("status", [429, 504])
def test_a_hub_that_will_not_answer_makes_nothing_unreadable(hub, status):
    hub.datasets = {f"o/{n}": Dataset({TRAIN: ROWS}) for n in range(6)}
    for service in ("api", "viewer"):
        hub.faults[service] += [error(status, "") for _ in range(200)]
    report = run(list(hub.datasets))
    assert (len(report.having("not_reached")), report.exit_code) == (6, 2)
    assert "nothing is known" in report.verdict


def test_a_dataset_that_becomes_ready_is_read_in_the_second_pass(hub):
    hub.datasets["o/n"] = Dataset({TRAIN: ROWS}, {"a.zip": b"x"})
    hub.faults["viewer"].append(error(500, "PreviousStepStillProcessingError"))
    assert run().datasets[0].status == "read"


def test_an_output_folder_keeps_the_survey_and_notices_change(hub, tmp_path):
    hub.datasets = {f"o/{n}": Dataset({TRAIN: ROWS}) for n in range(3)}
    first = run(output=tmp_path / "out")
    with (tmp_path / "out/.ghirbal/survey.jsonl").open("a") as journal:
        journal.write('{"asked": "cut sh')
    again = run(output=tmp_path / "out")
    assert (again, again.resumed) == (first, 3)
    assert json.loads((tmp_path / "out/report.json").read_text("utf-8")) == first.as_dict()
    hub.datasets["o/1"].sha = "2" * 40
    assert run(output=tmp_path / "out").resumed == 2
    with pytest.raises(GhirbalError, match="another sample"):
        run(output=tmp_path / "out", sample=5)
    assert run(output=tmp_path / "out", sample=5, overwrite=True).total("rows") == 15
    (tmp_path / "report.json").write_text("mine")
    with pytest.raises(GhirbalError, match="would be replaced"):
        run(output=tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_names_from_a_file(hub, tmp_path, capsys, encoding):
    hub.datasets["o/n"] = Dataset({TRAIN: [{"text": f"\x1b[2J{shaped(GOOD)}"}]}, languages=(), downloads=1234)
    (tmp_path / "names").write_text("o/n\r\n\r\n# a note\r\nhf://datasets/o/n/\r\no/gone", encoding)
    assert main(["survey", "--from", str(tmp_path / "names")]) == 0
    out = capsys.readouterr().out
    assert "Read 1 of 2 datasets" in out
    assert all(said in out for said in ("1,234 downloads", "missing or private", "<U+001B>", GOOD))
    assert main(["survey", "not a name"]) == main(["survey", "--language", "xx"]) == 2


def test_the_page_escapes_text_and_stays_small_for_the_whole_hub(hub):
    hub.datasets["o/n"] = Dataset({TRAIN: [{"text": f"<script>x</script> {shaped(GOOD * 9)}"}] * 50})
    hub.datasets["o/gone"] = Dataset()
    report = run()
    page = survey_page.render(replace(report, datasets=report.datasets * 2500))
    assert "&lt;script&gt;x" in page
    assert "<script>x" not in page
    assert len(page.encode()) < 5_000_000
