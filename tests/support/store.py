"""moto's S3 server on loopback, behind a proxy that can be slow or fail."""

import http.client
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from urllib.parse import unquote

_SERVE = """
import logging, sys
from moto.server import ThreadedMotoServer
logging.disable()
server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
server.start()
print(server.get_host_and_port()[1], flush=True)
sys.stdin.read()
"""


def settings(port):
    """All that keeps a client away from real keys, real S3 and the instance metadata service."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        # So that a fault reaches ghirbal's own retries.
        "AWS_MAX_ATTEMPTS": "1",
    }


@contextmanager
def moto():
    """Yields the server's port."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    with subprocess.Popen([sys.executable, "-c", _SERVE], env=environment | settings(0), **pipes) as server:
        yield int(server.stdout.readline())


def forward(port, method, path, body=b"", headers=None):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response, response.read()


class Proxy(ThreadingHTTPServer):
    """`fault(method, path)` may give an HTTP status, or "drop" the request, or "lose" or "cut" its answer."""

    request_queue_size = 64

    def __init__(self, store_port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.store_port, self.lock = store_port, Lock()
        self.fault, self.delay = lambda method, path: None, 0
        self.requests, self.sent = [], 0
        self.under_way, self.crowds = [], []  # `crowds` has what was under way as each request came
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        proxy, request = self.server, (self.command, unquote(self.path))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with proxy.lock:
            proxy.requests.append(request)
            proxy.under_way.append(request)
            proxy.crowds.append(list(proxy.under_way))
            fault = proxy.fault(*request)
        try:
            time.sleep(proxy.delay)
            self.answer(body, fault)
        finally:
            with proxy.lock:
                proxy.under_way.remove(request)

    def answer(self, body, fault):
        self.close_connection = bool(fault)
        if isinstance(fault, int):
            self.send_error(fault)
        elif fault != "drop":
            headers = {name: value for name, value in self.headers.items() if name != "Expect"}
            response, data = forward(self.server.store_port, self.command, self.path, body, headers)
            if fault != "lose":
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name != "Connection":
                        self.send_header(name, value)
                self.end_headers()
                self.server.sent += self.wfile.write(data[: len(data) // 2] if fault else data)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *args):
        pass
