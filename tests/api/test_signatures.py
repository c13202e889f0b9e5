"""What the library promises of all its functions and results."""

import ast
import dataclasses
import inspect
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pytest

import betastar

PUBLIC = {name: getattr(betastar, name) for name in betastar.__all__}
FUNCTIONS = {name: member for name, member in PUBLIC.items() if not inspect.isclass(member)} | {
    f"{name}.{method}": getattr(kind, method)
    for name, kind in PUBLIC.items()
    for method in dir(kind)
    if inspect.isclass(kind) and method.startswith("from_")
}
SOURCE = Path(betastar.__file__).parent


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_parameter_is_spelled_out_and_documented(name):
    for parameter in inspect.signature(FUNCTIONS[name]).parameters.values():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert re.search(rf"^\s+{parameter.name}: \S", FUNCTIONS[name].__doc__, re.M)


@pytest.mark.parametrize(
    "name", [name for name, function in FUNCTIONS.items() if hasattr(function, "parameters")]
)
def test_each_keyword_reaches_every_record_that_has_it(name):
    """A record's default would hide that one was forgotten, as `average` is in two."""
    function = inspect.unwrap(FUNCTIONS[name])
    keywords = inspect.signature(function).parameters.keys()
    for call in ast.walk(ast.parse(inspect.getsource(function))):
        if isinstance(call, ast.Call):
            maker = call.args[0] if ast.unparse(call.func) == "partial" else call.func
            if (record := ast.unparse(maker)).endswith("Options"):
                shared = keywords & {field.name for field in dataclasses.fields(function.__globals__[record])}
                assert shared <= {passed.arg for passed in call.keywords}


def results():
    rng = np.random.default_rng(0)
    truth = rng.random(60) < 0.4
    scores = {name: rng.normal(truth) for name in "abcd"}
    labels = {
        name: score > cut for (name, score), cut in zip(scores.items(), (0, 0.4, 0.8, 1.2), strict=True)
    }
    images, maps = truth.reshape(3, 4, 5), {name: score.reshape(3, 4, 5) for name, score in scores.items()}
    yield betastar.rank_labels(truth, labels, resamples=20, roc=True)
    yield betastar.rank_labels(truth, labels, by=np.arange(60) % 2, average="samples")
    yield betastar.rank_scores(truth, scores)
    yield betastar.rank_masks(images, {name: score > 1 for name, score in maps.items()})
    yield betastar.rank_maps(images, maps)
    yield betastar.theory("uniform")


def parts(value, place):
    """All that a result's fields lead to, short of how a count table or a curve is stored."""
    yield place, value
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for part in value:
            yield from parts(part, place)
    elif dataclasses.is_dataclass(value) and type(value) in PUBLIC.values():
        for field in dataclasses.fields(value):
            yield from parts(getattr(value, field.name), f"{type(value).__name__}.{field.name}")


STORAGE = {"CountTable.outcomes", "CountTable.choice", "Leaderboard.origin", "Leaderboard.parts"}
STORAGE |= {"Curve.sweep", "OperatingPoint.evidence"}


def test_results_are_exported_and_frozen():
    found = [part for result in results() for part in parts(result, "result")]
    assert not {place for place, part in found if isinstance(part, np.ndarray) and part.flags.writeable}
    kinds = {type(part) for place, part in found if dataclasses.is_dataclass(part) and place not in STORAGE}
    assert not {kind.__name__ for kind in kinds} - PUBLIC.keys()
    assert all(kind.__dataclass_params__.frozen for kind in kinds)


def test_only_the_command_line_spells_a_flag():
    """Elsewhere a message goes through `spelling.option`, and so names the keyword in the library."""
    flags = []
    for path in SOURCE.rglob("*.py"):
        if "cli" not in path.parts[len(SOURCE.parts) :] and path.name not in ("spelling.py", "parameters.py"):
            tree = ast.parse(path.read_text(encoding="utf-8"))
            docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
            texts = (
                node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in docstrings
            )
            flags += [
                f"{path.name}:{node.lineno}"
                for node in texts
                if re.search(r"(^|[ (])--[a-z]{2}", str(node.value))
            ]
    assert not flags


def test_an_error_names_the_keyword_or_the_flag(cli, cada_file):
    with pytest.raises(betastar.InputError, match=r"average='macro' needs.* class_column"):
        betastar.rank(cada_file, average="macro")
    assert "--average macro needs" in cli.refusal("rank", cada_file, "--average", "macro")


def test_rank_takes_a_path_a_frame_or_what_was_counted(cada_file):
    import pandas

    assert betastar.rank(cada_file, scores="mcc").audit("mcc") == betastar.rank(
        pandas.read_csv(cada_file), scores=["mcc"]
    ).audit("mcc")
    board = betastar.count_labels([*"aabbcc"], {"ash": [*"aabbca"]}, average="macro")
    assert betastar.rank(board, average="micro").ranking.scores == pytest.approx([5 / 6])
    with pytest.raises(betastar.InputError, match="read already"):
        betastar.rank(board, by="class")
    with pytest.raises(betastar.InputError, match="cluster is the heading"):
        betastar.rank(board, cluster=pandas.Series([*"xxyyzz"]))


def test_a_generator_seeds_a_run_that_can_be_repeated():
    def run(seed):
        return betastar.rank_labels(
            [1, 1, 0, 0] * 5, {"a": [1, 0, 1, 0] * 5, "b": [1, 1, 1, 0] * 5}, resamples=50, seed=seed
        )

    first = run(np.random.default_rng(3))
    assert betastar.render(first, "json") == betastar.render(run(first.bootstrap.seed), "json")
