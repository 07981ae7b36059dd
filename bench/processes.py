"""What takes a process of its own to measure: cold starts, and the memory of `farley serve`."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE

import httpx

from bench.timing import report, timings

FARLEY, PYTHON = str(Path(sys.executable).with_name("farley")), (sys.executable, "-c")
RUNS = 7
LOAD_EMBEDDER = "from infra.models.local_embedder import LocalEmbedder as E; import sqlite3; E().embed(['a'])"


class Processes:
    def __init__(self, home: Path) -> None:
        self.environment = os.environ | {"FARLEY_HOME": str(home), "FARLEY_TIMEZONE": "UTC"}

    def output(self, *command: str, given: str = "") -> str:
        done = subprocess.run(
            command, env=self.environment, input=given, capture_output=True, text=True, check=True
        )
        return done.stdout

    def cold(self, *command: str, given: str = "") -> float:
        return median(timings(lambda _: self.output(*command, given=given), range(RUNS)))

    def time_cold_starts(self, query: str, prompt: str) -> None:
        cold, event = self.cold, json.dumps({"session_id": "bench", "prompt": prompt})
        report("farley --help, ms", cold(FARLEY, "--help"), python := cold(*PYTHON, "pass"))
        report("A cold farley search, ms", cold(FARLEY, "search", query), cold(*PYTHON, LOAD_EMBEDDER))
        with self.mcp_server():
            report(
                "The prompt hook beside farley mcp, ms", cold(FARLEY, "hook", "prompt", given=event), python
            )
        report("The prompt hook alone, ms", cold(FARLEY, "hook", "prompt", given=event), python)

    @contextmanager
    def mcp_server(self) -> Iterator[None]:
        """As a coding agent keeps one running."""
        with subprocess.Popen([FARLEY, "mcp"], env=self.environment, stdin=PIPE, stdout=PIPE) as server:
            assert server.stdin
            assert server.stdout
            server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
            server.stdin.flush()
            server.stdout.readline()
            yield

    def measure_serving(self, questions: Sequence[str]) -> None:
        """The most after any request, with every model loaded and whatever upkeep falls due meanwhile."""
        token = self.output(FARLEY, "token", "add", f"bench-{os.getpid()}", "--per-minute", "100000").strip()
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        environment = self.environment | {"FARLEY_WEB_PORT": str(port)}
        headers, patient = {"Authorization": f"Bearer {token}"}, httpx.HTTPTransport(retries=8)
        resident = []
        with (
            subprocess.Popen([FARLEY, "serve"], env=environment, stdout=DEVNULL, stderr=DEVNULL) as server,
            httpx.Client(headers=headers, transport=patient, timeout=60) as client,
        ):
            try:
                for question in questions:
                    url = f"http://127.0.0.1:{port}/api/v1/synthesize"
                    client.post(url, json={"question": question}).raise_for_status()
                    resident.append(int(self.output("ps", "-o", "rss=", "-p", str(server.pid))))
            finally:
                server.kill()
        report("Memory of farley serve, MB", max(resident) / 1024)
