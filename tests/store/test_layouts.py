from dataclasses import fields

import pytest

from kwcore.store import layouts

LAYOUTS = {name: value for name, value in vars(layouts).items() if isinstance(value, layouts.Layout)}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_attribute_has_a_key_of_its_own(name):
    layout = LAYOUTS[name]
    assert set(layout.keys) == {field.name for field in fields(layout.kind)}
    assert len(set(layout.keys.values())) == len(layout.keys)
