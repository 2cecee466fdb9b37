"""Showing work that is under way, with its place in the queue and a way to cancel it."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from kwcore.errors import InputError
from kwcore.jobs.job import Cancelled, Job
from kwcore.views.parts.wording import duration
from pages.parts import link, text, visitor

T = TypeVar("T")

POLL_SECONDS = 0.5
_KEYS = "keys of waiting buttons"


def begin_page() -> None:
    st.session_state[_KEYS] = Counter()


def succeeded(job: Job[Any], doing: str, quietly: bool = False, wait_s: float = 0.6) -> bool:
    """Whether the job has a result. If not, its progress or failure is drawn here."""
    if job.wait(0 if quietly else wait_s):
        if job.error is not None:
            show_failure(job, doing)
        return job.error is None
    if quietly:
        _caption_until_done(job, doing)
    else:
        with st.container(key=_new_key("pending")):
            follow(job, doing, job.cancel if visitor.runs().started(job) else None)
    return False


def ready(job: Job[T], doing: str, wait_s: float = 0.6) -> T | None:
    return job.result() if succeeded(job, doing, wait_s=wait_s) else None


def needed(job: Job[T], doing: str) -> T:
    """Like `ready`, where the rest of the page cannot be drawn without it."""
    if (result := ready(job, doing, wait_s=1.0)) is None:
        st.stop()
    return result


def outline() -> None:
    """The shape of the page that is on its way."""
    st.html('<div class="outline" aria-hidden="true"><i></i><i></i><i></i><b></b><b></b></div>')


def show_failure(job: Job[Any], doing: str) -> None:
    if isinstance(job.error, Cancelled):
        st.caption(f"{doing} was cancelled.")
    else:
        text.refuse(job.error)
    if type(job.error) is not InputError:  # a refusal would only come again
        st.button(
            "Try again",
            key=_new_key(f"retry-{doing}"),
            on_click=link.catching_errors(visitor.runs().services.cache.drop),
            args=(job,),
        )


def follow(
    job: Job[Any], doing: str, cancel: Callable[[], object] | None, below: Callable[[], None] | None = None
) -> None:
    key = _new_key(f"cancel-{doing}")

    @st.fragment(run_every=POLL_SECONDS if below is None else 2 * POLL_SECONDS)
    def progress() -> None:
        _draw(job, doing, cancel, key)
        if below is not None:
            below()

    progress()


def _caption_until_done(job: Job[Any], doing: str) -> None:
    @st.fragment(run_every=2 * POLL_SECONDS)
    def caption() -> None:
        _keep_or_redraw(job)
        st.caption(f":material/hourglass_empty: {doing}…")

    with st.container(key=_new_key("awaited")):
        caption()


def _new_key(name: str) -> str:
    """Several sections of a page may wait for one job."""
    uses = st.session_state[_KEYS]
    uses[name] += 1
    return f"{name}-{uses[name]}"


def _keep_or_redraw(job: Job[Any]) -> None:
    if job.done() or not visitor.has_access(link.params()):
        st.rerun()
    visitor.runs().services.cache.touch(job)


def _draw(job: Job[Any], doing: str, cancel: Callable[[], object] | None, key: str) -> None:
    _keep_or_redraw(job)
    status = job.status()
    details = [duration(status.elapsed)]
    if status.place is not None:
        details = [f"waiting for a worker, place {status.place} in the queue"]
    elif status.progress is not None:
        details.insert(0, status.progress.stage)
        if status.seconds_left is not None and status.elapsed > 1:
            details.append(f"about {duration(status.seconds_left)} left")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fraction = 0.0 if status.progress is None else status.progress.fraction
        st.progress(fraction, text.plain(f"{doing}: {' · '.join(details)}"))
        if cancel is not None:
            st.button("Cancel", key=key, on_click=link.catching_errors(cancel))
