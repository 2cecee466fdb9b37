"""Finding the dashboard that serves a home folder, and starting one in the background."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from kwcore.errors import InputError
from kwcore.store.database import Database
from kwcore.workspace.config import Config

START_SECONDS = 90
_NOTE = "dashboard.json"


@dataclass(frozen=True)
class Dashboard:
    process: psutil.Process
    public_url: str | None

    @property
    def processes(self) -> list[psutil.Process]:
        """On Windows the server is a descendant of the command that started it."""
        return [self.process, *self.process.children(recursive=True)]

    @property
    def root(self) -> str | None:
        """Its address, once it listens. Streamlit picks the port."""
        with suppress(psutil.Error):
            for process in self.processes:
                for host, port in (end.laddr for end in process.net_connections() if end.status == "LISTEN"):
                    host = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
                    return self.public_url or f"http://{host}:{port}"
        return None


def note_start(config: Config) -> None:
    Database(config.home)  # a store that cannot be opened is told before the server starts
    own = psutil.Process()
    note = {"process": own.pid, "started": own.create_time(), "public_url": config.public_url}
    (config.home / _NOTE).write_text(json.dumps(note), encoding="utf-8")


def find(config: Config) -> Dashboard | None:
    with suppress(OSError, ValueError, psutil.Error):
        note = json.loads((config.home / _NOTE).read_text(encoding="utf-8"))
        process = psutil.Process(note["process"])
        # Its number may have passed to another program since.
        if abs(process.create_time() - note["started"]) < 2 and process.status() != psutil.STATUS_ZOMBIE:
            return Dashboard(process, note["public_url"])
    return None


def address(config: Config) -> str:
    """Where the dashboard answers. One that is started here outlives its caller, as its links must."""
    log, started = config.home / "dashboard.log", None
    if find(config) is None:
        with log.open("wb") as output:
            started = subprocess.Popen(
                [sys.executable, "-m", "kwcore.cli", "--no-browser"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        print("Starting the dashboard. End it with: kernel-weights stop", file=sys.stderr)
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline and (started is None or started.poll() is None):
        if (dashboard := find(config)) and (root := dashboard.root):
            return root
        time.sleep(0.1)
    raise InputError(f"The dashboard did not start. See {log}, or run kernel-weights in a terminal.")
