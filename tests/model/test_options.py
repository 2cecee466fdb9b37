"""A new training option needs its declaration, and nothing else, to reach every place that shows options."""

from dataclasses import dataclass

import pytest

from kwcore import RBF, InputError, Polynomial, read_data, train
from kwcore.cli.arguments import parse
from kwcore.data.samples import planted
from kwcore.export.snippet import snippet
from kwcore.model.settings import OPTIONS, Settings
from kwcore.options import HasOptions, Option
from kwcore.store.run import Recipe
from kwcore.views.parts.wording import recipe_line


def another_value(option):
    if option.kind is bool:
        return not option.default
    if option.kind is str:
        return next(word for word in option.choices if word != option.default)
    return option.kind(50 if option.kind is int else 0.25)


@pytest.mark.parametrize("option", OPTIONS.values(), ids=list(OPTIONS))
def test_every_option_has_a_flag_a_stored_form_a_snippet_and_a_caption(option):
    value, base = another_value(option), Settings(*option.only[:1])
    settings = base.changed(**{option.name: value})
    flag = [f"--{option.name.replace('_', '-')}"] + [str(value)] * (option.kind is not bool)
    assert getattr(parse(["weights", "file", *flag]), option.name) == value
    recipe = Recipe(RBF(), settings)
    assert Recipe.from_json(recipe.to_json()) == recipe
    assert f"{option.name}={value!r}" in snippet("file", {}, RBF(), settings)
    assert recipe_line(recipe) != recipe_line(Recipe(RBF(), base))


def test_a_stored_key_is_the_options_name_and_not_the_fields():
    @dataclass(frozen=True)
    class Renamed(HasOptions):
        penalty: float = Option("cost", "C", "", 1.0).declare()

    assert Renamed.of({"cost": 3}).penalty == 3
    assert Renamed(2).parameters == {"cost": 2}


def test_gamma_scale_is_one_over_the_mean_squared_length_of_the_prepared_rows():
    table = planted().head(80)
    model = train(read_data(table), Polynomial(gamma="scale"), scaling="none")
    assert model.kernel.gamma == pytest.approx(1 / (table.iloc[:, :-1] ** 2).sum(axis=1).mean())
    with pytest.raises(InputError, match="gamma is auto"):
        RBF("auto")
