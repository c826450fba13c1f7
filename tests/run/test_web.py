"""Files at web addresses, from a server on loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import needs
from support.files import documents, snapshot, write

import ghirbal


class Ranges(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if "closed" in self.path:
            return self.send_error(403)
        start, stop = self.headers.get("Range", "bytes=0-999999").removeprefix("bytes=").split("-")
        data = Path(self.translate_path(self.path)).read_bytes()[int(start) : int(stop) + 1]
        self.send_response(206)
        self.send_header("Content-Length", len(data))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path):
    needs("aiohttp")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Ranges, directory=tmp_path)) as running:
        running.asked, running.url = [], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


def test_a_query_does_not_hide_the_format_nor_reach_the_output(server, tmp_path):
    write(tmp_path / "a.jsonl", documents(5))
    assert (
        ghirbal.repair_files(f"{server.url}/a.jsonl?download=true&key=0123abcd", tmp_path / "out").rows == 5
    )
    written = snapshot(tmp_path / "out")
    assert "kept/a.jsonl" in written and not any(b"0123abcd" in data for data in written.values())


@pytest.mark.parametrize("answers_head", [True, False])
def test_a_refusal_is_not_asked_again(server, tmp_path, answers_head):
    if answers_head:
        write(tmp_path / "closed.jsonl", documents(5))
    with pytest.raises(ghirbal.GhirbalError, match="refused access"):
        ghirbal.audit(f"{server.url}/closed.jsonl")
    assert len(server.asked) == 1
