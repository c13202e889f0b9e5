"""What every public function does for its caller: name the keyword that was meant, and give whole answers."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import WRAPPER_ASSIGNMENTS, wraps
from typing import Any, ParamSpec, TypeVar

from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.spelling import FLAGS, in_shell

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SYNONYMS = (
    *({keyword, flag.removeprefix("--").replace("-", "_")} for keyword, flag in FLAGS.items()),
    {"labels", "pos_label"},
    {"group", "groups", "group_by", "by"},
    {"bootstrap", "n_bootstrap", "n_resamples", "resamples"},
    {"random_state", "rng", "seed"},
    {"n_jobs", "workers", "jobs"},
    {"iou", "iou_threshold", "min_iou"},
    {"y_pred", "y_score", "predictions"},
)
"""The command's words, and scikit-learn's and SciPy's, beside ours."""


def guided(function: Callable[Arguments, Result], repeatable: Collection[str]) -> Callable[Arguments, Result]:
    """`repeatable` are the keywords to which an answer adds, and does not replace what was given."""
    names = list(inspect.signature(function).parameters)

    @wraps(function, (*WRAPPER_ASSIGNMENTS, "__kwdefaults__"))
    def call(*arguments: Any, **keywords: Any) -> Result:
        for keyword in keywords:
            if keyword not in names:
                raise TypeError(
                    f"{function.__name__}() has no keyword {keyword!r}. {_advice(keyword, names)}"
                )
        # An answer may name the truth, which the call left open as None.
        arguments = tuple(
            keywords.pop(names[at], None) if value is None and at < len(names) else value
            for at, value in enumerate(arguments)
        )
        try:
            return function(*arguments, **keywords)
        except InputError as error:
            given = {name: value for name, value in keywords.items() if name in repeatable}
            if in_shell() or not any(given.keys() & answer.keywords for answer in error.offered):
                raise
            raise type(error)(error.cause, *(_whole(answer, given) for answer in error.offered)) from None

    return call


def _advice(keyword: str, names: list[str]) -> str:
    from difflib import get_close_matches

    if keyword == "beta" and "at" in names:
        return "Use 'at' to rank at a β, or 'betas' to audit one."
    meant = [name for words in SYNONYMS if keyword in words for name in names if name in words]
    meant += get_close_matches(keyword, names, n=1)
    return f"Use {meant[0]!r}." if meant else f"It takes {', '.join(names)}."


def _whole(answer: Answer, given: Mapping[str, object]) -> Answer:
    """A shell adds a repeated option to the earlier ones, but a call has each keyword once."""
    keywords = dict(answer.keywords)
    for name in keywords.keys() & given:
        added = keywords[name]
        if isinstance(added, Mapping):
            keywords[name] = _joined(given[name], added)
        elif all(isinstance(value, str | int | float) for value in several(given[name])):
            keywords[name] = list(dict.fromkeys([*several(given[name]), *several(added)]))
    return Answer(keywords, answer.effect)


def _joined(given: object, added: Mapping[str, object]) -> dict[str, object]:
    """`given` is a dict, or pairs.

    >>> _joined({"split": "test", "method!": "SD"}, {"method!": ["Mean"]})
    {'split': 'test', 'method!': ['SD', 'Mean']}
    """
    joined: dict[str, object] = {}
    pairs = given.items() if isinstance(given, Mapping) else several(given)
    for key, value in [*pairs, *added.items()]:
        joined[key] = [*several(joined[key]), *several(value)] if key in joined else value
    return joined
