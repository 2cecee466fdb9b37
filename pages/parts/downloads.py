"""The one way to offer a file: made when it is asked for, and sent over the page's own connection.

Streamlit's download button can lose a file before the browser fetches it, hides why one was refused, and
gives it an address that outlives the right to see it. Here `downloads.js` hears the click, and asks for the
file piece by piece until it has all of it, or a refusal to show.
"""

import logging
import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import streamlit as st

from kwcore.errors import InputError
from kwcore.jobs.job import JobError
from pages.parts import link, text, visitor

PIECE_BYTES = 3 * 2**20
OFFERED = "offered files"
_ASKED = "files asked for"
_SCRIPT = Path(__file__).with_name("downloads.js").read_text(encoding="utf-8")
# Most files are ready by then, and need no second request.
_WAIT_SECONDS = 0.3
# A report spends its time waiting for workers, and must not hold up a chart's numbers.
_THREADS = ThreadPoolExecutor(32, "download")


@dataclass(frozen=True)
class Offer:
    name: str
    make: Callable[[], bytes | str]
    params: Mapping[str, str]
    """The link of the page that offered it."""
    content: Future[bytes] | None = None


def button(label: str, make: Callable[[], bytes | str], name: str, **style: Any) -> None:
    """A button that downloads what `make` gives as the file `name`, which must be unique on its page.

    `make` runs in a thread and must not call Streamlit. The text of its `InputError` is shown to the user.
    """
    key = re.sub(r"[^A-Za-z0-9]", "-", name)
    st.session_state.setdefault(OFFERED, {})[key] = Offer(name, make, link.params())
    st.button(label, key=f"download-{key}", icon=":material/download:", **style)


def described(label: str, make: Callable[[], bytes | str], name: str, about: str) -> None:
    """A `button`, with a few words on the file beside it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        button(label, make, name, width=210)
        text.note(about)


def mount() -> None:
    """Answer the browser's requests for files. They redraw nothing else."""
    with st.container(key="downloads"):
        st.fragment(_answer)()
    # An offer holds its run in memory.
    offered, params = st.session_state.get(OFFERED, {}), link.params()
    st.session_state[OFFERED] = {key: offer for key, offer in offered.items() if offer.params == params}


def _answer() -> None:
    request = (st.session_state.get("courier") or {}).get("request") or {"turn": 0, "files": {}}
    files = request["files"]
    asked: dict[str, Offer] = st.session_state.setdefault(_ASKED, {})
    for number in asked.keys() - files.keys():
        del asked[number]
    answers = {number: _piece(asked, number, **file) for number, file in files.items()}
    courier = st.components.v2.component("courier", js=_SCRIPT, isolate_styles=False)
    courier(key="courier", data={"turn": request["turn"], "files": answers}, on_request_change=lambda: None)


def _piece(asked: dict[str, Offer], number: str, key: str, received: int) -> dict[str, Any]:
    """A file's name, with its next piece once it is made; or why there is none."""
    try:
        offer = asked.get(number) or (None if received else st.session_state.get(OFFERED, {}).get(key))
        if offer is None:
            raise InputError("The page has changed, or the server has restarted. Ask for the file again.")
        visitor.require_access(offer.params)
        content = offer.content or _THREADS.submit(_as_bytes, offer.make)
        asked[number] = replace(offer, content=content)
        if not wait([content], _WAIT_SECONDS).done:
            return {"name": offer.name}
        piece = b64encode(content.result()[received : received + PIECE_BYTES]).decode()
        return {"name": offer.name, "size": len(content.result()), "piece": piece}
    except (InputError, JobError) as error:
        return {"refusal": str(error)}
    except Exception:
        logging.getLogger(__name__).exception("A download failed")
        return {"refusal": "It could not be made. The server log has the details."}


def _as_bytes(make: Callable[[], bytes | str]) -> bytes:
    content = make()
    return content.encode() if isinstance(content, str) else content
