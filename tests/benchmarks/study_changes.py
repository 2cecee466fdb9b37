"""How often a repeat names a change that is not there, and how often it names a planted one."""

from kwcore import read_data
from kwcore.analysis.changes.effects import effect_changes
from kwcore.analysis.validation.folds import Folding
from tests.months import of_leaving, of_spend

PAIRS_OF_FILES, FEWER, ROWS = 150, 50, 600
KINDS = {"spend": (of_spend, None), "left": (of_leaving, ("no", "yes"))}


def changed(target, seed, **planted):
    make, classes = KINDS[target]
    tables = make(2 * seed, ROWS), make(2 * seed + 1, ROWS, **planted)
    return effect_changes(*(read_data(table, target) for table in tables), classes, Folding()).changed


if __name__ == "__main__":
    for target in KINDS:
        alike = sum(bool(changed(target, seed)) for seed in range(PAIRS_OF_FILES))
        shifted = sum(bool(changed(target, seed, older=0.8)) for seed in range(FEWER))
        named = sum(changed(target, seed, age=0.6) == (("age",),) for seed in range(FEWER))
        print(
            f"{target}: a change in {alike} of {PAIRS_OF_FILES} like files, and in {shifted} of "
            f"{FEWER} with other customers; the planted one, alone, in {named} of {FEWER}",
            flush=True,
        )
