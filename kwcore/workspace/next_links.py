"""The link that follows an action, with those of the old link's choices that still hold."""

from kwcore.store.run import Run
from kwcore.workspace.link_choices import (
    OF_THE_KERNEL,
    OF_THE_TASK,
    OF_THE_THRESHOLD,
    Params,
    choices_without_rows,
    pair_token,
)


def new_link(run: Run) -> dict[str, str]:
    """With many classes it names the two largest as its pair. Without curves, it opens on all of them."""
    sizes = run.class_sizes
    if len(sizes) < 3:
        return {"run": run.id}
    largest = sorted(range(len(sizes)), key=lambda place: -sizes[place])[:2]
    link = {"run": run.id, "classes": pair_token(*largest)}
    return link if run.recipe.kernel.is_learned else link | {"weights": "overview"}


def carried_over(params: Params, old: Run, new: Run) -> dict[str, str]:
    """The link of `new`, with those view choices that still apply to it."""
    if old.data_id != new.data_id:
        return with_second_file(params, new_link(new))
    stale: tuple[str, ...] = ()
    before, after = old.recipe.kernel, new.recipe.kernel
    if (before.name, before.last_degree, _has_offset(old)) != (
        after.name,
        after.last_degree,
        _has_offset(new),
    ):
        stale += OF_THE_KERNEL
    if before.is_learned != after.is_learned:  # the one has a term for a column, the other for each level
        stale += ("feature", "open", "measure", "show", "weights", "interactions")
    settings, changed = old.recipe.settings, new.recipe.settings
    if (settings.task, settings.gaps) != (changed.task, changed.gaps):
        stale += OF_THE_TASK
    if changed.task == "one-class" and params.get("interactions") == "groups":
        stale += ("interactions",)
    stale += ("explore",) * (params.get("explore") == "search")  # only the run that it chose has it
    kept = {name: value for name, value in params.items() if name not in stale} | {"run": new.id}
    return new_link(new) | kept if "classes" in stale or "weights" in stale or old.model is None else kept


def for_search(params: Params, old: Run, new: Run) -> dict[str, str]:
    """The link of the run whose model a search will choose, whatever its kernel."""
    return {
        name: value for name, value in carried_over(params, old, new).items() if name not in OF_THE_KERNEL
    }


def for_scoring(params: Params, second: Run) -> dict[str, str]:
    """The link that shows how a run does on a second file."""
    kept = {name: value for name, value in choices_without_rows(params).items() if name != "among"}
    return kept | {"rows": second.id, "explore": "file"}


def for_repeat(params: Params, old: Run, new: Run) -> dict[str, str]:
    """The link that shows what changed from `old`. Its threshold holds for as long as the classes do."""
    names = ("classes", "goal", *OF_THE_THRESHOLD) if old.class_names == new.class_names else ()
    kept = {name: params[name] for name in names if name in params}
    return new_link(new) | kept | {"other": old.id, "explore": "compare"}


def with_second_file(params: Params, new: Params) -> dict[str, str]:
    """The link `new`, with the second file that `params` name."""
    return {**new, **({"rows": params["rows"]} if "rows" in params else {})}


def _has_offset(run: Run) -> bool:
    return bool(run.recipe.kernel.offset)
