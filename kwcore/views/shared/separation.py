"""What the folds kept apart, in one line."""

from kwcore.analysis.validation.folds import Separation
from kwcore.views.parts.wording import mark


def separation_sentence(separation: Separation | None) -> str:
    """What the folds kept apart, and why."""
    if separation is None:
        return ""
    kind, columns, count, was_asked_for = separation
    names = " and ".join(map(mark, columns))
    what, why = {
        "rows": ("Rows were shuffled into folds", "nothing shows that any belong together"),
        "copies": (
            f"Copies of a row stayed in one fold ({count:,} distinct rows)",
            "a copy would give its row away",
        ),
        "groups": (
            f"Rows with the same {names} stayed in one fold ({count:,} groups)",
            "a model could recognise them",
        ),
        "blocks": (f"Rows stayed together in {count:,} runs", "neighbours in the file are alike"),
        "order": (
            f"Later rows were predicted from earlier ones, by {names or 'their order in the file'}",
            "a model cannot know the future" if columns else "the target drifts along it",
        ),
    }[kind]
    return f"{what}, as you chose." if was_asked_for and kind != "copies" else f"{what}, since {why}."
