"""Turn what a caller passes into clean arrays, or say which method's value is wrong."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from betastar.core.arrays import Array, Bools, Floats, read_only
from betastar.core.engine.averaged.parts import Parts
from betastar.core.engine.ratios import simple_fractions
from betastar.errors import InputError
from betastar.model.counts.confusion import Counts

Names = tuple[str, ...] | None

METHOD_LIMIT = 20_000_000
AVERAGED_METHOD_LIMIT = 10_000
"""An average lists its crossings, in time and memory that grow with the square of the methods."""
COUNT_LIMIT = 2**53
SMALLEST_SHARE = 1e-30


def names(given: Iterable[object] | None) -> Names:
    if given is None:
        return None
    # A Series hands over a list far faster than it iterates.
    return tuple(map(str, given.to_list() if hasattr(given, "to_list") else given))


def counts(tp: ArrayLike, fp: ArrayLike, fn: ArrayLike, tn: ArrayLike | None, names: Names) -> Counts:
    """int64 arrays if every value is whole, else float64."""
    columns = {"TP": tp, "FP": fp, "FN": fn}
    if tn is not None:
        columns["TN"] = tn
    arrays = _numbers(columns, names)
    for role, values in arrays.items():
        if not (values.min() >= 0 and values.max() < COUNT_LIMIT):
            _refuse(np.isnan(values), role, values, names, "Fill it in, or leave the method out.")
            _refuse(values < 0, role, values, names, "A count cannot be negative: correct it.")
            _refuse(values >= COUNT_LIMIT, role, values, names, "Counts must be below 2^53: use proportions.")
    if all(values.dtype.kind != "f" or (values == np.rint(values)).all() for values in arrays.values()):
        return Counts(*(read_only(values.astype(np.int64)) for values in arrays.values()))
    return Counts(*(_share(values, role, names) for role, values in arrays.items()))


def rates(precision: ArrayLike, recall: ArrayLike, names: Names) -> tuple[Floats, Floats]:
    arrays = _numbers({"precision": precision, "recall": recall}, names)
    for (role, values), other in zip(arrays.items(), reversed(arrays.values()), strict=True):
        if not (values.min() >= 0 and values.max() <= 1):
            missing = np.isnan(values) & (other != 0)
            _refuse(missing, role, values, names, "Fill it in, or leave the method out.")
            remedy = "A rate lies between 0 and 1: correct it, or divide percentages by 100."
            _refuse((values < 0) | (values > 1), role, values, names, remedy)
    return _share(arrays["precision"], "precision", names), _share(arrays["recall"], "recall", names)


def parts(tp: ArrayLike, fp: ArrayLike, fn: ArrayLike, weights: ArrayLike | None, names: Names) -> Parts:
    """TP, FP and FN by part and method. They can be large, so they are not copied."""
    tp, fp, fn = _by_part(tp, "TP", names), _by_part(fp, "FP", names), _by_part(fn, "FN", names)
    if not tp.shape == fp.shape == fn.shape:
        raise InputError(
            f"The shapes differ: TP has {tp.shape}, FP has {fp.shape}, FN has {fn.shape}. "
            "Give each a row for each part and a column for each method."
        )
    if names is not None and len(names) != tp.shape[1]:
        raise InputError(f"There are {len(names)} names for {tp.shape[1]} methods. Give one for each column.")
    weights = np.ones(len(tp)) if weights is None else np.asarray(weights)
    if weights.shape not in (tp.shape, tp.shape[:1]):
        raise InputError(
            f"The weights have the shape {weights.shape}. Give one for each of the {len(tp)} parts."
        )
    weights = _by_part(weights.reshape(len(tp), -1), "the weight", names)
    if not weights.any(axis=0).all():
        raise InputError("Every weight is 0, so there is nothing to average. Give some part a weight.")
    return Parts(tp, fp, fn, np.broadcast_to(weights, tp.shape))


def check_averaged_methods(methods: int) -> None:
    if methods > AVERAGED_METHOD_LIMIT:
        raise InputError(
            f"There are {methods:,} methods, and an average can rank {AVERAGED_METHOD_LIMIT:,}. "
            "Rank a part of them, or pool the counts."
        )


def _by_part(values: ArrayLike, role: str, names: Names) -> Array:
    try:
        array = np.asarray(values)
        array = array if array.dtype.kind in "biuf" else array.astype(float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != 2:
        raise InputError(
            f"{role} is not a table of numbers. Give a row for each part and a column for each method."
        )
    if not array.size:
        raise InputError("There is nothing to average. Give at least one method, and one class or case.")
    check_averaged_methods(array.shape[1])
    is_tiny = array.dtype.kind == "f" and ((array > 0) & (array < SMALLEST_SHARE)).any()
    if is_tiny or not (array.min() >= 0 and array.max().item() < COUNT_LIMIT):
        usable = (array == 0) | ((array >= SMALLEST_SHARE) & (array < COUNT_LIMIT))
        part = int(usable.all(axis=1).argmin())
        remedy = f"Give 0, or a number from {SMALLEST_SHARE:g} to below 2^53."
        _refuse(~usable[part], f"{role} in part {part + 1}", array[part], names, remedy)
    return read_only(array)


def _numbers(columns: Mapping[str, ArrayLike], names: Names) -> dict[str, Array]:
    arrays = {role: _column(values, role, names) for role, values in columns.items()}
    lengths = {role: len(values) for role, values in arrays.items()}
    if names is not None:
        lengths["names"] = len(names)
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{role} has {length}" for role, length in lengths.items())
        raise InputError(f"The lengths differ: {found}. Give one value for each method.")
    if not any(lengths.values()):
        raise InputError("There are no methods. Give at least one.")
    if max(lengths.values()) > METHOD_LIMIT:
        raise InputError(f"There are more than {METHOD_LIMIT:,} methods. Rank a part of them.")
    return arrays


def _column(values: ArrayLike, role: str, names: Names) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        array = np.empty((0, 0))
    if array.ndim != 1:
        raise InputError(f"{role} is not a flat list. Give one number for each method.")
    if array.dtype.kind in "iuf":
        return array
    numbers = np.empty(len(array))
    for index, value in enumerate(array.tolist()):
        try:
            numbers[index] = value
        except (TypeError, ValueError, OverflowError):
            place = _place(index, names)
            raise InputError(f'{place}: {role} is "{value}", not a usable number. Correct it.') from None
    return numbers


def _share(values: Array, role: str, names: Names) -> Floats:
    shares = values.astype(np.float64)
    if not shares.min() >= SMALLEST_SHARE:
        tiny = (shares > 0) & (shares < SMALLEST_SHARE)
        _refuse(tiny, role, shares, names, f"Below {SMALLEST_SHARE:g} only 0 is accepted: round it.")
    if values.dtype == np.float32:
        # Single precision is far noisier than the engine allows for, so its fractions are recovered here.
        known = ~np.isnan(shares)
        shares[known] = np.divide(*simple_fractions(shares[known], noise=2.0**-23))
    return read_only(shares)


def _refuse(wrong: Bools, role: str, values: Array, names: Names, remedy: str) -> None:
    if wrong.any():
        index = int(wrong.argmax())
        value = "missing" if np.isnan(values[index]) else f"{values[index]:.16g}"
        raise InputError(f"{_place(index, names)}: {role} is {value}. {remedy}")


def _place(index: int, names: Names) -> str:
    return f'"{names[index]}"' if names and index < len(names) else f"Method {index + 1}"
