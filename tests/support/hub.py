"""A Hub and a dataset viewer on loopback, written from their published source and documentation.

They serve what the real client libraries ask for, with the real services' errors, error codes and limits.
"""

import hashlib
import io
import json
import math
import os
import socket
import threading
import time
from collections import defaultdict, deque
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq

TOKEN = "hf_dummyTokenForTheLoopbackHub"
PAGE = 50
TEXT = {"_type": "Value", "dtype": "string"}


def parquet(rows, **options):
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), sink, **options)
    return sink.getvalue()


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


@dataclass
class Dataset:
    """`splits` is what the viewer holds, by (config, split). `files` is the repository, as bytes or paths."""

    splits: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    converted: dict = field(default_factory=dict)
    features: dict = field(default_factory=lambda: {"text": TEXT})
    card: dict | None = None
    languages: tuple = ("ar",)
    downloads: int = 17
    sha: str = "1" * 40
    gated: bool = False
    partial: bool = False
    # A stored failure of the viewer, as (status, code): of the whole dataset, or of /rows alone.
    viewer_error: tuple | None = None
    rows_error: tuple | None = None
    pending: tuple = ()
    failed: tuple = ()
    longest_window: int = 100


class Request(NamedTuple):
    service: str
    path: str
    query: dict
    authorization: str | None
    status: int
    sent: int


class Answer(Exception):
    def __init__(self, status, body=b"", headers=None):
        self.status, self.headers = status, dict(headers or {})
        self.body = body if isinstance(body, bytes) else json.dumps(body, ensure_ascii=False).encode()


def error(status, code):
    return Answer(status, {"error": "It failed."}, {"X-Error-Code": code} if code else {})


class Quota:
    """A fixed window. `style` is how a 429 says when to come back: ratelimit, retry-after or nothing."""

    def __init__(self, requests, seconds, style="ratelimit"):
        self.requests, self.seconds, self.style = requests, seconds, style
        self.opened, self.used = -math.inf, 0

    def spend(self, bucket):
        now = time.monotonic()
        if now >= self.opened + self.seconds:
            self.opened, self.used = now, 0
        self.used += 1
        reset = math.ceil(self.opened + self.seconds - now)
        headers = {}
        if self.style == "ratelimit":
            headers["RateLimit"] = f'"{bucket}";r={max(self.requests - self.used, 0)};t={reset}'
            headers["RateLimit-Policy"] = f'"fixed window";"{bucket}";q={self.requests};w={self.seconds}'
        if self.used > self.requests:
            if self.style == "retry-after":
                headers["Retry-After"] = str(reset)
            raise Answer(429, b"<html><h1>429 Too Many Requests</h1></html>", headers)
        return headers


class Hub:
    """Three servers: the Hub (services `api` and `resolvers`), the `viewer`, and a `cdn` for large files."""

    def __init__(self):
        self.datasets, self.renamed, self.quotas = {}, {}, {}
        self.requests = []
        # Answers to give, by service, before any real one.
        self.faults = defaultdict(deque)
        self.before_request = lambda service, path, query: None
        self.ranges = True
        self.urls = {}
        self._lock = threading.Lock()

    def environment(self, home):
        return {
            "HF_ENDPOINT": self.urls["hub"],
            "GHIRBAL_VIEWER_URL": self.urls["viewer"],
            "HF_HOME": str(home),
            "HF_TOKEN": TOKEN,
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_OFFLINE": "0",
            "XDG_CACHE_HOME": str(home),
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def asked(self, service, path=""):
        return [request for request in self.requests if request.service == service and path in request.path]

    def answer(self, server, target, headers):
        url = urlsplit(target)
        query = dict(parse_qsl(url.query))
        service = server if server != "hub" else "api" if url.path.startswith("/api/") else "resolvers"
        quota = {}
        try:
            self.before_request(service, url.path, query)
            with self._lock:
                if self.faults[service]:
                    raise self.faults[service].popleft()
                quota = self.quotas[service].spend(service) if service in self.quotas else {}
            parts = [unquote(part) for part in url.path.split("/")[1:]]
            answer = getattr(self, f"_{service}")(parts, query, headers)
        except Answer as raised:
            answer = raised
        answer.headers |= quota
        sent = len(answer.body)
        self.requests.append(Request(service, url.path, query, headers["Authorization"], answer.status, sent))
        return answer

    def _dataset(self, parts):
        if (name := "/".join(parts)) not in self.datasets:
            raise error(401, "RepoNotFound")
        return name, self.datasets[name]

    def _tree(self, dataset, revision):
        converted = hashlib.sha1(dataset.sha.encode()).hexdigest()
        if dataset.converted and revision in ("refs/convert/parquet", converted):
            return converted, dataset.converted
        if revision not in ("main", dataset.sha):
            raise error(404, "RevisionNotFound")
        return dataset.sha, dataset.files

    def _page(self, items, parts, query):
        start = int(query.get("cursor", 0))
        link = f"{self.urls['hub']}/{'/'.join(parts)}?{urlencode(query | {'cursor': start + PAGE})}"
        more = {"Link": f'<{link}>; rel="next"'} if start + PAGE < len(items) else {}
        return Answer(200, items[start : start + PAGE], more)

    def _api(self, parts, query, headers):
        if parts[1] != "datasets":
            raise error(404, "")
        if len(parts) == 2:
            tag = query["filter"].removeprefix("language:")
            listed = [
                {"id": name, "downloads": dataset.downloads, "sha": dataset.sha}
                for name, dataset in self.datasets.items()
                if tag in dataset.languages
            ]
            return self._page(listed, parts, query)
        if new := self.renamed.get("/".join(parts[2:4])):
            return Answer(307, headers={"Location": "/".join(["/api/datasets", new, *parts[4:]])})
        name, dataset = self._dataset(parts[2:4])
        sha, files = self._tree(dataset, parts[5] if len(parts) > 5 else "main")
        if parts[4:5] != ["tree"]:
            card = {"cardData": dataset.card} if dataset.card else {}
            return Answer(200, {"id": name, "sha": sha, "downloads": dataset.downloads, **card})
        folder = "".join(f"{part}/" for part in parts[6:])
        entries = {}
        for path in sorted(path for path in files if path.startswith(folder)):
            for parent in Path(path).parents[:-1]:
                entries[str(parent)] = {"type": "directory", "path": str(parent), "oid": sha}
            oid = hashlib.sha1(files[path] if isinstance(files[path], bytes) else path.encode()).hexdigest()
            entries[path] = {"type": "file", "path": path, "size": _size(files[path]), "oid": oid}
        if folder and not entries:
            raise error(404, "EntryNotFound")
        recursive = query.get("recursive", "").lower() == "true"
        inside = [path for path in entries if path.startswith(folder)]
        shown = [entries[path] for path in inside if recursive or "/" not in path.removeprefix(folder)]
        return self._page(shown, parts, query)

    def _resolvers(self, parts, query, headers):
        _, dataset = self._dataset(parts[1:3])
        if dataset.gated and (dataset.gated == "closed" or headers["Authorization"] != f"Bearer {TOKEN}"):
            raise error(403 if headers["Authorization"] else 401, "GatedRepo")
        sha, files = self._tree(dataset, parts[4])
        if "/".join(parts[5:]) not in files:
            raise error(404, "EntryNotFound")
        if parts[-1].endswith(".parquet"):
            place = urlencode({"file": "/".join([*parts[1:4], sha, *parts[5:]])})
            return Answer(302, headers={"Location": f"{self.urls['cdn']}/blob?{place}", "X-Repo-Commit": sha})
        return self._bytes(files["/".join(parts[5:])], headers)

    def _cdn(self, parts, query, headers):
        parts = query["file"].split("/")
        return self._bytes(self._tree(self._dataset(parts[:2])[1], parts[3])[1]["/".join(parts[4:])], headers)

    def _bytes(self, content, headers):
        size = _size(content)
        ranged = headers["Range"] and self.ranges
        first, last = (
            map(int, headers["Range"].removeprefix("bytes=").split("-")) if ranged else (0, size - 1)
        )
        if ranged and first >= size:
            raise error(416, "")
        with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
            file.seek(first)
            body = file.read(last + 1 - first)
        extent = {"Content-Range": f"bytes {first}-{first + len(body) - 1}/{size}"} if ranged else {}
        return Answer(206 if ranged else 200, body, extent)

    def _viewer(self, parts, query, headers):
        """Checks come in the real order: parameters, authorisation, cache."""
        rows = parts == ["rows"]
        if parts not in (["rows"], ["splits"]):
            raise error(404, "")
        if not query.keys() >= ({"dataset", "config", "split"} if rows else {"dataset"}):
            raise error(422, "MissingRequiredParameter")
        offset, length = query.get("offset", "0"), query.get("length", "100")
        if not (offset.isdecimal() and length.isdecimal() and int(length) <= 100):
            raise error(422, "InvalidParameter")
        name, authorization = query["dataset"], headers["Authorization"]
        if name in self.renamed:
            raise error(404, "RenamedDatasetError")
        dataset = self.datasets.get(name)
        if not dataset or dataset.gated == "closed" or (dataset.gated and authorization != f"Bearer {TOKEN}"):
            raise (
                error(404, "ExternalAuthenticatedError")
                if authorization
                else error(401, "ExternalUnauthenticatedError")
            )
        if dataset.viewer_error:
            unsupported = rows and dataset.viewer_error[0] == 501
            raise error(500, "UnexpectedApiError") if unsupported else error(*dataset.viewer_error)
        body = self._rows(dataset, query, int(offset), int(length)) if rows else _splits(name, dataset)
        return Answer(200, body, {"X-Revision": dataset.sha, "Cache-Control": "max-age=120"})

    def _rows(self, dataset, query, offset, length):
        if (rows := dataset.splits.get((query["config"], query["split"]))) is None:
            raise error(404, "ResponseNotFound")
        if dataset.rows_error or length > dataset.longest_window:
            raise error(*dataset.rows_error or (500, "TooBigContentError"))
        return {
            "features": [
                {"feature_idx": index, "name": name, "type": kind}
                for index, (name, kind) in enumerate(dataset.features.items())
            ],
            "rows": [
                {"row_idx": index, "row": row, "truncated_cells": []}
                for index, row in enumerate(rows[offset : offset + length], offset)
            ],
            "num_rows_total": len(rows),
            "num_rows_per_page": 100,
            "partial": dataset.partial,
        }


def _splits(name, dataset):
    return {
        "splits": [{"dataset": name, "config": config, "split": split} for config, split in dataset.splits],
        "pending": [{"dataset": name, "config": config} for config in dataset.pending],
        "failed": [
            {"dataset": name, "config": config, "error": {"error": "No."}} for config in dataset.failed
        ],
    }


def _size(content):
    return len(content) if isinstance(content, bytes) else content.stat().st_size


def _server(hub, name):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            answer = hub.answer(name, self.path, self.headers)
            self.send_response(answer.status)
            for header, value in {"Content-Length": len(answer.body), **answer.headers}.items():
                self.send_header(header, str(value))
            self.end_headers()
            self.wfile.write(answer.body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def handle(self):
            try:
                super().handle()
            except ConnectionError:
                self.close_connection = True  # The client was killed, or had seen enough.

        def log_message(self, *arguments):
            pass

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)


@contextmanager
def serving():
    hub = Hub()
    servers = {name: _server(hub, name) for name in ("hub", "viewer", "cdn")}
    for name, server in servers.items():
        hub.urls[name] = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield hub
    finally:
        for server in servers.values():
            server.shutdown()
            server.server_close()


def _only_loopback(resolve, host, *more, **options):
    """Stands before `socket.getaddrinfo`, which every HTTP library calls before it connects."""
    assert host in ("127.0.0.1", b"127.0.0.1"), f"a test was about to ask {host}"
    return resolve(host, *more, **options)


@contextmanager
def as_the_hub(monkeypatch, home):
    """Point this process, and those that it starts, at a new loopback Hub, with a dummy token."""
    from huggingface_hub import constants, file_download, hf_api

    from ghirbal.hub import client

    with serving() as hub:
        for name, value in hub.environment(home).items():
            monkeypatch.setenv(name, value)
        # huggingface_hub read these when it was imported.
        monkeypatch.setattr(constants, "ENDPOINT", hub.urls["hub"])
        monkeypatch.setattr(hf_api.api, "endpoint", hub.urls["hub"])
        template = hub.urls["hub"] + "/{repo_id}/resolve/{revision}/{filename}"
        for module in (constants, file_download):  # Release 0.36 has a copy in the second.
            monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(home / "token"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(client, "FIRST_WAIT", 0.001)
        monkeypatch.setattr(socket, "getaddrinfo", partial(_only_loopback, socket.getaddrinfo))
        # A proxy on loopback would pass that guard, and then ask any host.
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        client.shared_client.cache_clear()
        try:
            yield hub
        finally:
            client.shared_client.cache_clear()
