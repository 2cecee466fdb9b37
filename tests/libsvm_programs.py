"""LIBSVM's own command-line programs, as an independent reference."""

import os
import shutil
import subprocess

import pytest

from kwcore.svm.objective import SVM_TYPES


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


def svm_train_options(model, data):
    """The flags with which svm-train fits a polynomial model to its scaled rows and its raw target."""
    settings, kernel = model.settings, model.kernel
    targets = settings.examples(data).targets
    unit = targets.std() if model.task == "regression" else 1
    flags = {"s": SVM_TYPES.index(model.svm_type), "t": 1, "d": kernel.degree, "g": kernel.gamma}
    flags |= {"r": kernel.coef0, "c": settings.cost * unit, "n": settings.nu, "p": settings.epsilon * unit}
    flags["e"] = settings.tolerance * unit
    labels = (-1, 1) if len(model.classes) == 2 else range(1, len(model.classes) + 1)
    weights = settings.objective(targets, model.classes, kernel).class_weights
    flags |= {f"w{label}": weight for label, weight in zip(labels, weights, strict=False)}
    return [word for flag, value in flags.items() for word in (f"-{flag}", str(value))]
