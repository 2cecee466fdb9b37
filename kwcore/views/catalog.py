"""Which views each page lists. The report and a publication draw from the same lists."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kwcore.views.explain.optimum import best_settings, has_settings, smallest_change
from kwcore.views.explain.profiler import row_profiles
from kwcore.views.explain.ranked_list import ranked_list
from kwcore.views.explain.row import one_row
from kwcore.views.explain.summary import many_rows
from kwcore.views.explore.comparison import compared_runs
from kwcore.views.explore.new_file import scored_file
from kwcore.views.explore.search import exact_alternative, whole_search
from kwcore.views.explore.sweep import whole_sweep
from kwcore.views.interactions.groups import notable_groups
from kwcore.views.interactions.importance import what_matters
from kwcore.views.interactions.pair import one_pair
from kwcore.views.interactions.pairs import all_pairs
from kwcore.views.interactions.stability import is_tested, stable_terms
from kwcore.views.parts.section import Section
from kwcore.views.shared.columns import background_note
from kwcore.views.shared.groups import has_groups
from kwcore.views.shared.scores import flaw_if_any
from kwcore.views.train.boundary import decision_boundary
from kwcore.views.train.breakdown import scores_by_group
from kwcore.views.train.probabilities import prediction_ranges
from kwcore.views.train.scores import model_scores, second_file_scores
from kwcore.views.train.settings import settings_table, training_remarks
from kwcore.views.train.threshold import one_threshold
from kwcore.views.weights.check import brief_check, folded_check, full_check
from kwcore.views.weights.classes import all_classes
from kwcore.views.weights.curves import all_curves
from kwcore.views.weights.findings import main_findings, other_findings
from kwcore.views.weights.heatmap import pair_heatmap
from kwcore.views.weights.question import question
from kwcore.views.weights.terms import largest_terms
from kwcore.views.weights.words import has_words, main_words
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import Choice
from kwcore.workspace.open_run import OpenRun

View = Callable[[OpenRun], Section]
Condition = Callable[[OpenRun], bool]


def always(opened: OpenRun) -> bool:
    return True


def never(opened: OpenRun) -> bool:
    return False


def has_findings(opened: OpenRun) -> bool:
    return opened.can_refit


def has_many_classes(opened: OpenRun) -> bool:
    return len(opened.model.classes) > 2


def has_pairs(opened: OpenRun) -> bool:
    return opened.model.kernel.last_degree != 1


def has_curves(opened: OpenRun) -> bool:
    return opened.model.kernel.is_learned


def has_series(opened: OpenRun) -> bool:
    """Whether its terms are products of features, and not curves."""
    return not opened.model.kernel.is_learned


def names_a_row(opened: OpenRun) -> bool:
    return "row" in opened.params or "edits" in opened.params


def was_searched(opened: OpenRun) -> bool:
    return opened.search() is not None


def shows_no_check(opened: OpenRun) -> bool:
    return opened.params.get("weights") != "check"


@dataclass(frozen=True)
class Listed:
    """A view on its page. Without a `tab` it shows under every tab."""

    view: View
    tab: str = ""
    """Its token in the link, under the page's name. Old links rely on it."""
    label: str = ""
    on_page: Condition = always
    in_report: Condition | None = None
    """By default, it is in the report when it is on the page."""
    in_publication: Condition = always
    """Saves the work of a view that is slow, or of which the filter would leave nothing useful."""


PAGES: dict[str, list[Listed]] = {
    "weights": [
        Listed(question),
        Listed(main_findings),
        Listed(all_classes, "overview", "All classes", has_many_classes),
        Listed(main_words, "words", "Words", has_words),
        Listed(pair_heatmap, "heatmap", "Heatmap", in_report=has_pairs),
        Listed(all_curves, "curves", "Curves", has_curves),
        Listed(largest_terms, "terms", "Ranked terms"),
        Listed(full_check, "check", "Check", in_report=never),
        Listed(other_findings, on_page=has_findings),
        Listed(brief_check, on_page=shows_no_check, in_report=never),
        Listed(folded_check, on_page=never, in_report=always),
    ],
    "interactions": [
        Listed(all_pairs, "strengths", "Pairs"),
        Listed(one_pair, "pair", "One pair", in_report=has_pairs),
        Listed(notable_groups, "groups", "Groups", has_groups),
        Listed(what_matters, "own", "What matters"),
        Listed(
            stable_terms, "stability", "Stability", has_series, in_report=is_tested, in_publication=is_tested
        ),
        Listed(flaw_if_any, in_report=never),
        Listed(background_note, on_page=never, in_report=always),
    ],
    "explain": [
        Listed(one_row, "row", "One row", in_report=names_a_row),
        Listed(row_profiles, "whatif", "What if", in_report=never, in_publication=never),
        Listed(smallest_change, "whatif", "What if", has_settings, in_report=never, in_publication=never),
        Listed(best_settings, "best", "Best settings", has_settings, in_report=never, in_publication=never),
        Listed(ranked_list, "file", "Ranked list", in_report=never),
        Listed(many_rows, "summary", "Many rows"),
    ],
    "train": [
        Listed(model_scores),
        Listed(prediction_ranges),
        Listed(training_remarks, in_report=never),
        Listed(exact_alternative, in_report=never),
        Listed(one_threshold),
        Listed(scores_by_group),
        Listed(decision_boundary, in_report=never, in_publication=never),
        Listed(second_file_scores),
        Listed(settings_table, on_page=never, in_report=always),
    ],
    "explore": [
        Listed(whole_search, "search", "The search", was_searched),
        Listed(whole_sweep, "grid", "Grid"),
        Listed(whole_sweep, "paths", "Weight paths", in_report=never, in_publication=never),
        Listed(whole_sweep, "persists", "What persists", in_report=never, in_publication=never),
        Listed(compared_runs, "compare", "Compare"),
        Listed(scored_file, "file", "A new file", in_report=never, in_publication=never),
    ],
}


def tabs(page: str, opened: OpenRun) -> Choice[str]:
    """The page's tabs for this run, and the one that a link opens on if it names none."""
    labels = {each.tab: each.label for each in PAGES[page] if each.tab and each.on_page(opened)}
    return link_choices.labelled(page, labels, first_tab(page, opened))


def page_views(page: str, opened: OpenRun) -> list[Listed]:
    """What the page shows under the link's tab, in reading order."""
    tab = tabs(page, opened).read(opened.params) if any(each.tab for each in PAGES[page]) else ""
    return [each for each in PAGES[page] if each.tab in ("", tab) and each.on_page(opened)]


def report_views(page: str, opened: OpenRun) -> list[Listed]:
    """What a reader who cannot click is shown of the page."""
    return [each for each in PAGES[page] if (each.in_report or each.on_page)(opened)]


def published_views(page: str, opened: OpenRun) -> list[Listed]:
    """What a publication works out: all that the page shows under any tab, and all that the report shows."""
    untabbed = replace(opened, params={name: value for name, value in opened.params.items() if name != page})
    reported = report_views(page, opened)
    return [
        each
        for each in PAGES[page]
        if (each.on_page(untabbed) or each in reported) and each.in_publication(opened)
    ]


def first_tab(page: str, opened: OpenRun) -> str:
    """An empty token stands for the first that is listed."""
    match page:
        case "weights" if "classes" in opened.params or not has_many_classes(opened):
            without_pairs = "curves" if has_curves(opened) else "terms"
            return "words" if has_words(opened) else "heatmap" if has_pairs(opened) else without_pairs
        case "interactions" if not has_pairs(opened):
            return "own"
        case "explore" if "sweep" in opened.params:
            return "grid"
    return ""
