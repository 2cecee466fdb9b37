"""The kernel and its parameters, in the sidebar of whoever has asked for them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kwcore.analysis.validation.folds import Folding
from kwcore.model.settings import OPTIONS
from kwcore.options import Option
from kwcore.store.run import Recipe, Run
from kwcore.svm.objective import TASK_OF
from kwcore.views.explore.curves import LESSONS
from kwcore.views.parts import wording
from kwcore.views.parts.glossary import MEANINGS
from kwcore.workspace import recipes
from pages.controls import best_model
from pages.parts import current, link, text, visitor, widgets

_KERNEL_HELP = (
    "The shape of the model. Additive has a curve for each column, and needs no tuning. Polynomial and "
    "linear have a weight for each product of columns. So have RBF and sigmoid, up to a degree."
)
_OPEN = "whether the sidebar is open, by file"
_FOLDS_HELP = "Which rows are kept apart for scores and findings. Related rows must not be split."
_FOLD_KINDS = {
    "auto": "As the table calls for",
    "stratified": "Shuffled",
    "groups": "By a group column",
    "order": "In order of time",
}
_FOLD_COUNT = Option("count", "Number of folds", MEANINGS["fold"], 5, int)
_OWN_WEIGHTS = "own"
_MAX_WEIGHTED_CLASSES = 12


def sidebar(run: Run, trains: bool) -> None:
    """Draws it, and here its button. A change makes a new run, and `trains` that or leaves it to Train."""
    is_open = st.session_state.setdefault(_OPEN, {}).get(run.main_file, recipes.was_chosen(run))
    st.button(
        "Hide settings" if is_open else "Kernel and settings",
        key="settings",
        type="tertiary",
        icon=":material/tune:",
        on_click=st.session_state[_OPEN].update,
        args=({run.main_file: not is_open},),
    )
    if not is_open:
        return
    with st.sidebar:
        if run.imported:
            _imported(run)
        else:
            _Form(run, current.train if trains else _revise).draw()
        if trains:
            best_model.button(run, width="stretch")


def kernel_choice(run: Run) -> None:
    """For the side of Train. Its parameters then appear in the sidebar."""
    _Form(run, _revise).kernel(width=150)


def _revise(run: Run, recipe: Recipe) -> None:
    link.move_to(visitor.runs().revise(run, recipe).id)


class _Form:
    """Each widget changes its own part of the run's recipe, and hands the result to `take`."""

    def __init__(self, run: Run, take: Callable[[Run, Recipe], None]) -> None:
        self._run, self._recipe, self._take = run, run.recipe, take

    def draw(self) -> None:
        kernel, settings = self._recipe.kernel, self._recipe.settings
        if self._take is current.train:
            self.kernel()
        for name, option in kernel.options().items():
            self._option(option, kernel.parameters[name], partial(self._with_parameter, name))
        for name, value in settings.tunable.items():
            self._option(OPTIONS[name], value, partial(self._with_setting, name))
        # Folded widgets are not drawn, since each one adds to the time of a redraw.
        with st.expander("More settings", key="more", on_change="rerun") as more:
            if more.open:
                self._more()
        if settings.task != "one-class":
            with st.expander("Folds", key="folds", on_change="rerun") as folds:
                if folds.open:
                    self._folds()

    def kernel(self, **options: Any) -> None:
        assert self._run.data is not None
        labels = recipes.kernels_for(self._run.data, self._recipe.settings.task)
        self._select(
            "kernel", "Kernel", self._recipe.kernel.name, labels, self._with_kernel, _KERNEL_HELP, **options
        )

    def _more(self) -> None:
        settings, data = self._recipe.settings, self._run.data
        assert data is not None
        for name, option in OPTIONS.items():
            if name == "svm_type":
                types = {key: label for key, label in option.choices.items() if TASK_OF[key] == settings.task}
                self._option(replace(option, choices=types), settings.svm_type, self._with_type)
            elif name == "class_weights" and option.applies(settings.svm_type):
                self._class_weights(option)
            elif name in recipes.PREPARATION_OPTIONS and self._recipe.kernel.is_learned:
                continue
            elif name == "probability":
                continue  # the pages give chances for every model
            elif name == "min_count" and not any(column.is_split for column in data.columns):
                continue
            elif option.applies(settings.svm_type) and not option.tunable:
                self._option(option, settings.parameters[name], partial(self._with_setting, name))

    def _class_weights(self, option: Option) -> None:
        weights, classes = self._recipe.settings.class_weights, self._run.class_names
        own = dict.fromkeys(classes, 1.0) | dict(weights if isinstance(weights, tuple) else ())
        if len(classes) <= _MAX_WEIGHTED_CLASSES:
            option = replace(option, choices={**option.choices, _OWN_WEIGHTS: "My own"})

        def weighted(kind: str | None) -> Recipe:
            return self._with_setting(option.name, own if kind == _OWN_WEIGHTS else kind)

        def with_weight(name: str, weight: float) -> Recipe:
            return self._with_setting(option.name, own | {name: weight})

        self._option(option, _OWN_WEIGHTS if isinstance(weights, tuple) else weights, weighted)
        for place, name in enumerate(own if isinstance(weights, tuple) else ()):
            weight = Option(f"weight{place}", f"Weight of {text.code(name)}", "", 1.0, step=0.5)
            self._option(weight, own[name], partial(with_weight, name))

    def _folds(self) -> None:
        folding, data = self._recipe.folding, self._run.data
        assert data is not None
        # Columns that are not features come first: an identifier is the usual group.
        used = set(data.features)
        columns = sorted(data.table, key=lambda name: (name == data.target, name in used))

        def with_folds(kind: str, group: str | None = columns[0], count: int = folding.count) -> Recipe:
            return replace(self._recipe, folding=Folding(count, kind, group if kind == "groups" else None))

        self._select("kind", "Make folds", folding.kind, _FOLD_KINDS, with_folds, _FOLDS_HELP)
        if folding.kind == "groups":
            names = {name: name for name in columns}
            self._select("group", "Group column", folding.group, names, partial(with_folds, "groups"))
        self._option(_FOLD_COUNT, folding.count, partial(with_folds, folding.kind, folding.group))

    def _with_kernel(self, name: str) -> Recipe:
        assert self._run.data is not None
        return recipes.for_kernel(self._recipe, self._run.data, name)

    def _with_parameter(self, name: str, value: object) -> Recipe:
        return replace(self._recipe, kernel=self._recipe.kernel.changed(**{name: value}))

    def _with_setting(self, name: str, value: object) -> Recipe:
        return replace(self._recipe, settings=self._recipe.settings.changed(**{name: value}))

    def _with_type(self, svm_type: str) -> Recipe:
        return replace(self._recipe, settings=self._recipe.settings.for_type(svm_type))

    def _option(self, option: Option, value: object, revise: Callable[[Any], Recipe]) -> None:
        name, about = option.name, None if option.tunable else option.help or None
        if option.kind is str:
            labels = ({"": option.unset} if option.unset else {}) | dict(option.choices)
            self._select(name, option.label, value or "", labels, lambda word: revise(word or None), about)
        elif option.kind is bool:
            self._widget(st.checkbox, name, option.label, value, revise, help=about)
        elif option.choices:
            typed = "" if value is None else value if isinstance(value, str) else f"{value:g}"
            box = partial(st.text_input, placeholder=option.unset, help=about)
            self._widget(
                box,
                name,
                option.label,
                typed,
                lambda new: revise(option.parse(new.strip()) if new.strip() else None),
            )
        else:
            style: dict[str, Any] = {
                "step": option.kind(option.step),
                "format": "%d" if option.kind is int else "%g",
            }
            # Only a box with a placeholder may be emptied.
            style |= {"value": None, "placeholder": option.unset} if option.unset else {}
            self._widget(partial(st.number_input, **style), name, option.label, value, revise, help=about)
        if option.tunable:
            st.caption(LESSONS.get(name, option.help) if self._recipe.kernel.is_learned else option.help)

    def _select(
        self, name: str, label: str, value: object, labels: Mapping[str, str],
        revise: Callable[[Any], Recipe], about: str | None = None, **options: Any,
    ) -> None:  # fmt: skip
        box = partial(st.selectbox, format_func=labels.__getitem__, help=about)
        self._widget(box, name, label, value, revise, options=list(labels), **options)

    def _widget(
        self, widget: Callable[..., Any], name: str, label: str, value: object,
        revise: Callable[[Any], Recipe], **options: Any,
    ) -> None:  # fmt: skip
        def change(new: object) -> None:
            self._run = current.run()  # the same request may have changed another widget first
            self._recipe = self._run.recipe
            st.session_state[_OPEN][self._run.main_file] = True
            self._take(self._run, revise(new))

        widgets.controlled(widget, label, f"form-{name}", value, link.catching_errors(change), **options)


def _imported(run: Run) -> None:
    st.markdown("**An imported model**")
    for name, value in wording.settings_of(run.recipe, imported=True).items():
        st.text(f"{name}: {value}")
    if run.data is None:
        st.caption(
            "To change its parameters, add its data on the Data page; a new model is then trained here."
        )
    else:
        text.note("To change its parameters, train a new model on its data. The file does not hold C or nu.")
        st.button("Train a new model", on_click=link.catching_errors(partial(current.train, run)))
