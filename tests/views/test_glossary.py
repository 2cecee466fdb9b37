import pytest

from kwcore.views.parts.glossary import meanings_in
from kwcore.views.parts.wording import mark


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Support vectors over 5 folds.", {"support vector", "fold"}),
        ("C-SVC, Linear", {"C-SVC"}),
        ("nu-SVR, C 1", {"nu-SVR", "C"}),
        ("98% of ‖w‖² kept, R² 0.9", {"‖w‖²", "R²"}),
        ("Glossy folders determine nothing.", set()),
        (f"Higher {mark('loss')} pushes toward {mark('C')}.", set()),
    ],
)
def test_only_whole_words_of_our_own_are_explained(sentence, expected):
    assert set(meanings_in([sentence])) == expected
