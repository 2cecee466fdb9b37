import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.analysis.effects.rows import calculation, row_values
from kwcore.analysis.whatif.aim import Aim
from kwcore.analysis.whatif.profiles import profile_grids, profiles


@pytest.mark.parametrize(
    ("kernel", "target"),
    [(kwcore.Additive(), "strength"), (kwcore.Additive(), "grade"), (kwcore.RBF(), "strength")],
    ids=["additive", "three classes", "rbf"],
)
def test_each_point_is_what_the_changed_row_of_the_file_gets(kernel, target):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform([150, 120], [500, 240], (200, 2)), columns=["cement", "water"])
    table["plant"] = rng.choice(["east", "north", "west"], 200)
    strength = (
        90 * np.exp(-1.5 * table.water / table.cement) + 5 * (table.plant == "east") + rng.normal(0, 4, 200)
    )
    table[target] = strength if target == "strength" else pd.qcut(strength, 3, labels=list("abc")).astype(str)
    data = kwcore.read_data(
        table, target, steps=[{"step": "ratio", "of": ["water", "cement"], "name": "ratio"}]
    )
    model = kwcore.train(data, kernel).validated
    grids = profile_grids(model, data, ["water", "plant"])
    row, parts = row_values(model, data, 3, {}), calculation(model, data, 3, {})
    lines = profiles(Aim(model, 1), row, parts, grids, model.familiarity)

    changed = pd.DataFrame([dict(table.iloc[3]) | {line.column: line.value} for line in lines.itertuples()])
    expected = model.probabilities(changed)["b"] if model.classes else model.predict(changed)
    np.testing.assert_allclose(lines.result, expected)
    assert lines.value[lines.is_current].tolist() == [table.water[3], table.plant[3]]
    assert lines.unfamiliar.tolist() == model.unfamiliar(changed).tolist()
    assert (lines.low < lines.result).all() and (lines.result < lines.high).all()
    if not model.classes:
        np.testing.assert_allclose(lines[["low", "high"]], model.ranges(changed))
