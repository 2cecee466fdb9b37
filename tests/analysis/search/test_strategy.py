"""The search's choices, on landscapes of scores that are made up."""

import numpy as np

from kwcore import RBF, Additive, Linear, Polynomial
from kwcore.analysis.search.strategy import Candidate, Strategy, choose
from kwcore.model.settings import Settings

PLAIN = Settings()
WOBBLE = np.array([1, -1, 1, -1, 0])


def searched(score, switches=None, fixed=(), with_additive=False):
    strategy, tried = Strategy(PLAIN, 0.125, switches or {}, fixed, with_additive), {}
    while new := strategy.next(tried):
        tried |= {candidate: np.full(5, score(*candidate)) for candidate in new}
    return tried


def test_it_climbs_to_a_peak_far_from_where_it_starts():
    def score(kernel, settings):
        off = np.log2(settings.cost / 4096) ** 2 + np.log2(kernel.parameters.get("gamma", 1) * 2048) ** 2
        return 0.9 - off / 400 if kernel.is_radial else 0.2

    assert choose(searched(score)) == Candidate(RBF(1 / 2048), PLAIN.changed(cost=4096))


def test_each_kernel_meets_each_preparation_and_a_fixed_option_stays():
    tried = searched(lambda *_: 0.5, {"unskew": True, "class_weights": "balanced"}, ["cost"])
    assert len({(kernel.name, settings.unskew, settings.class_weights) for kernel, settings in tried}) == 12
    assert {settings.cost for _, settings in tried} == {1}


def test_the_simplest_within_noise_is_taken_but_noise_excuses_no_real_loss():
    linear, pairs, curves = (Candidate(kernel, PLAIN) for kernel in (Linear(), Polynomial(), RBF()))
    tried = {linear: 0.85 + 0.2 * WOBBLE, pairs: 0.897 + 0.02 * WOBBLE, curves: np.full(5, 0.9)}
    assert choose(tried) == pairs
    steady = tried | {pairs: np.full(5, 0.897)}
    assert (choose(steady), choose(steady, exact=True)) == (curves, pairs)


def test_a_skipped_candidate_is_neither_chosen_nor_tried_again():
    tried = searched(lambda kernel, settings: np.nan if settings.cost > 4 else np.log(settings.cost) / 9)
    assert choose(tried).settings.cost == 4


def test_the_additive_kernel_comes_first_is_not_tuned_and_replaces_the_linear():
    tried = searched(lambda *_: 0.5, {"unskew": True, "class_weights": "balanced"}, with_additive=True)
    additive = [Candidate(Additive(), PLAIN.changed(class_weights=weights)) for weights in (None, "balanced")]
    assert [each for each in tried if each.kernel.name in ("additive", "linear")] == additive
    assert next(iter(tried)) == choose(tried) == additive[0]


def test_the_additive_kernel_is_kept_unless_another_is_better_beyond_noise():
    additive, curves = Candidate(Additive(), PLAIN), Candidate(RBF(), PLAIN)
    noisy, steady = ({additive: 0.88 + size * WOBBLE, curves: np.full(5, 0.9)} for size in (0.03, 0.01))
    assert (choose(noisy), choose(steady), choose(steady, exact=True)) == (additive, curves, additive)
