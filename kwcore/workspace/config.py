"""The settings that size a server, from the environment."""

import os
from dataclasses import dataclass
from pathlib import Path

from kwcore.errors import InputError, require_number
from kwcore.jobs.cluster import SCHEDULER_VARIABLE
from kwcore.jobs.pool import usable_cores
from kwcore.store.database import default_home
from kwcore.workspace.access import SignIn

PUBLIC_URL_VARIABLE = "KERNEL_WEIGHTS_PUBLIC_URL"
SIGN_IN_VARIABLE = "KERNEL_WEIGHTS_SIGN_IN"


@dataclass(frozen=True)
class Config:
    home: Path
    workers: int = 2
    """In each of the two pools."""
    time_limit: float = 300
    memory_cap: int = 4000 * 2**20
    cache: int = 200 * 2**20
    abandon_after_s: float = 180
    """Browsers slow a hidden tab's timers to one a minute, so this must be well above that."""
    scheduler: str | None = None
    public_url: str | None = None
    sign_in: SignIn | None = None

    @classmethod
    def from_environment(cls) -> "Config":
        sign_in = os.environ.get(SIGN_IN_VARIABLE)
        memory_cap, time_limit = worker_caps()
        return cls(
            home=default_home(),
            workers=int(_setting("WORKERS", min(max(usable_cores(), 2), 4), 1)),
            time_limit=time_limit,
            memory_cap=memory_cap,
            cache=int(_setting("CACHE_MB", cls.cache / 2**20, 1) * 2**20),
            scheduler=os.environ.get(SCHEDULER_VARIABLE) or None,
            public_url=os.environ.get(PUBLIC_URL_VARIABLE) or None,
            sign_in=SignIn.from_file(Path(sign_in).expanduser().absolute()) if sign_in else None,
        )


def worker_caps() -> tuple[int, float]:
    """A worker's most bytes and seconds, from the environment."""
    megabytes = _setting("WORKER_MB", Config.memory_cap / 2**20, 200)
    return int(megabytes * 2**20), _setting("TIME_LIMIT", Config.time_limit, 0.1)


def _setting(name: str, default: float, lowest: float) -> float:
    variable = f"KERNEL_WEIGHTS_{name}"
    try:
        value = float(os.environ.get(variable) or default)
    except ValueError:
        raise InputError(f"{variable} is '{os.environ[variable]}'; give a number.") from None
    return require_number(variable, value, lowest, 1e9)
