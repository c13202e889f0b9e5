"""What the page needs to move each method's threshold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from betastar.model.counts.table import Key
from betastar.model.results.scorer import Examples, Scorer
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.views.document import Fields
from betastar.views.figures.curves import by_group, curve_figures, useful_steps
from betastar.views.figures.figure import Figure
from betastar.views.figures.registry import Palette
from betastar.views.results.operating_points import setting
from betastar.views.writers.cells import printable
from betastar.words import plural, typed

STEPS, STEPS_IN_ALL = 2000, 150_000
CASES, CASES_IN_ALL = 2000, 40_000
"""Of each kind, for a method and for the page, so that the lists can follow a threshold."""
ERRORS_IN_ALL = 100_000
"""Up to so many of each kind, the page holds every error at the thresholds in use."""
NO_CONTROL = (
    "This page has no control for the thresholds. With matching by IoU a defect that is found can be lost "
    "again as its blob grows, so the misses at another threshold are not known."
)


class Curves(NamedTuple):
    """One group's."""

    group: Key
    control: Fields | None
    figures: dict[str, Figure]


def curves_of(result: ScoreRanking, palette: Palette, figures_up_to: int) -> Iterator[Curves]:
    """For the groups in which some method has a threshold to move."""
    groups = by_group(result)
    for scorers in groups.values():
        figures = curve_figures(result, {"": scorers}, palette) if len(groups) <= figures_up_to else {}
        control = None
        if result.curves_count_as_ranked:
            control = _control(result, scorers)
        else:
            figures.pop("misses", None)
        yield Curves(scorers[0].group, control, figures)


def in_use(result: ScoreRanking, unit: str = "") -> str:
    """The thresholds at which a unit is counted, such as "at each method's best F1"."""
    if unit == "image" and result.has_image_thresholds:
        return "at the thresholds of whole images"
    words = setting(result)
    return words if words.startswith("at ") else f"at thresholds chosen {words}"


def tables_at_thresholds(result: ScoreRanking) -> list[str]:
    """Those that depend on the thresholds in use, by name. No measure of scores or boxes does."""
    measured = ["measures", "means"] if result.rule.command in ("maps", "events") else []
    return ["operating-points", *measured]


def counts_alarms(result: ScoreRanking) -> bool:
    """Whether the control counts false alarms as the operating points do. For maps it counts pixels."""
    return result.terms.alarm == "false alarm"


def _control(result: ScoreRanking, scorers: Sequence[Scorer]) -> Fields:
    terms, sharers = result.terms, len(result.scorers)
    steps = min(STEPS, max(STEPS_IN_ALL // sharers, 20))
    is_thinned = any(len(useful_steps(scorer.curve.sweep, steps + 1)) > steps for scorer in scorers)
    return {
        "name": "misses",
        "comparison": "≥" if result.comparison == ">=" else "≤",
        "alarm": terms.alarm,
        "counts_alarms": counts_alarms(result),
        "lists_count": result.rule.command in ("scores", "boxes"),
        "caption": f"The page holds {steps:,} thresholds a method, and skips others." if is_thinned else "",
        "lists": {
            "misses": {"noun": result.unit, "title": f"{plural(result.unit)} missed by", "caption": ""},
            "alarms": _alarm_words(result),
        },
        "scorers": [_scorer(scorer, steps, sharers) for scorer in scorers],
    }


def _alarm_words(result: ScoreRanking) -> Fields:
    noun = result.terms.negative
    if result.rule.command == "events":
        caption = "The list “False alarms” below has each whole alarm at the thresholds in use."
        return {"noun": "peak", "title": "false peaks in the score of", "caption": caption}
    if counts_alarms(result):
        verb = "raised" if noun == result.terms.alarm else "flagged"
        return {"noun": noun, "title": f"{plural(noun)} {verb} by", "caption": ""}
    caption = "Each has its highest score."
    if result.has_image_thresholds:
        caption += " The ranking by image has a threshold of its own, so it counts other false alarms."
    return {
        "noun": noun,
        "title": f"{plural(noun)} with a {result.terms.alarm} flagged by",
        "caption": caption,
    }


def _scorer(scorer: Scorer, most_steps: int, sharers: int) -> Fields:
    curve, point = scorer.curve, scorer.on_curve
    steps = useful_steps(curve.sweep, most_steps)
    return {
        "method": printable(scorer.method),
        "positives": curve.positives,
        "chosen": {"threshold": _score(point.threshold), "misses": point.fn, "alarms": point.fp},
        "steps": {
            "thresholds": list(map(_score, curve.thresholds[steps].tolist())),
            "misses": (curve.positives - curve.sweep.tp[steps]).tolist(),
            "alarms": curve.sweep.fp[steps].tolist(),
        },
        "listed": {
            "misses": _listed(scorer.hardest_positives, point.fn, sharers),
            "alarms": _listed(scorer.worst_alarms, point.fp, sharers),
        },
    }


def _listed(examples: Examples, errors: int, sharers: int) -> Fields:
    """The `errors` at the threshold in use, and some that are next in line."""
    most = min(errors, ERRORS_IN_ALL // sharers) + min(CASES, max(CASES_IN_ALL // sharers, 5))
    worst = examples(most + 1)
    cases = [(printable(case.id), _score(case.score), printable(case.place)) for case in worst[:most]]
    return {"cases": cases, "is_whole": len(worst) <= most}


def _score(score: float | None) -> str | None:
    """As text, so that no digit is lost, in words that JavaScript reads as the same number."""
    if score is None:
        return None
    return str(score) if isinstance(score, int) else typed(score).replace("inf", "Infinity")
