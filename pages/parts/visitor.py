"""Who is looking: a random cookie, never part of a link."""

import re
import secrets
from pathlib import Path
from typing import Any

import streamlit as st

from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services

COOKIE = "kernel_weights_owner"
_SCRIPT = Path(__file__).with_name("bridge.js").read_text(encoding="utf-8")


@st.cache_resource(show_spinner=False, on_release=Services.close)
def _services() -> Services:
    return Services(Config.from_environment())


def runs() -> Runs:
    return Runs(_services(), _token())


def mount_bridge() -> None:
    bridge = st.components.v2.component("bridge", js=_SCRIPT)
    with st.container(key="bridge"):
        result: Any = bridge(
            key="clicks", data={"cookie": COOKIE, "token": _token()}, on_cell_change=lambda: None
        )
    st.session_state["clicked cell"] = getattr(result, "cell", None)


def _token() -> str:
    if "token" not in st.session_state:
        sent = st.context.cookies.get(COOKIE)
        valid = isinstance(sent, str) and re.fullmatch("[0-9a-f]{64}", sent)
        st.session_state["token"] = sent if valid else secrets.token_hex(32)
    return str(st.session_state["token"])
