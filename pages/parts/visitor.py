"""Who is looking: a random cookie, never part of a link, or with sign-in their account."""

import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import streamlit as st

from kwcore.store.database import NotFound
from kwcore.workspace import access
from kwcore.workspace.access import NotAllowed, SignInNeeded, account_of
from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services

COOKIE = "kernel_weights_owner"
_WATCH_SECONDS = 3
_SCRIPT = Path(__file__).with_name("bridge.js").read_text(encoding="utf-8")


@st.cache_resource(show_spinner=False, on_release=Services.close)
def _services() -> Services:
    return Services(Config.from_environment())


def runs() -> Runs:
    """The visitor's runs. Raises unless they are admitted at this moment."""
    claims = st.user.to_dict()
    visitor = Runs(_services(), account_of(claims) if has_account() else _token(), claims)
    visitor.require_access({})
    return visitor


def runs_of_browser() -> Runs:
    """What this browser made before there was sign-in."""
    return Runs(_services(), _token(), st.user.to_dict())


def require_access(params: Mapping[str, str]) -> None:
    """Raise an `InputError` once the sign-in or the link has ended. Every action and download calls this."""
    runs().require_access(params)


def has_access(params: Mapping[str, str]) -> bool:
    try:
        require_access(params)
    except (SignInNeeded, NotAllowed, NotFound):
        return False
    return True


@st.fragment(run_every=_WATCH_SECONDS)
def _watch_sign_in() -> None:
    """Clear an idle page when its sign-in ends."""
    if not has_access({}):
        st.rerun()


def sign_out() -> None:
    if has_access({}):
        access.sign_out(st.user.to_dict(), _services().sign_outs)
    st.logout()


def has_account() -> bool:
    return _services().config.sign_in is not None and bool(st.user.get("is_logged_in"))


def account_name() -> str:
    return str(st.user.get("email") or st.user.get("name") or st.user.get("sub"))


def mount_bridge() -> None:
    bridge = st.components.v2.component("bridge", js=_SCRIPT)
    with st.container(key="bridge"):
        data = {"cookie": COOKIE, "token": _token(), "admitted": has_access({})}
        result: Any = bridge(key="clicks", data=data, on_cell_change=lambda: None)
        if has_account() and data["admitted"]:
            _watch_sign_in()
    st.session_state["clicked cell"] = getattr(result, "cell", None)


def _token() -> str:
    if "token" not in st.session_state:
        sent = st.context.cookies.get(COOKIE)
        valid = isinstance(sent, str) and re.fullmatch("[0-9a-f]{64}", sent)
        st.session_state["token"] = sent if valid else secrets.token_hex(32)
    return str(st.session_state["token"])
