"""Showing work that is under way, with its place in the queue and a way to cancel it."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from kwcore.errors import InputError
from kwcore.jobs.job import Cancelled, Job
from kwcore.sentences.words import duration
from pages.parts import text, visitor

T = TypeVar("T")

POLL_SECONDS = 0.5


def ready(job: Job[T], doing: str, patience: float = 0.6) -> T | None:
    """The job's result. Until there is one, its progress or failure is drawn here, and None is returned."""
    if not job.wait(patience):
        follow(job, doing, job.cancel if visitor.runs().started(job) else None)
    elif job.error is None:
        return job.result()
    else:
        show_failure(job, doing)
    return None


def needed(job: Job[T], doing: str) -> T:
    """Like `ready`, where the rest of the page cannot be drawn without it."""
    if (result := ready(job, doing, patience=1.0)) is None:
        st.stop()
    return result


def show_failure(job: Job[Any], doing: str) -> None:
    if isinstance(job.error, Cancelled):
        st.caption(f"{doing} was cancelled.")
    else:
        text.refuse(job.error)
    offer_retry(job, doing)


def offer_retry(job: Job[Any], doing: str) -> None:
    if type(job.error) is not InputError:  # a refusal would only come again
        st.button("Try again", key=f"retry-{doing}", on_click=visitor.runs().services.board.drop, args=(job,))


def follow(
    job: Job[Any], doing: str, cancel: Callable[[], None] | None, below: Callable[[], None] | None = None
) -> None:
    @st.fragment(run_every=POLL_SECONDS if below is None else 2 * POLL_SECONDS)
    def progress() -> None:
        _draw(job, doing, cancel)
        if below is not None:
            below()

    progress()


def quietly(job: Job[Any], doing: str) -> None:
    """A line of small text until the job ends, for work that nobody has to wait for."""

    @st.fragment(run_every=2 * POLL_SECONDS)
    def caption() -> None:
        _keep_or_redraw(job)
        st.caption(doing)

    caption()


def _keep_or_redraw(job: Job[Any]) -> None:
    if job.done:
        st.rerun()
    visitor.runs().services.board.touch(job)


def _draw(job: Job[Any], doing: str, cancel: Callable[[], None] | None) -> None:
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
            st.button("Cancel", key=f"cancel-{doing}", on_click=cancel)
