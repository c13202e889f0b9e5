"""What each method does at its threshold, and what that shows of its recall, in words."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from betastar.core.grouping import group_by
from betastar.model.averaging import MEANS_OF_CASES
from betastar.model.groups import label
from betastar.model.results.scorer import Scorer
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.results.study import Study, verdicts_of
from betastar.model.results.verdict import Verdict
from betastar.model.thresholds import Aim, Threshold, Thresholds
from betastar.spelling import option
from betastar.views.document import joined
from betastar.views.results import significance
from betastar.views.results.sentences import capitalised, confidence_for, score_name
from betastar.words import counted, exact_percent, f_name, plural, quoted, some


def in_order(result: ScoreRanking) -> list[Scorer]:
    """Group by group, the best first. Where each was to reach a recall, that is the cheapest."""
    ranks = {
        (*key.values(), method): rank
        for key, verdict in verdicts_of(result.board)
        for method, rank in zip(verdict.board.names, verdict.ranking.ranks.tolist(), strict=True)
    }

    def place(scorer: Scorer) -> tuple[float, ...]:
        rank = ranks.get((*scorer.group.values(), scorer.method), 0)
        return (*_cost(result, [scorer]), rank) if is_by_cost(result) else (rank,)

    return [scorer for group in by_group(result.scorers) for scorer in sorted(group, key=place)]


def by_group(scorers: Iterable[Scorer]) -> list[list[Scorer]]:
    return list(group_by(scorers, lambda scorer: tuple(scorer.group.values())).values())


def answer(result: ScoreRanking) -> str:
    board = result.board
    if board is None:
        return f"Nothing can be ranked: the truth holds no {result.deciding_unit} to find."
    lead = _lead_over_groups(result, board) if isinstance(board, Study) else _lead(result, board)
    return joined(_whether_reached(result), lead)


def setting(result: ScoreRanking) -> str:
    """How the thresholds in use were set, as a phrase such as "at each method's best F1 by pixel"."""
    aim, saved, first = result.rule.aim, result.rule.saved, result.scorers[0]
    if aim is None:
        if len({scorer.threshold for scorer in result.scorers}) == 1 and first.threshold is not None:
            return f"at {flagged(result, first.threshold)}"
        if saved and saved.source:
            return f"at the thresholds from {saved.source}"
        return "at the given thresholds"
    if aim.min_recall is None:
        whose = "its" if len(result.methods) == 1 else "each method's"
        return f"at {whose} best {_score(aim)}{_by(result, result.deciding_unit)}"
    return goal(result, aim, result.deciding_unit)


def flagged(result: ScoreRanking, threshold: float | None) -> str:
    return "nothing" if threshold is None else f"scores {result.comparison} {threshold}"


def rivals(result: ScoreRanking) -> str:
    """Who cannot be told from the first. The test is of F-scores, which rank as costs do if none misses."""
    misses = any(scorer.operating_point.fn for scorer in result.scorers)
    if not isinstance(result.board, Verdict) or (is_by_cost(result) and misses):
        return ""
    return significance.answer(result.board)


def ignored_choice(result: ScoreRanking) -> str:
    """Resamples choose anew only some saved thresholds, and not those of many classes for whole images."""
    fixed = [
        unit
        for unit, ranking in result.units.items()
        for _, verdict in verdicts_of(ranking)[:1]
        if verdict.bootstrap and verdict.tally and verdict.tally.choice is None
    ]
    if not fixed or not (result.chosen_here or result.partly_chosen_here):
        return ""
    by = "" if result.rule.saved else _by(result, fixed[0])
    words = (
        f"The resamples{by} hold fixed the thresholds that these cases chose. Their confidence does not "
        "allow for that choice, so a lead may be chance."
    )
    return (
        f"{words} To choose anew in each, leave out {option('thresholds')}." if result.rule.saved else words
    )


def origin(result: ScoreRanking) -> str:
    """Whether the thresholds were chosen on these cases."""
    were = "The thresholds were" if len(result.scorers) > 1 else "The threshold was"
    saved = result.rule.saved
    if result.rule.aim:
        return f"{were} chosen on these cases, which the bound on recall allows for."
    if saved is None or saved.aim is None:
        return f"{were} given, and must have been set without these cases for the bound on recall to hold."
    chosen_for = goal(result, saved.aim, saved.unit)
    if result.chosen_here:
        return (
            f"These are the very cases that chose the threshold of {some(result.chosen_here)}, {chosen_for}. "
            "That proves nothing new, and the bound on recall allows for it."
        )
    if result.partly_chosen_here:
        return (
            f"Some of these cases chose the threshold of {some(result.partly_chosen_here)}, {chosen_for}, "
            "as their equal scores show. The bound on recall allows for that."
        )
    where = f" on {quoted(saved.source)}" if saved.source else " earlier"
    return f"{were} chosen{where} {chosen_for}."


def bound(result: ScoreRanking) -> str:
    """What the leader's bound means."""
    point = in_order(result)[0].operating_point
    confidence = confidence_for(result.rule.confidence, len(result.methods))
    if result.scorers[0].group or point.recall_lower_bound is None:
        return f"Each bound holds at {confidence}."
    return (
        f"Finding {point.tp:,} of {point.tp + point.fn:,} shows a recall of at least "
        f"{floored(point.recall_lower_bound):.1%}, at {confidence}."
    )


def independence(result: ScoreRanking) -> str:
    verdicts = verdicts_of(result.board)
    table = verdicts[0][1].tally if verdicts else None
    noun = result.unit
    if table is not None and any(scorer.curve.clusters for scorer in result.scorers):
        noun = "cluster" if table.clusters is not None else table.case_noun or "case"
    return f"That takes the {plural(noun)} as independent, and like those to come."


def caveats(result: ScoreRanking) -> list[str]:
    """What a reader could take for more than it is."""
    scorers = [scorer for scorer in result.scorers if scorer.curve.positives]
    saved, said = result.rule.saved, []
    # A file of version 1 has neither fingerprints nor sampled scores.
    if saved and saved.aim and scorers and not result.chosen_here and _repeats_counts(result, saved):
        said.append(
            "The counts are exactly those at which the thresholds were chosen. If these are the same "
            "cases, this proves nothing new, and no confidence that is stated here holds."
        )
    if saved and result.requirement:
        said += _unproved_thresholds(result, saved)
    if result.rule.aim is None and (names := _silent_everywhere(scorers)):
        said.append(f"{some(names)} flagged nothing. Check that the scores are on the threshold's scale.")
    lacking = [label(scorer.group) for scorer in scorers if scorer.threshold is None and scorer.group]
    if saved and lacking:
        said.append(
            f"No threshold was saved for {some(list(dict.fromkeys(lacking)))}, so nothing is found there."
        )
    if any(scorer.threshold is None and not scorer.curve.positives for scorer in result.scorers):
        said.append("Where there was nothing to find there is no threshold, and no false alarm is counted.")
    if not result.curves_count_as_ranked and result.chosen_here:
        said.append(
            "Matching by IoU makes those bounds weak. Thresholds applied to new parts get tight ones."
        )
    return said


def _repeats_counts(result: ScoreRanking, saved: Thresholds) -> bool:
    """The groups or classes that share a saved threshold are added up."""

    def entry_of(scorer: Scorer) -> Threshold:
        return saved.of(scorer.method, scorer.group, result.rule.counting.each_class)

    same = [
        before == sum(scorer.counts.get(saved.unit, {}).get(key, 0) for scorer in sharers)
        for sharers in group_by(
            result.scorers, lambda scorer: (scorer.method, label(entry_of(scorer).group))
        ).values()
        for key, before in entry_of(sharers[0]).counts.items()
    ]
    return bool(same) and all(same)


def _unproved_thresholds(result: ScoreRanking, saved: Thresholds) -> list[str]:
    """Maps at a best F are saved with two thresholds, and a line must load the one that was judged."""
    if result.rule.command != "maps" or all(at.threshold == at.image_threshold for at in saved.entries):
        return []
    judged, other = "threshold", "image_threshold"
    if result.deciding_unit == "image":
        judged, other = other, judged
    return [f"The outcome holds for the saved {quoted(judged)}, and not for the {quoted(other)} beside it."]


def floored(bound: float | None) -> float | None:
    """A lower bound is never rounded up."""
    return None if bound is None else math.floor(1000 * bound) / 1000


def _silent_everywhere(scorers: Sequence[Scorer]) -> list[str]:
    """A rare class may well go unflagged, but hardly all of them."""
    heard = {scorer.method for scorer in scorers if scorer.operating_point.tp or scorer.on_curve.fp}
    return [method for method in methods_of(scorers) if method not in heard]


def unit_of_aim(result: ScoreRanking) -> str:
    """That in which the thresholds were chosen, here or on other cases."""
    return result.rule.saved.unit if result.rule.saved else result.deciding_unit


def _whether_reached(result: ScoreRanking) -> str:
    """Of the recall that the thresholds were chosen for, here or on other cases."""
    rule = result.rule
    aim, unit = rule.chosen_for, unit_of_aim(result)
    if aim is None or aim.min_recall is None or (rule.saved and result.requirement):
        return ""
    short = [scorer for scorer in result.scorers if _shortfall(scorer.counts.get(unit, {}), aim.min_recall)]
    recall = f"recall of {exact_percent(aim.min_recall)}{_by(result, unit)}"
    who = some(methods_of(short))
    if short and short[0].group:
        who += f" in {counted(len(by_group(short)), group_noun(result))}"
    if rule.saved:
        were = "thresholds were" if len(result.scorers) > 1 else "threshold was"
        outcome = f"is not reached by {who}" if short else "is reached"
        return f"The {recall} that the {were} chosen for {outcome}."
    if not short:
        return ""
    if not result.curves_count_as_ranked:
        return f"The {recall} is not reached by {who}: enough defects are touched, but too few match by IoU."
    return f"No threshold brings {who} to a {recall}, since some {plural(unit)} are never found."


def _lead(result: ScoreRanking, board: Verdict) -> str:
    best, *others = in_order(result)
    point, lead = best.operating_point, ""
    flags = flagged(result, point.threshold)
    finds, alarms = _finds(result, [best]), counted(point.fp, "false alarm")
    if point.tn is not None:
        alarms += f" among {counted(point.fp + point.tn, result.terms.negative)}"
    if is_by_cost(result):
        equals = [other.method for other in others if _cost(result, [other]) == _cost(result, [best])]
        if equals:
            lead = f"is as cheap as {some(equals, 10)}: it "
        elif others:
            lead = _cheapest(result, [best])
        return f"{_opening(result)}, {best.method} {lead}raises {alarms}. It flags {flags}, and {finds}."
    outcome = f"{finds}, with {alarms}."
    if flags not in setting(result):
        outcome = f"flags {flags}, and {outcome}"
    if not others:
        return f"{_opening(result)}, {best.method} {outcome}"
    equals = [method for method in board.first if method != best.method]
    place = f"shares first place with {some(equals, 10)}" if equals else "ranks first"
    score = f"scoring {board.ranking.scores[board.ranking.order[0]]:.3f}"
    if result.rule.best_f is None:
        by = "" if result.rule.aim else _by(result, result.deciding_unit)
        place += f"{by} under {score_name(board.board, board.beta)}"
    return f"{_opening(result)}, {best.method} {place}, {score}. It {outcome}"


def best_over_groups(result: ScoreRanking) -> list[str]:
    """The methods by their mean rank; or else those that entered the most groups, the cheapest first."""
    if isinstance(result.board, Study) and result.board.mean_ranks and not is_by_cost(result):
        return list(dict.fromkeys([*(mean.method for mean in result.board.mean_ranks), *result.methods]))
    methods = group_by(result.scorers, lambda scorer: scorer.method)
    return sorted(methods, key=lambda name: (-len(methods[name]), _cost(result, methods[name])))


def _lead_over_groups(result: ScoreRanking, study: Study) -> str:
    method, lead = best_over_groups(result)[0], ""
    scorers = [scorer for scorer in result.scorers if scorer.method == method]
    if len(result.methods) > 1 and is_by_cost(result):
        lead = _cheapest(result, scorers)
    elif len(result.methods) > 1 and study.mean_ranks:
        equals = result.first(result.deciding_unit)[1:]
        by = "" if result.rule.aim else _by(result, result.deciding_unit)
        lead = f"has the best mean rank{by}: it "
        if equals:
            lead = f"shares the best mean rank{by} with {some(equals, 10)}: it "
    alarms = counted(sum(scorer.operating_point.fp for scorer in scorers), "false alarm")
    ranked = [scorer for scorer in scorers if scorer.curve.positives] or scorers
    groups = counted(len(ranked), group_noun(result))
    finds = _finds(result, scorers)
    return f"{_opening(result)}, over {groups}, {method} {lead}{finds}, with {alarms} in all."


def group_noun(result: ScoreRanking) -> str:
    return "class" if len(result.scorers[0].group) == 1 and result.rule.counting.each_class else "group"


def _opening(result: ScoreRanking) -> str:
    words = setting(result)
    if is_by_cost(result) and all(_cost(result, [scorer]).shortfall for scorer in result.scorers):
        words = "at the most recall there is"
    return capitalised(words)


def goal(result: ScoreRanking, aim: Aim, unit: str) -> str:
    if aim.min_recall is None:
        return f"for the best {_score(aim)}{_by(result, unit)}"
    if aim.min_recall == 1:
        return f"to miss no {unit}" if _by(result, unit) else "to miss nothing"
    verb = "promise" if aim.is_promised else "reach"
    return f"to {verb} a recall of {exact_percent(aim.min_recall)}{_by(result, unit)}"


def _score(aim: Aim) -> str:
    name = f_name(aim.beta)
    if aim.average is None:
        return name
    return f"mean {name}" if aim.average in MEANS_OF_CASES else f"{aim.average} {name}"


def _by(result: ScoreRanking, unit: str) -> str:
    return f" by {unit}" if len(result.units) > 1 else ""


def _finds(result: ScoreRanking, scorers: Sequence[Scorer]) -> str:
    """If a recall was asked of another unit than the operating point's, that comes first."""
    units, shares = [result.unit], []
    if result.deciding_unit != result.unit and (result.min_recall or result.requirement):
        units.insert(0, result.deciding_unit)
    for unit in units:
        tp, fn = (sum(scorer.counts[unit][key] for scorer in scorers) for key in ("tp", "fn"))
        shares.append(f"{tp:,} of {counted(tp + fn, unit)}")
    return f"finds {' and '.join(shares)}"


def methods_of(scorers: Iterable[Scorer]) -> list[str]:
    return list(dict.fromkeys(scorer.method for scorer in scorers))


class _Cost(NamedTuple):
    shortfall: float
    """Of the recall that was asked for. It counts before any false alarm."""
    false_alarms: int


def is_by_cost(result: ScoreRanking) -> bool:
    """A map that flags everything raises hardly any false alarm, so there the cost would mislead."""
    return result.min_recall is not None and result.rule.command != "maps"


def _cheapest(result: ScoreRanking, scorers: Sequence[Scorer]) -> str:
    return "comes closest: it " if _cost(result, scorers).shortfall else "is the cheapest: it "


def _cost(result: ScoreRanking, scorers: Sequence[Scorer]) -> _Cost:
    short = sum(_shortfall(scorer.counts[result.unit], result.min_recall or 0) for scorer in scorers)
    return _Cost(short, sum(scorer.operating_point.fp for scorer in scorers))


def _shortfall(counts: Mapping[str, int], recall: float) -> float:
    positives = counts.get("tp", 0) + counts.get("fn", 0)
    return max(recall - counts["tp"] / positives, 0) if positives else 0
