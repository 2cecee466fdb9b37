import threading

import pytest

from kwcore.space import cores


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setattr(cores, "blas_threads", lambda: 3)


def test_results_keep_the_order_of_the_items():
    assert cores.spread(lambda item: item * item, range(500)) == [item * item for item in range(500)]


def test_a_fault_on_another_thread_reaches_the_caller():
    caller, all_busy = threading.current_thread(), threading.Barrier(3, timeout=30)

    def work(_):
        all_busy.wait()
        if threading.current_thread() is not caller:
            raise MemoryError

    with pytest.raises(MemoryError):
        cores.spread(work, range(3))
