"""LIBSVM's model file. Its own loader trusts the file and may crash, so all is checked here."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from kwcore.data.dataset import Label, as_label, sorted_labels
from kwcore.data.examples import MAX_CLASSES
from kwcore.errors import InputError, listed
from kwcore.formats.models.model_lines import COPY_AGAIN, NUMBER, Line, digits, lines_of
from kwcore.formats.source import Source
from kwcore.formats.tables.libsvm_data import parse_pairs, write_libsvm_data
from kwcore.model.ranges import ErrorRange
from kwcore.space.arrays import Floats, Ints, Sparse
from kwcore.space.kernels import KERNELS, Kernel, make_kernel
from kwcore.svm.calibration import LAPLACE_REACH, Calibration
from kwcore.svm.dual import Layout
from kwcore.svm.objective import SVM_TYPES, TASK_OF

_KEYS = {"svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv", "rho"}
_KEYS |= {"label", "nr_sv", "proba", "probb", "prob_density_marks"}
_TRAIN_HERE = "Give its training data instead, and train a model here."
_DIGITS_THAT_LIBSVM_KEEPS = 8
_LINES_THAT_SHOW_A_HABIT = 4


@dataclass(frozen=True, eq=False)
class ModelFile:
    """What a model file holds. `vectors` has a column for each of `indices`."""

    svm_type: str
    kernel: Kernel
    classes: tuple[Label, ...]
    layout: Layout
    vectors: Sparse
    indices: Ints
    calibration: Calibration | None = None
    error_range: ErrorRange | None = None


def read_model_file(source: Source) -> ModelFile:
    lines, ended = lines_of(source)
    header, rest = _split_header(source.name, lines)
    svm_type, kernel = _svm_type(header), _kernel(header)
    (total,) = header.wholes("total_sv", 1)
    classes, labels, counts = (
        _classes(header, total) if TASK_OF[svm_type] == "classification" else ((), (), ())
    )
    class_count = len(classes) or 2
    rho = header.reals("rho", math.comb(class_count, 2))
    if len(rest) != total:
        raise InputError(
            f"{source.name} has {len(rest):,} support vectors, but total_sv on line "
            f"{header.line('total_sv').number} says {total:,}: it is cut short or damaged. {COPY_AGAIN}"
        )
    sv_coef, pairs = _coefficients(rest, class_count - 1)
    # LIBSVM walks two vectors in step, so with indices out of order it computes something else.
    vectors, indices = parse_pairs(pairs, [line.number for line in rest], source.name, ascending=True)
    if not ended and rest and not _is_plainly_whole(pairs):
        rest[-1].refuse(
            "the file stops in this line, which looks cut short",
            "Copy the file again; or, if you know that the line is whole, add a line end after it.",
        )
    calibration, error_range = None, None
    if classes and header.lines.keys() >= {"proba", "probb"}:
        prob_a, prob_b = (np.array(header.reals(key, len(rho))) for key in ("proba", "probb"))
        calibration = Calibration.from_libsvm(prob_a, prob_b, labels)
    elif TASK_OF[svm_type] == "regression" and "proba" in header.lines:
        reach = LAPLACE_REACH * abs(header.reals("proba", 1)[0])
        error_range = ErrorRange.constant(-reach, reach)
    layout = Layout(sv_coef, np.array(rho), labels, counts)
    return ModelFile(svm_type, kernel, classes, layout, vectors, indices, calibration, error_range)


def write_model_file(model: ModelFile) -> str:
    """The file as LIBSVM lays it out, but with every digit. The classes must be whole numbers."""
    layout = model.layout
    header = [f"svm_type {model.svm_type.replace('-', '_')}", f"kernel_type {model.kernel.name}"]
    header += [f"{name} {digits(value)}" for name, value in model.kernel.parameters.items()]
    header += [f"nr_class {len(model.classes) or 2}", f"total_sv {model.vectors.shape[0]}"]
    header += ["rho " + " ".join(map(digits, layout.rho))]
    if model.classes:
        header += ["label " + " ".join(str(model.classes[place]) for place in layout.labels)]
    if model.calibration is not None:
        prob_a, prob_b = (" ".join(map(digits, each)) for each in model.calibration.to_libsvm(layout.labels))
        header += [f"probA {prob_a}", f"probB {prob_b}"]
    if model.error_range is not None:
        header += [f"probA {digits(model.error_range.usual_width / 2 / LAPLACE_REACH)}"]
    if model.classes:
        header += ["nr_sv " + " ".join(map(str, layout.counts))]
    starts = [" ".join(map(digits, column)) for column in layout.sv_coef.T]
    vectors = write_libsvm_data(starts, model.vectors, model.indices) if starts else ""
    return "\n".join([*header, "SV", vectors.replace("\n", " \n")])


@dataclass(frozen=True)
class _Header:
    file: str
    lines: dict[str, Line]

    def line(self, key: str) -> Line:
        if key not in self.lines:
            raise InputError(f"{self.file} has no '{key}' line, which this model needs. {COPY_AGAIN}")
        return self.lines[key]

    def words(self, key: str, count: int) -> list[str]:
        words = self.line(key).words[1:]
        if len(words) != count:
            self.line(key).refuse(f"{key} has {len(words):,} values, but this model needs {count:,}")
        return words

    def reals(self, key: str, count: int) -> list[float]:
        return [self.line(key).real(word) for word in self.words(key, count)]

    def wholes(self, key: str, count: int) -> list[int]:
        return [self.line(key).whole(word) for word in self.words(key, count)]


def _split_header(name: str, lines: list[Line]) -> tuple[_Header, list[Line]]:
    found: dict[str, Line] = {}
    for place, line in enumerate(lines):
        key = line.words[0].lower()
        if key == "sv" and len(line.words) == 1:
            return _Header(name, found), lines[place + 1 :]
        if key in ("solver_type", "nr_feature"):
            line.refuse("this is a LIBLINEAR model, and only LIBSVM models can be read", _TRAIN_HERE)
        if re.match(r"svm-\w+ version", line.text.lower()):
            line.refuse("this is an SVMlight model, and only LIBSVM models can be read", _TRAIN_HERE)
        if key not in _KEYS:
            if not found:
                line.refuse(
                    "this is not a LIBSVM model, which starts with 'svm_type'",
                    "Give the file that svm-train wrote. If this is data, open it as data.",
                )
            line.refuse(f"'{line.words[0][:40]}' is neither a setting of a LIBSVM model nor the line 'SV'")
        if key in found:
            line.refuse(f"{key} was already given on line {found[key].number}")
        found[key] = line
    raise InputError(
        f"{name} ends before the line 'SV' and its support vectors: it is cut short. {COPY_AGAIN}"
    )


def _svm_type(header: _Header) -> str:
    (word,) = header.words("svm_type", 1)
    if (svm_type := word.lower().replace("_", "-")) not in SVM_TYPES:
        known = listed([name.replace("-", "_") for name in SVM_TYPES])
        header.line("svm_type").refuse(f"svm_type is '{word[:40]}', not one of {known}", _TRAIN_HERE)
    return svm_type


def _kernel(header: _Header) -> Kernel:
    (word,) = header.words("kernel_type", 1)
    name, line = "polynomial" if word.lower() == "poly" else word.lower(), header.line("kernel_type")
    if name == "precomputed":
        line.refuse(
            "the kernel is precomputed, so the file holds row numbers and no features to weigh",
            "Train with a linear, polynomial, RBF or sigmoid kernel.",
        )
    if name not in KERNELS:
        line.refuse(f"kernel_type is '{word[:40]}', not one of {listed(list(KERNELS))}", _TRAIN_HERE)
    parameters = {key: header.reals(key, 1)[0] for key in KERNELS[name].options()}
    for key, value in parameters.items():
        try:
            make_kernel(name, {key: value})
        except InputError as error:
            raise InputError(f"{header.file}, line {header.line(key).number}: {error}") from None
    return make_kernel(name, parameters)


def _classes(header: _Header, total: int) -> tuple[tuple[Label, ...], tuple[int, ...], tuple[int, ...]]:
    """The sorted classes, the file's order of them, and how many vectors each has."""
    (count,) = header.wholes("nr_class", 1)
    if count < 2:
        header.line("nr_class").refuse(
            "the model knows one class only, so it decides nothing",
            "Train it on rows of two classes or more, or as a one-class model.",
        )
    if count > MAX_CLASSES:
        header.line("nr_class").refuse(
            f"the model has {count:,} classes, and the limit is {MAX_CLASSES}", "Train it on fewer classes."
        )
    line, words = header.line("label"), header.words("label", count)
    given: list[Label] = list(words)
    if all(map(NUMBER.fullmatch, words)):
        given = [
            int(word) if word.isdigit() and len(word) < 19 else as_label(line.real(word)) for word in words
        ]
    classes = sorted_labels(given)
    if len(classes) < count:
        line.refuse("a label occurs twice")
    counts = header.wholes("nr_sv", count)
    if sum(counts) != total:
        header.line("nr_sv").refuse(f"nr_sv adds up to {sum(counts):,}, but total_sv is {total:,}")
    return tuple(classes), tuple(map(classes.index, given)), tuple(counts)


def _coefficients(lines: Sequence[Line], count: int) -> tuple[Floats, list[str]]:
    """sv_coef, and the rest of each line."""
    sv_coef, pairs = np.zeros((count, len(lines))), []
    for place, line in enumerate(lines):
        words = line.text.split(None, count)
        if len(words) < count or any(":" in word for word in words[:count]):
            line.refuse(
                f"each support vector of this model must start with {count} coefficient{'s' * (count > 1)}"
            )
        sv_coef[:, place] = [line.real(word) for word in words[:count]]
        pairs.append(words[count] if len(words) > count else " " * line.text[-1].isspace())
    return sv_coef, pairs


def _is_plainly_whole(pairs: Sequence[str]) -> bool:
    """Whether a last line that has no line end stops where, and as, the other lines do."""
    *others, last = pairs
    index, value = _last_pair(last)
    if value.endswith("."):
        return False
    if not others:
        return True
    if index < median_low(_last_pair(text)[0] for text in others):
        return False
    if not value or last[-1].isspace():
        return True
    if len(others) < _LINES_THAT_SHOW_A_HABIT and not all(text[-1:].isspace() for text in others):
        return True
    text = " " + " ".join(others)
    column = re.findall(rf"\s{index}:\s*(\S+)", text) or re.findall(r":\s*(\S+)", text)
    if not column or (
        value in column and not any(other.startswith(value) for other in set(column) - {value})
    ):
        return True
    lengths, exponents = zip(*map(_digit_counts, column), strict=True)
    length, exponent = _digit_counts(value)
    return bool(length >= min(median_low(lengths), _DIGITS_THAT_LIBSVM_KEEPS) and exponent >= min(exponents))


def _last_pair(text: str) -> tuple[int, str]:
    before, colon, value = text.rpartition(":")
    return (int(before.rsplit(None, 1)[-1].lstrip("0") or 0), value.strip()) if colon else (-1, "")


def _digit_counts(number: str) -> tuple[int, int]:
    """How many significant digits a number is written with, and how long its exponent is."""
    mantissa, _, exponent = number.lower().partition("e")
    return len(mantissa.replace(".", "").lstrip("+-0")), len(exponent)
