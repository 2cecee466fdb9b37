"""A publication's link: previewing it, publishing it, and opening it."""

import logging
from functools import partial

from kwcore.export.publication.document import Publication
from kwcore.export.publication.publishing import publication_of
from kwcore.jobs.job import Job, JobError
from kwcore.store.database import NotFound
from kwcore.store.run import Run
from kwcore.workspace import next_links
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs

_PREVIEW = "preview"


def preview(opened: OpenRun) -> Job[Publication]:
    """What would be published, with the title and note as they are now."""
    entry, services = opened.runs.entry(opened.run), opened.services
    key = (entry.id, _PREVIEW, entry.title, entry.note, *sorted(opened.params.items()))
    return services.cache.job(key, partial(services.publishers.submit, partial(publication_of, opened)))


def forget_previews(runs: Runs, run: Run) -> None:
    """The next preview takes in what has been worked out since, such as more cells of a sweep."""
    runs.services.cache.forget(lambda key: key[:2] == (run.id, _PREVIEW))


def publish(runs: Runs, run: Run, publication: Publication) -> str:
    """Gives the id of the link. A link that the run already has keeps its id, and shows this from now on."""
    runs.require_own(run)
    return runs.services.links.publish(run.id, publication.to_bytes())


def published(runs: Runs, link_id: str) -> Job[Publication]:
    """What a link shows. It is ready at once, unless the link is from store format 2 and not yet opened."""
    services = runs.services
    if (moment := services.links.published_at(link_id)) is None:
        start = partial(services.publishers.submit, partial(_publish_old_link, runs, link_id))
        return services.cache.job((link_id, "first publication"), start)

    def read() -> Publication:
        return Publication.from_bytes(services.links.content(link_id))

    return Job.finished(services.cache.value((link_id, "publication", moment), read))


def _publish_old_link(runs: Runs, link_id: str) -> Publication:
    """With the choices of a new link, and the owner's latest sweep."""
    links = runs.services.links
    if (run_id := links.run_behind(link_id)) is None:
        raise NotFound()
    try:
        run = runs.open(run_id)
        sweeps = [each for each in runs.services.sweeps.of_run(run, run.owner) if each.run == run.id]
        latest = {"sweep": sweeps[0].id} if sweeps else {}
        publication = publication_of(OpenRun(runs, run, next_links.new_link(run) | latest))
    except Exception:  # its text is for the owner, and may quote a cell
        logging.getLogger(__name__).exception("A link could not be published")
        raise JobError("These results could not be prepared. The server log has the details.") from None
    links.fill(link_id, publication.to_bytes())
    return publication
