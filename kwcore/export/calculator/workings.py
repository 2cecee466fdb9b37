"""The formulas that take one row from its cells to its results. They refer to each other by symbol."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from kwcore.export.calculator.entries import Entry, Shares
from kwcore.export.calculator.scorecard import Scorecard
from kwcore.export.formula import results
from kwcore.export.formula.excel import GAP, Excel
from kwcore.export.formula.plan import Plan
from kwcore.export.formula.spelling import Spelling, Spellings
from kwcore.export.formula.values import Cell, Made

# What may be wrong with an entry, from harmless to worst. Its flag counts from 1, and is 0 if nothing is.
PROBLEMS = {
    "empty": "is empty",
    "outside": "is outside the range that the model has seen",
    "number": "is text, not a number",
    "level": "is not a known level",
    "date": "is not a date",
    "needed": "must be filled in",
    "heading": "must stand once among the headings",
}
FLAGS = {problem: flag for flag, problem in enumerate(PROBLEMS, 1)}
DOUBTFUL, UNSCORED = FLAGS["outside"], FLAGS["number"]

# A formula holds 8,192 characters.
_CHARACTERS_IN_A_CELL = 3000
_TEXT_OR_SYMBOL = re.compile(r'"[^"]*"|\b[a-z]\w*')


@dataclass(frozen=True, eq=False)
class Workings:
    plan: Plan
    entries: list[Entry]
    shares: list[Shares]
    spellings: Spellings
    goal: int
    """Of two classes, the one whose chance is shown."""
    scorecard: Scorecard | None
    excel: Excel

    @cached_property
    def inputs(self) -> dict[str, str]:
        """The symbol of each column that is typed. Whoever lays out the formulas says where it stands."""
        names = dict.fromkeys(entry.name for entry in self.entries if entry.is_typed)
        return {name: f"input_{place}" for place, name in enumerate(names)}

    @cached_property
    def formulas(self) -> dict[str, str]:
        return dict([*self._values(), *self._flags(), *self._decisions(), *self._results()])

    def flag(self, entry: Entry) -> str:
        return f"flag_{self.entries.index(entry)}"

    def if_scored(self, formula: str, otherwise: str = GAP) -> str:
        return f"IF(worst < {UNSCORED}, {formula}, {otherwise})"

    def check(self, names: Sequence[str]) -> str:
        """The worst problem as a phrase; `names` are those of the entries."""
        flags = f"flag_0:flag_{len(self.entries) - 1}"
        name = f"INDEX({self.excel.list_of(names)}, MATCH(worst, {flags}, 0))"
        others = f'COUNTIF({flags}, ">=" & MIN(worst, {DOUBTFUL})) - 1'
        more = f'IF({others} > 0, " (and " & ({others}) & " more)", "")'
        return f'{name} & " " & {self.problem("worst")} & {more}'

    def problem(self, flag: str) -> str:
        return f"INDEX({self.excel.list_of(list(PROBLEMS.values()))}, {flag})"

    def _values(self) -> Iterator[tuple[str, str]]:
        excel, plan = self.excel, self.plan
        yield from ((f"typed_{symbol}", excel.typed(symbol)) for symbol in self.inputs.values())
        for value in plan.values:
            if isinstance(value, Cell):
                spelling = self.spellings.get(value.column, Spelling())
                yield value.symbol, excel.read(f"typed_{self.inputs[value.column]}", value, spelling)
            else:
                yield value.symbol, excel.made(value)
        for variable in plan.variables:
            yield variable.symbol, variable.written(excel, plan.columns[variable.kind.source])

    def _flags(self) -> Iterator[tuple[str, str]]:
        excel = self.excel
        for entry in self.entries:
            value, symbol = entry.value, entry.value.symbol
            # A made column fails only through a cell, which has its own flag.
            unread = 0 if isinstance(value, Made) else FLAGS["date" if value.kind == "hour" else value.kind]
            tests = [(f"ISERROR({symbol})", unread)]
            tests += [(excel.is_gap(symbol), FLAGS.get(entry.if_empty, 0))]
            if isinstance(value, Cell):
                tests.insert(0, (f"ISERROR(place_{self.inputs[value.column]})", FLAGS["heading"]))
            elif value.levels:
                tests += [
                    (f"{excel.level_place(symbol, value.levels)} = {len(value.levels)}", FLAGS["level"])
                ]
            if entry.ends is not None:
                low, high = entry.ends
                slack = 1e-9 * (high - low) + 1e-11 * max(abs(low), abs(high))
                outside = (
                    f"OR({symbol} < {excel.number(low - slack)}, {symbol} > {excel.number(high + slack)})"
                )
                tests += [(outside, FLAGS["outside"])]
            yield self.flag(entry), excel.first_of([(test, str(flag)) for test, flag in tests], "0")
        yield "worst", f"MAX(flag_0:flag_{len(self.entries) - 1})"

    def _decisions(self) -> Iterator[tuple[str, str]]:
        """Each decision is its average, plus what each column adds."""
        excel, columns, numbers = self.excel, list(self.plan.columns), count()
        shares: list[dict[str, list[str]]] = [{column: [] for column in columns} for _ in self.shares]
        for own, each in zip(shares, self.shares, strict=True):
            for owners, terms in each.groups.items():
                for run in _runs(term.written(excel) for term in terms):
                    if len(owners) > 1 or own[owners[0]]:
                        yield (symbol := f"terms_{next(numbers)}"), run
                        run = f"{symbol} / {len(owners)}"
                    for column in owners:
                        own[column].append(run)
        for decision, (own, each) in enumerate(zip(shares, self.shares, strict=True)):
            for place, column in enumerate(columns):
                total = " + ".join(own[column]) or "0"
                yield f"share_{decision}_{place}", f"{total} {excel.signed(-each.means[column])}"
        for decision in range(len(shares)):
            added = f"SUM(share_{decision}_0:share_{decision}_{len(columns) - 1})"
            yield f"decision_{decision}", f"{added} {excel.signed(self.average(decision))}"

    def average(self, decision: int = 0) -> float:
        return self.plan.sums[decision].intercept + sum(self.shares[decision].means.values())

    def _results(self) -> Iterator[tuple[str, str]]:
        excel, plan, model = self.excel, self.plan, self.plan.model
        if model.task == "regression":
            yield "prediction", results.linked(excel, model, "decision_0")
            if model.error_range is not None:
                yield from zip(
                    ("low", "high"), results.range_ends(excel, model.error_range, "prediction"), strict=True
                )
        else:
            yield (
                "prediction",
                results.verdict(excel, plan, [f"decision_{at}" for at in range(len(plan.sums))]),
            )
        if len(model.classes) > 2:
            yield from self._closest_rival()
        elif model.calibration is not None:
            yield "chance", results.chance(excel, model.calibration, "decision_0", self.goal)
        if self.scorecard is not None:
            yield from self._points(self.scorecard)

    def _closest_rival(self) -> Iterator[tuple[str, str]]:
        """Of several decisions, the one that the predicted class wins by least is explained."""
        excel, classes, pairs = self.excel, self.plan.model.classes, self.plan.model.decisions.pairs
        names = [str(label) for label in classes]
        yield "winner", excel.level_place('prediction & ""', names)
        for at, (a, b) in enumerate(pairs):
            sides = [(f"winner = {b}", f"decision_{at}"), (f"winner = {a}", f"-decision_{at}")]
            yield f"margin_{at}", excel.first_of(sides, GAP)
        margins = f"margin_0:margin_{len(pairs) - 1}"
        yield "closest", f"MATCH(MIN({margins}), {margins}, 0) - 1"
        yield "loser", excel.pick("closest", [str(a + b) for a, b in pairs]) + " - winner"
        yield "rival", f"INDEX({excel.list_of(names)}, loser + 1)"

    def _points(self, scorecard: Scorecard) -> Iterator[tuple[str, str]]:
        for at, lines in enumerate(scorecard.columns):
            (variable,) = lines.term.variables
            line, cell = variable.symbol, self.plan.columns[variable.kind.source]
            if not variable.axis.is_category:
                passed = " + ".join(f"({cell} >= {self.excel.number(edge)})" for edge in lines.edges) or "0"
                line = self.excel.choose(self.excel.is_gap(cell), str(len(lines.edges) + 1), passed)
            yield f"points_{at}", f"INDEX(card_{at}, {line} + 1)"
        yield "score", f"card_base + SUM(points_0:points_{len(scorecard.columns) - 1})"

    def toward_shown(self, column: str) -> str:
        """What a column adds to the decision. Positive is toward the goal, or else the predicted class."""
        place, width, classes = (
            list(self.plan.columns).index(column),
            len(self.plan.columns),
            self.plan.model.classes,
        )
        if len(classes) <= 2:
            return f"{'-' if classes and not self.goal else ''}share_0_{place}"
        shares = f"share_0_0:share_{len(self.shares) - 1}_{width - 1}"
        return f"SIGN(winner - loser) * INDEX({shares}, closest * {width} + {place + 1})"


def resolved(formula: str, addresses: Mapping[str, str]) -> str:
    """The formula with each symbol replaced by its address. Other names are the workbook's own."""
    return _TEXT_OR_SYMBOL.sub(lambda found: addresses.get(found[0], found[0]), formula)


def _runs(terms: Iterable[str]) -> Iterator[str]:
    """Signed terms as sums that each fit a cell."""
    run = ""
    for term in terms:
        if run and len(run) + len(term) > _CHARACTERS_IN_A_CELL:
            yield run
            run = ""
        run = f"{run} {term}" if run else term.removeprefix("+ ")
    yield run
