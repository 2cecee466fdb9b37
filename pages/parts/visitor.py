"""Who is looking: a random cookie, never part of a link, or with sign-in their account."""

import re
import secrets
from pathlib import Path
from typing import Any

import streamlit as st

from kwcore.errors import InputError
from kwcore.workspace.access import account_of
from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services

COOKIE = "kernel_weights_owner"
_SCRIPT = Path(__file__).with_name("bridge.js").read_text(encoding="utf-8")


@st.cache_resource(show_spinner=False, on_release=Services.close)
def _services() -> Services:
    return Services(Config.from_environment())


def runs() -> Runs:
    if not is_admitted():
        raise InputError("Sign in first.")
    return Runs(_services(), account_of(st.user.to_dict()) if has_account() else _token())


def runs_of_browser() -> Runs:
    """What this browser made before there was sign-in."""
    return Runs(_services(), _token())


def is_admitted() -> bool:
    sign_in = _services().config.sign_in
    return sign_in is None or sign_in.admits(st.user.to_dict())


def has_account() -> bool:
    return _services().config.sign_in is not None and bool(st.user.get("is_logged_in"))


def account_name() -> str:
    return str(st.user.get("email") or st.user.get("name") or st.user.get("sub"))


def mount_bridge() -> None:
    bridge = st.components.v2.component("bridge", js=_SCRIPT)
    with st.container(key="bridge"):
        data = {"cookie": COOKIE, "token": _token(), "admitted": is_admitted()}
        result: Any = bridge(key="clicks", data=data, on_cell_change=lambda: None)
    st.session_state["clicked cell"] = getattr(result, "cell", None)


def _token() -> str:
    if "token" not in st.session_state:
        sent = st.context.cookies.get(COOKIE)
        valid = isinstance(sent, str) and re.fullmatch("[0-9a-f]{64}", sent)
        st.session_state["token"] = sent if valid else secrets.token_hex(32)
    return str(st.session_state["token"])
