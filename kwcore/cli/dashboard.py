"""Starting the dashboard, as `python -m streamlit`."""

import os
import subprocess
import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from kwcore.cli import running
from kwcore.errors import InputError, require_whole
from kwcore.workspace.access import SignIn
from kwcore.workspace.config import PUBLIC_URL_VARIABLE, SIGN_IN_VARIABLE, Config
from kwcore.workspace.reach import LOOPBACK


def run(options: Namespace) -> None:
    given = {PUBLIC_URL_VARIABLE: options.public_url, SIGN_IN_VARIABLE: options.sign_in}
    os.environ.update({variable: value for variable, value in given.items() if value})
    config = Config.from_environment()
    command = streamlit_command(options, config)
    running.note_start(config)
    if os.name == "posix":
        os.execv(sys.executable, command)  # one process, so that whatever ends it ends the server
    sys.exit(subprocess.call(command))


def streamlit_command(options: Namespace, config: Config) -> list[str]:
    flags = [f"--server.address={options.host}"]
    if options.port is not None:
        flags.append(f"--server.port={require_whole('--port', options.port, 1, 65535)}")
    if options.no_browser:
        flags.append("--server.headless=true")
    public = urlsplit(config.public_url or "")
    if config.public_url and not (public.scheme in ("http", "https") and public.hostname):
        raise InputError(
            f"The public URL is '{config.public_url}'; write it like https://example.com/weights."
        )
    if config.public_url:
        flags.append(f"--server.corsAllowedOrigins={public.scheme}://{public.netloc}")
    if options.host in LOOPBACK:
        # Without this list, a web page could reach the server through a name that it points at 127.0.0.1.
        flags += [f"--server.allowedHosts={host}" for host in (*LOOPBACK, public.hostname) if host]
    else:
        # Streamlit's welcome would look up the machine's outside address on the internet.
        flags.append("--logger.hideWelcomeMessage=true")
        how = "with" if config.sign_in else "without"
        print(
            f"Kernel Weights listens on {options.host}, port {options.port or 8501}, {how} sign-in.",
            flush=True,
        )
    if config.sign_in is not None:
        _check_sign_in(config.sign_in, config.public_url)
        flags.append(f"--secrets.files={config.sign_in.file}")
    return [sys.executable, "-P", "-m", "streamlit", "run", str(_app()), *flags]


def _check_sign_in(sign_in: SignIn, public_url: str | None) -> None:
    if find_spec("authlib") is None:
        raise InputError("Sign-in needs an extra. Install it with: pip install 'kernel-weights[sign-in]'")
    if sign_in.file.suffix != ".toml":
        raise InputError(f"Streamlit reads {sign_in.file.name} only if its name ends in .toml. Rename it.")
    if public_url and sign_in.redirect_uri != (expected := f"{public_url.rstrip('/')}/oauth2callback"):
        raise InputError(f"redirect_uri is '{sign_in.redirect_uri}', but this server's is '{expected}'.")


def _app() -> Path:
    """Inside the package once installed from a wheel; beside it in a checkout."""
    package = Path(__file__).parents[1]
    packed = package / "_app" / "app.py"
    return packed if packed.exists() else package.parent / "app.py"
