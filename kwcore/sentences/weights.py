"""What the weights say, and how well they describe the model."""

from kwcore.analysis.terms.heatmaps import Heatmap
from kwcore.analysis.terms.ranking import LISTED_TERMS, informative, interactions
from kwcore.analysis.trust.cautions import is_centred
from kwcore.data.cells.raw_table import counted
from kwcore.model.check import Check
from kwcore.model.expansion import Expansion
from kwcore.model.term_table import TermTable
from kwcore.views.parts.wording import mark, sides_of

# Below this share of the largest term, a product may be no more than the solver's own error.
_WORTH_A_MENTION = 0.05


def lead(expansion: Expansion, ranked: TermTable, measure: str) -> str:
    """What the largest interaction says, or the largest term if no interaction is worth a mention."""
    model, sides = expansion.model, sides_of(expansion.model, expansion.classes)
    joint, top = (pick(ranked, model.schema).take(slice(1)) for pick in (interactions, informative))
    if not len(top) or not top.values(measure)[0]:
        return "No feature carries any weight."
    is_joint = len(joint) and abs(joint.values(measure)[0]) >= _WORTH_A_MENTION * abs(top.values(measure)[0])
    top = joint if is_joint else top
    term, toward = top.frame(model.features).iloc[0], sides.toward(top.values(measure)[0])
    levels = [bool(model.schema.indicators[j]) for j in top.factors[0, : term.degree]]
    names = [mark(name) for name in term.features]
    if term.degree == 1:
        return (
            f"{'' if levels[0] else 'Higher '}{names[0]} pushes {toward}, with the largest {measure} of all."
        )
    if model.kernel.is_radial or term.degree > 2 or not is_joint or not is_centred(model):
        among = "Among products of different columns" if is_joint else "Of all terms"
        return f"{among}, {mark(term.term)} has the largest {measure}. Where it is high, it pushes {toward}."
    if all(levels):
        return f"{names[0]} and {names[1]} together push {toward}, beyond their separate effects."
    if any(levels):
        level, number = names if levels[0] else names[::-1]
        return f"With {level}, higher {number} pushes more {toward} than it does otherwise."
    return (
        f"{names[0]} and {names[1]} on the same side of their averages push {toward}, "
        "beyond their separate effects."
    )


def check_sentence(check: Check, cut: int) -> str:
    where = f"{len(check.model_values):,} {'rows' if check.on_data else 'support vectors'}"
    error = f"{check.largest_error:.2g}"
    if check.quality == "exact":
        return f"Exact: on {where}, the terms give the model's own decision values to within {error}."
    if check.exact:
        return (
            f"Do not trust these weights: on {where}, "
            f"rounding takes their sum up to {error} from the model's "
            f"own decision values. {'Lower gamma or the degree' if check.scaled else 'Scale the features'}."
        )
    fit = f"{check.r2:.4f}" if check.r2 > -10 else "far below 0"
    figures = f"cut at degree {cut}; on {where}, R² {fit}, largest error {error}"
    if check.quality == "poor":
        remedy = " or lower gamma" if check.scaled else ", lower gamma or scale the features"
        return (
            f"These terms do not describe the model ({figures}). Raise the cut{remedy}. "
            "Interactions and Explain work from the model itself, and stay exact."
        )
    return f"{'A close' if check.quality == 'good' else 'Only a rough'} approximation: {figures}."


def terms_note(found: int, listed: int, has_grey: bool) -> str:
    note = f"{counted(found, 'term')}."
    if found > LISTED_TERMS:
        note += f" The download holds the largest {LISTED_TERMS:,}; Share has them all."
    if listed == LISTED_TERMS:
        note += f" Search covers the largest {listed:,} that pass the filters, which cover all terms."
    return note + " Grey terms multiply levels of one column, and are no interactions." * has_grey


def heatmap_notes(heatmap: Heatmap, expansion: Expansion) -> list[str]:
    notes, kernel = [], expansion.model.kernel
    if len(heatmap.names) < heatmap.feature_count:
        notes.append(f"These are the {len(heatmap.names)} strongest of {heatmap.feature_count:,} features.")
    if heatmap.kind == "gathered":
        degrees = " and ".join(map(str, expansion.degrees[:3])) + ", …" * (len(expansion.degrees) > 3)
        notes.append(
            f"With coef0 0 this kernel has only terms of degree {degrees}, "
            "so no pair has a weight of its own. "
            "Each cell gathers the terms that hold both features. Set coef0 to 1 to get degree-2 terms."
        )
    elif kernel.last_degree == 1:
        notes.append(
            "A linear model has no products, so every pair is zero. Choose a polynomial kernel for pairs."
        )
    elif heatmap.kind == "pairs" and 2 not in expansion.degrees:
        notes.append(
            f"Up to degree {expansion.max_degree}, this series has no products. Raise the cut to see some."
        )
    if kernel.is_radial:
        notes.append(
            "An RBF product is no evidence of an interaction, since it also offsets the kernel's bell shape. "
            "Interactions measures pairs directly."
        )
    return notes
