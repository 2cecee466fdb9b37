"""kernel-weights stop"""

from argparse import Namespace
from contextlib import suppress

import psutil

from kwcore.cli import running
from kwcore.workspace.config import Config


def run(_: Namespace) -> None:
    if (dashboard := running.find(Config.from_environment())) is None:
        print("No dashboard is running.")
        return
    for process in dashboard.processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    print("Stopped the dashboard. Its links work again when it is next started.")
