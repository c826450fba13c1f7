"""A real Ray cluster on loopback, held by a process of its own so that the tests never import Ray.

Run as a script, it reads one JSON command a line: `{"add": {...}}` for a node, or `{"remove": N}`.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread


@contextmanager
def recorder():
    """A loopback server that refuses every request. Yields its address, and the list of what it was asked."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def refuse(self):
            asked.append(self.requestline)
            self.send_error(404)

        do_GET = do_POST = do_PUT = do_CONNECT = refuse

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@contextmanager
def private_environment():
    """Settings that keep Ray on this machine. Any web request of its own ends at a recorder, also yielded."""
    # Not under pytest's folder: the path of a Unix socket may have only about 100 characters.
    with TemporaryDirectory(prefix="ray") as home, recorder() as (address, asked):
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("RAY_") and not name.lower().endswith("_proxy")
        }
        settings = {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": address,
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "http_proxy": address,
            "https_proxy": address,
            "no_proxy": "127.0.0.1,localhost",
            "PYTHONPATH": os.pathsep.join(
                [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", ".")]
            ),
        }
        yield inherited | settings, asked


class Cluster:
    def __init__(self, environment):
        self.environment = environment
        self._host = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment,
            cwd=environment["HOME"],
        )
        self.address = None

    def add(self, **resources):
        """Start a node, the first of which is the head. Returns its number."""
        self.address, number = self._ask({"add": resources})
        return number

    def remove(self, number):
        """Kill a node's processes, without warning."""
        self._ask({"remove": number})

    def close(self):
        self._host.communicate()

    def _ask(self, command):
        print(json.dumps(command), file=self._host.stdin, flush=True)
        return json.loads(self._host.stdout.readline())


def _serve():
    from ray.cluster_utils import Cluster

    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    cluster, nodes = Cluster(), []
    # By default Ray takes some ten seconds to give a node up.
    health = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    try:
        for command in map(json.loads, sys.stdin):
            if "add" in command:
                head = {} if nodes else {"include_dashboard": False, "_system_config": health}
                nodes.append(cluster.add_node(node_ip_address="127.0.0.1", **head, **command["add"]))
            else:
                cluster.remove_node(nodes[command["remove"]], allow_graceful=False)
            print(json.dumps([cluster.address, len(nodes) - 1]), file=answers, flush=True)
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    _serve()
