from itertools import combinations

import numpy as np
import pytest

import kwcore
from kwcore.analysis.effects.pair_detail import pair_surface
from kwcore.views.interactions.pair import surface_chart
from kwcore.views.parts import palette, wording
from tests.reference import mixed_table

# Machado, Oliveira and Fernandes (2009), on linear RGB.
SIGHTS = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
PAGES = ["#ffffff", "#0e1117", "#1b1b1a"]


def lab(colour, sight):
    shares = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    x, y, z = np.cbrt(TO_XYZ @ np.clip(np.array(sight) @ linear, 0, 1) / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("sight", SIGHTS.values(), ids=SIGHTS)
def test_classes_stay_apart_from_one_another_and_from_the_page(sight):
    classes = [lab(colour, sight) for colour in palette.CLASS_COLOURS.values()]
    assert min(np.linalg.norm(a - b) for a, b in combinations(classes, 2)) > 10  # 2.3 is just noticeable
    assert np.linalg.norm(classes[0] - classes[1]) > 80
    assert min(np.linalg.norm(own - lab(page, sight)) for own in classes for page in PAGES) > 25


def test_a_class_keeps_its_colour_whichever_class_it_is_held_against():
    model = kwcore.train(kwcore.read_data(mixed_table(), "colour"))
    a, b, c = model.classes
    for pair in ((a, c), (c, b), (b, a)):
        bars = kwcore.plot(kwcore.expand(model, pair).top(9)).data[0]
        toward = [model.classes.index(pair[bool(weight > 0)]) for weight in bars.x]
        assert list(bars.marker.color) == list(map(palette.class_colour, toward))
    assert wording.sides_of(model, (c, b)).colours == f"Orange pushes toward {b}, green toward {c}."


def test_a_surface_of_classes_is_blank_where_the_class_changes():
    table = mixed_table()
    table["y"] = np.where(table["size"] > table["size"].quantile(0.15), "yes", "no")
    model = kwcore.train(data := kwcore.read_data(table, "y"))
    surface = pair_surface(model, data, "size", "age", rows=data)
    scale = surface_chart(surface, wording.sides_of(model, model.classes), pure=False).figure.layout.coloraxis
    assert surface.level > 0.5 and scale.cmin == -scale.cmax
