"""The parameter form in the sidebar. Any change trains a new run."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES
from kwcore.analysis.validation.folds import Folding
from kwcore.model.settings import Settings
from kwcore.sentences import words
from kwcore.sentences.glossary import MEANINGS, PARAMETER_HELP
from kwcore.space.kernels import make_kernel
from kwcore.store.run import Recipe, Run
from kwcore.svm.objective import PARAMETERS_OF, TASK_OF
from pages.parts import current, link, text

_HELP = PARAMETER_HELP | {
    "kernel": "Polynomial and linear are written out exactly. RBF and sigmoid are cut at a degree.",
    "svm_type": text.explained(*words.SVM_NAMES.values()),
    "scaling": "Weights compare only between features on a like scale.",
    "gaps": "Gaps are filled with the median or the commonest level of the training rows.",
    "tolerance": "When LIBSVM stops. 0.001 gives about three digits of the weights.",
    "sample": "Train on about this many rows, with the classes in proportion. Empty is all rows.",
    "weighting": "Balanced makes an error on a rare class cost more.",
    "kind": "For scores, the verdict and stability. Group related rows; use row order for a time series.",
    "count": MEANINGS["fold"],
}
_STEPS = {"gamma": 0.01, "coef0": 0.5, "cost": 1.0, "nu": 0.05, "epsilon": 0.05, "tolerance": 0.001}
_FOLD_KINDS = {"stratified": "Shuffled, stratified", "groups": "By a group column", "order": "In row order"}
_MAX_WEIGHTED_CLASSES = 12


def sidebar(run: Run) -> None:
    with st.sidebar:
        if run.imported:
            _imported(run)
        else:
            _Form(run).draw()


class _Form:
    def __init__(self, run: Run) -> None:
        self._run, self._recipe = run, run.recipe
        self._retrain = link.acting(lambda: current.train(run, self._entered()))
        self._drawn: list[str] = []

    def draw(self) -> None:
        kernel, settings = self._recipe.kernel, self._recipe.settings
        self._select("Kernel", "kernel", kernel.name, words.KERNEL_NAMES)
        for name, value in kernel.parameters.items():
            self._number(name, name, value, placeholder="auto" if name == "gamma" else None)
        for name in PARAMETERS_OF[settings.svm_type]:
            self._number(PARAMETER_NAMES[name], name, getattr(settings, name))
        # Folded widgets are not drawn, since each one adds to the time of a redraw.
        with st.expander("More settings", key="more", on_change="rerun") as more:
            if more.open:
                self._more()
        if settings.task != "one-class":
            with st.expander("Folds", key="folds", on_change="rerun") as folds:
                if folds.open:
                    self._folds()

    def _more(self) -> None:
        settings = self._recipe.settings
        types = {key: name for key, name in words.SVM_NAMES.items() if TASK_OF[key] == settings.task}
        self._select("SVM type", "svm_type", settings.svm_type, types)
        self._select("Feature scaling", "scaling", settings.scaling, words.SCALING_NAMES)
        self._select("Gaps", "gaps", settings.gaps, {"fill": "Fill them", "drop": "Drop their rows"})
        if settings.svm_type == "c-svc":
            self._class_weights()
        self._number("Tolerance", "tolerance", settings.tolerance)
        self._number("Sample of rows", "sample", settings.sample, placeholder="all rows")

    def _class_weights(self) -> None:
        weights, classes = self._recipe.settings.class_weights, self._run.class_names
        kinds = {"equal": "Equal", "balanced": "Balanced"}
        if len(classes) <= _MAX_WEIGHTED_CLASSES:
            kinds["own"] = "My own"
        kind = "own" if isinstance(weights, tuple) else weights or "equal"
        self._select("Class weights", "weighting", kind, kinds)
        for place, (name, weight) in enumerate(weights if isinstance(weights, tuple) else ()):
            self._number(f"Weight of {text.code(name)}", f"weight{place}", weight)

    def _folds(self) -> None:
        folding = self._recipe.folding
        self._select("Make folds", "kind", folding.kind, _FOLD_KINDS)
        if folding.kind == "groups":
            self._select(
                "Group column", "group", folding.group, {name: name for name in self._group_columns()}
            )
        self._number("Number of folds", "count", folding.count)

    def _group_columns(self) -> list[str]:
        """Columns that are not features come first: an identifier is the usual group."""
        data = self._run.data
        assert data is not None
        used = set(data.features)
        return sorted(data.table, key=lambda name: (name == data.target, name in used))

    def _select(self, label: str, name: str, value: object, labels: Mapping[str, str]) -> None:
        key, shown = self._key(name, value), labels.__getitem__
        st.selectbox(
            label, list(labels), format_func=shown, key=key, on_change=self._retrain, help=_HELP.get(name)
        )

    def _number(self, label: str, name: str, value: float | None, placeholder: str | None = None) -> None:
        whole = name in ("degree", "count", "sample")
        explained = name in PARAMETER_NAMES
        options: dict[str, Any] = (
            {"step": 1, "format": "%d"} if whole else {"step": _STEPS.get(name, 0.5), "format": "%g"}
        )
        options |= {"key": self._key(name, value), "on_change": self._retrain, "placeholder": placeholder}
        options["value"] = None if placeholder else "min"  # only a box with a placeholder may be emptied
        st.number_input(label, help=None if explained else _HELP.get(name), **options)
        if explained:
            st.caption(_HELP[name])

    def _key(self, name: str, value: object) -> str:
        self._drawn.append(name)
        return link.hold(f"form-{name}", value)

    def _entered(self) -> Recipe:
        recipe = self._recipe
        values: dict[str, Any] = {name: st.session_state.get(f"form-{name}") for name in self._drawn}
        values = {
            name: value for name, value in values.items() if value is not None or name in ("gamma", "sample")
        }
        name = values["kernel"]
        # Another kernel starts from its own defaults, but for gamma: coef0 1 would saturate a sigmoid.
        kernel = make_kernel(name, values if name == recipe.kernel.name else {"gamma": values.get("gamma")})
        settings = vars(recipe.settings) | {
            key: value for key, value in values.items() if key in vars(recipe.settings)
        }
        if "svm_type" in values:
            settings["class_weights"] = self._entered_weights(values)
        folding = recipe.folding
        if "kind" in values:
            group = values.get("group", self._group_columns()[0]) if values["kind"] == "groups" else None
            folding = Folding(values.get("count", folding.count), values["kind"], group)
        return Recipe(kernel, Settings(**settings), folding)

    def _entered_weights(self, values: Mapping[str, Any]) -> str | dict[str, float] | None:
        weighting = values.get("weighting") if values["svm_type"] == "c-svc" else None
        if weighting == "own":
            return {
                name: values.get(f"weight{place}", 1.0) for place, name in enumerate(self._run.class_names)
            }
        return "balanced" if weighting == "balanced" else None


def _imported(run: Run) -> None:
    st.markdown("**An imported model**")
    for name, value in words.settings_of(run.recipe, imported=True).items():
        st.text(f"{name}: {value}")
    if run.data is None:
        st.caption(
            "To change its parameters, add its data on the Data page; a new model is then trained here."
        )
    else:
        text.note("To change its parameters, train a new model on its data. The file does not hold C or nu.")
        st.button("Train a new model", on_click=link.acting(partial(current.train, run)))
