"""Taking files in. An upload is saved at once, and its box emptied, so that no stale file lingers in it."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kwcore.data.samples import SAMPLES
from kwcore.errors import InputError
from kwcore.formats.source import Source, load
from kwcore.store.database import StoreError
from kwcore.store.run import Run
from kwcore.workspace import next_links
from kwcore.workspace.intake import is_bundle
from kwcore.workspace.second_file import resembles
from pages.controls import reading
from pages.parts import link, navigation, text, visitor

_UNREAD = "unread files"
_BEFORE = "the last upload, and the link before it"


def box(
    label: str, name: str, take: Callable[[list[Source]], None], several: bool = False, **options: Any
) -> None:
    number = st.session_state.get("uploads", 0)
    key = f"upload-{name}-{number}"

    def taken() -> None:
        if number != st.session_state.get("uploads", 0):  # a busy browser repeats what a replaced box held
            return
        given = st.session_state[key]
        if files := given if several else [given] if given else []:
            st.session_state["uploads"] = number + 1
            # Streamlit would hold the files for as long as the tab is open.
            if context := get_script_run_ctx():
                for file in files:
                    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
            take([load(file) for file in files])

    st.file_uploader(
        label, key=key, accept_multiple_files=several, on_change=link.catching_errors(taken), **options
    )


def new_files(label: str) -> None:
    box(label, "new", lambda files: _read(files, {}), several=True)


def unread() -> None:
    """Why the last upload was refused, and other ways to read it."""
    if refused := st.session_state.get(_UNREAD):
        files, options, message = refused
        text.refuse(message)
        with st.expander("Read it another way"):
            reading.form("unread", options, None, lambda changes: _read(files, options | changes))


def samples() -> None:
    """Each is one click from its findings."""
    for is_real, heading in ((True, "Real data"), (False, "Made to show what a kernel does")):
        st.caption(heading)
        with st.container(key=f"samples-{is_real}", horizontal=True, gap="xsmall"):
            for key, sample in SAMPLES.items():
                label = f"**{sample.question}** {sample.title}"
                if sample.is_real == is_real and st.button(label, key=f"sample-{key}", width="stretch"):
                    runs = visitor.runs()
                    forget_unread()
                    navigation.go("weights", next_links.new_link(runs.train(runs.from_sample(key))))
    with st.expander("Where the samples come from", type="compact"):
        for sample in SAMPLES.values():
            text.note(f"{sample.title}: {sample.credit}")


def link_before_upload() -> dict[str, str]:
    return dict(st.session_state.get(_BEFORE, (None, {}))[1])


def resembled_run(run: Run) -> Run | None:
    """The trained run that was open when this untrained file was dropped, if their columns are alike."""
    runs, (blob, before) = visitor.runs(), st.session_state.get(_BEFORE, (None, {}))
    if run.model or run.data is None or blob != run.main_file.blob or not runs.exists(before.get("run", "")):
        return None
    earlier = runs.open(before["run"])
    is_alike = earlier.model is not None and resembles(earlier.model.signature, run.data)
    return earlier if is_alike and earlier.main_file.blob != blob else None


def forget_unread() -> None:
    st.session_state.pop(_UNREAD, None)


def _read(files: list[Source], options: dict[str, Any]) -> None:
    forget_unread()
    if is_bundle(files):
        link.replace(visitor.runs().from_bundle(files[0]))
        return
    chosen = {option: value for option, value in options.items() if value is not None}
    try:
        new = visitor.runs().from_files(files, chosen)
        st.session_state[_BEFORE] = new.main_file.blob, link.params()
        link.replace({"run": new.id})
    except StoreError:
        raise
    except InputError as error:
        st.session_state[_UNREAD] = files, options, str(error)
