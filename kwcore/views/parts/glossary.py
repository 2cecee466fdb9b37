"""The technical words that the pages and the report use, and what each means."""

import re
from collections.abc import Iterable

from kwcore.model.settings import OPTIONS
from kwcore.space.kernels import KERNEL_OPTIONS
from kwcore.views.parts.wording import pieces

MEANINGS = {
    "C-SVC": "An SVM that predicts classes, with its errors priced by C.",
    "nu-SVC": "An SVM that predicts classes, with its errors limited by nu.",
    "epsilon-SVR": "An SVM that predicts a quantity, and ignores errors below epsilon.",
    "nu-SVR": "An SVM that predicts a quantity, with its errors limited by nu.",
    "one-class": "An SVM with no target. It learns what usual rows look like, and calls the others outliers.",
    "RBF": "A kernel under which rows count as alike when they are close. It can follow any smooth shape.",
    "sigmoid": "An S-shaped kernel, like a neural network's unit.",
    **{
        each.label: each.help
        for each in (KERNEL_OPTIONS | OPTIONS).values()
        if each.tunable and each.kind is float
    },
    "term": "One feature, or a product of features. Its degree is the number of features in it; "
    "the term named (constant) has none.",
    "decision value": "The number that the model works out for a row. Its sign picks the class, and the "
    "further from 0, the clearer the case. For a quantity, it is the prediction.",
    "intercept": "The part of the decision value that is the same for every row.",
    "support vector": "A training row that the model keeps: one near the boundary, or hard to predict.",
    "cut": "RBF and sigmoid have terms of every degree, without end. Only those up to the cut are listed.",
    "‖w‖²": "The sum of all the squared weights.",
    "standardised": "Shifted and divided, so that the average is 0 and the standard deviation 1.",
    "fold": "One part of the rows. Each part in turn is predicted by a model that is trained on the others.",
    "stratified": "With each class in the same proportion as in the whole.",
    "balanced accuracy": "The mean of each class's own accuracy, so that a rare class counts as much.",
    "AUC": "How often the model ranks two rows of different classes rightly: 0.5 by chance, 1 at best.",
    "R²": "The share of the variation that is matched: 1 is all of it, and 0 no more than the average does.",
    "standard error": "How much a score would vary by chance, judging by its spread over the folds.",
    "strength": "How far two columns together move the decision value, beyond what each does alone.",
    "held out": "Predicted by a model that was trained without that row, as a new row would be.",
    "Brier score": "The mean squared gap between a chance and what happened. Lower is better.",
    "background": "The rows whose values stand in for a column while it is treated as unknown.",
    "Shapley value": "A column's share of a prediction: what knowing it adds, averaged over every order in "
    "which the columns could become known.",
}
# A hyphen joins words, so that "C" is not found in "C-SVC".
_PATTERNS = {word: re.compile(rf"(?<![\w-]){re.escape(word)}s?(?![\w-])", re.I) for word in MEANINGS}


def meanings_in(sentences: Iterable[str]) -> dict[str, str]:
    """The technical words of the sentences. A marked name is the user's, and never one of them."""
    ours = "\n".join(text for sentence in sentences for text, marked in pieces(sentence) if not marked)
    present = [word for word in MEANINGS if word.lower() in ours.lower()]  # far quicker than the patterns
    return {word: MEANINGS[word] for word in present if _PATTERNS[word].search(ours)}
