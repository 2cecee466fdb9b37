"""LIBSVM's own command-line programs, as an independent reference."""

import os
import shutil
import subprocess

import pytest


def run_libsvm(folder, program, *arguments):
    """What the program prints when run in `folder`."""
    if shutil.which(program) is None:
        reason = f"{program} is not installed (Debian: libsvm-tools)"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    alone = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [program, *arguments], cwd=folder, env=alone, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
