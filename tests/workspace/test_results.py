from functools import partial

import numpy as np
import pytest

from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Stored, Work, immediate, result
from kwcore.workspace.runs import Runs
from tests.reference import mixed_table
from tests.workspace.steps import table_file, trained


@pytest.fixture(scope="module")
def opened(services):
    runs = Runs(services, "owner of the results")
    return partial(OpenRun, runs, trained(runs, runs.from_files([table_file(mixed_table(rows=60))])))


def test_a_result_is_worked_out_once_for_its_arguments_and_the_choices_that_it_reads(opened):
    calls = []

    @immediate("seed")
    def shifted(opened, values):
        calls.append(1)
        return values.sum() + link_choices.seed(opened.params)

    asked = [({}, [1, 2]), ({"row": "3"}, [1, 2]), ({"seed": "5"}, [1, 2]), ({}, [1, 3])]
    assert [shifted(opened(params), np.array(values)) for params, values in asked] == [3, 3, 8, 4]
    assert len(calls) == 3


def test_a_result_cannot_read_a_choice_that_is_not_in_its_key(opened):
    @result("seed")
    def size(opened):
        return Work(partial(len, opened.background), operations=0)

    with pytest.raises(RuntimeError, match="background"):
        size(opened({}))


def test_a_stored_result_outlasts_the_cache_and_is_found_without_starting_work(opened):
    @result("classes", stored=Stored("digits", list, tuple))
    def digits(opened):
        return Work(partial(divmod, 17, 10))

    run = opened({})
    assert digits.if_started(run) is None
    assert digits(run).result() == (1, 7)
    assert run.services.store.result(run.run.id, "digits 0-1") == [1, 7]
    run.services.cache.forget(lambda key: True)
    assert digits.if_started(run).result() == (1, 7)
