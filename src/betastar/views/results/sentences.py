"""The names of scores and groups, and a verdict in plain words. A paragraph with nothing to say is empty."""

import re
from collections.abc import Sequence
from itertools import groupby
from math import inf

from betastar.analysis.influence import LEAVE_ONE_OUT_LIMIT
from betastar.model.counts.outcomes import CaseLabels
from betastar.model.counts.table import Key, Origin
from betastar.model.groups import label
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.optimum import Audit, Optimum
from betastar.model.results.verdict import Verdict
from betastar.views.document import joined
from betastar.words import (
    counted,
    exact_percent,
    f_name,
    listed,
    percent,
    phrase,
    plural,
    quoted,
    rough,
    some,
    span,
    typed,
)

FEW_PAIRS = 10
MISMATCHES_NAMED = 3
TIES_NAMED = 12
FRAGILE_BASIS = f"fewer than {FEW_PAIRS} contested pairs, or mostly on one entry"
MIDWAY = 0.95
"""The optimality from which a score is said to split the contested pairs about evenly."""


def score_name(board: Leaderboard, beta: float | None) -> str:
    """Such as F2 or macro-F1; without a β, macro-Fβ."""
    name, noun = "Fβ" if beta is None else f_name(beta), case_noun(board)
    name = {
        "micro": f"micro-{name}",
        "macro": f"macro-{name}",
        "weighted": f"weighted {name}",
        "samples": f"mean {name} per {noun}",
        "macro-samples": f"mean {name} per class and {noun}",
        "macro-rates": f"{name} of the classes' mean precision and mean recall",
    }.get(board.average, name)
    return f"mean {name}" if board.runs else name


def group_title(key: Key) -> str:
    """A number alone says nothing, so it follows the name of its column.

    >>> group_title({"site": "Oslo", "fold": "2", "noise": "0.5"})
    'Oslo, fold 2, noise 0.5'
    """
    return ", ".join(
        f"{column} {value}" if re.fullmatch(r"-?\d+(\.\d+)?", value) else value
        for column, value in key.items()
    )


def method_in(method: str, group: Key) -> str:
    return f"{method} in {label(group)}" if group else method


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, it leaves names and F1 as they are."""
    return words[:1].upper() + words[1:]


def case_noun(board: Leaderboard) -> str:
    return (None if board.table is None else board.table.case_noun) or "case"


def shared_beta(verdicts: Sequence[Verdict]) -> float | None:
    """The β that ranks them all, if one does."""
    betas = {verdict.beta for verdict in verdicts}
    return betas.pop() if len(betas) == 1 else None


def confidence_for(confidence: float, methods: int) -> str:
    """Such as "95% confidence for both methods at once"."""
    level = f"{exact_percent(confidence)} confidence"
    if methods == 1:
        return level
    return f"{level} for {'both' if methods == 2 else f'all {methods:,}'} methods at once"


def runs_in(verdicts: Sequence[Verdict]) -> str:
    """Such as "5 runs" or "3–5 folds", if any method has several."""
    counts = [int(count) for verdict in verdicts if verdict.runs for count in verdict.runs.runs]
    kinds = [verdict.board.runs.kind for verdict in verdicts if verdict.board.runs]
    return f"{span(min(counts), max(counts))} {kinds[0]}" if max(counts, default=0) > 1 else ""


def spread_in(verdicts: Sequence[Verdict]) -> str:
    """What follows the score's name over a table."""
    runs = runs_in(verdicts)
    return f" ± SD of {runs}" if runs else ""


def ranked_by(verdict: Verdict) -> str:
    """The score's name, with the runs that it is the mean of."""
    score, runs = score_name(verdict.board, verdict.beta), runs_in([verdict])
    return f"{score} over {runs}" if runs else score


def was_asked_for(verdict: Verdict) -> bool:
    return verdict.beta_was_fixed and not verdict.is_at_best_f


def is_fair(verdict: Verdict) -> bool:
    """Whether the β in use splits the contested pairs about evenly, or as evenly as any could."""
    plateau = verdict.optimum.plateau
    return plateau is None or verdict.published.optimality >= min(MIDWAY, plateau.optimality) - 1e-12


def tied(names: Sequence[str]) -> str:
    return some(names, TIES_NAMED)


def first_place(verdict: Verdict) -> str:
    board, score = verdict.board, ranked_by(verdict)
    if len(board) == 1:
        rates = {"precision": board.precision[0], "recall": board.recall[0], score: verdict.ranking.scores[0]}
        known = [f"{name} {rate:.3f}" for name, rate in rates.items() if rate == rate]
        return f"{board.names[0]} is the only method. It has {phrase(known)}."
    if not verdict.winners:
        return "No method found anything, so all are tied."
    ours, under_f1 = verdict.first, verdict.first_by_f1
    place = "is first of" if len(ours) == 1 else "share first place among"
    words = f"{tied(ours)} {place} {counted(len(board), 'method')}"
    if verdict.is_at_best_f:
        return f"{words}, ranked by {score}, for which the thresholds were chosen."
    if verdict.beta_was_fixed:
        words = f"Ranked as asked by {score}{_fairness(verdict)}, {words}."
    else:
        words = f"{words}, ranked by {score}."
    return words if sorted(ours) == sorted(under_f1) else f"{words} F1 would choose {tied(under_f1)}."


def _fairness(verdict: Verdict) -> str:
    used = verdict.published
    if used.recall_share is None:
        return ""
    if is_fair(verdict):
        return f", which is {'fair' if used.optimality >= MIDWAY else 'as fair as any'} here"
    return f", which leans to {'recall' if used.recall_share > 0.5 else 'precision'} here"


def choice_of_beta(verdict: Verdict) -> str:
    optimum, used = verdict.optimum, verdict.published
    if len(verdict.board) == 1:
        return ""
    if not optimum.plateau:
        return agreement(optimum, is_pooled=verdict.board.parts is None)
    is_at_optimum = verdict.beta == optimum.plateau.beta
    sentences = [contest(optimum)]
    if is_at_optimum:
        sentences.append(fair_score(optimum, used))
    others = [] if is_at_optimum else [used]
    if not verdict.is_at_best_f:
        others += [
            audit for audit in verdict.audits[:3] if audit.beta in (1, 2) and audit.beta != verdict.beta
        ]
    for words, alike in groupby(others, lambda audit: leaning(audit, optimum.contested_pairs)):
        first, *rest = (audit.label for audit in alike)
        sentences += [f"{first} {words}.", *(f"So does {name}." for name in rest)]
    if not is_at_optimum:
        sentences.append(f"The fairest score would be {f_name(optimum.plateau.beta)} {_midpoint(optimum)}.")
    if verdict.tie_decided_first:
        sentences.append(f"At the midpoint itself first place is tied, and {used.label} breaks that tie.")
    return " ".join(sentences)


def why_in_brief(verdict: Verdict) -> str:
    """Why this β and how far it holds, with all that could change the reader's mind."""
    optimum, used = verdict.optimum, verdict.published
    if len(verdict.board) == 1 or not optimum.plateau:
        return joined(choice_of_beta(verdict), winners(verdict))
    pairs, f1 = optimum.contested_pairs, verdict.audit("F1")
    sentences = [f"Precision and recall disagree on {counted(pairs, 'pair')} of methods."]
    if used.optimality >= MIDWAY and pairs > 1:
        sentences.append(f"{used.label} settles about half each way.")
    elif is_fair(verdict):
        sentences.append(f"{used.label} {leaning(used, pairs)}, and no score is fairer without a tie.")
    else:
        sentences.append(
            f"{used.label} {leaning(used, pairs)}; the fairest is {f_name(optimum.plateau.beta)}."
        )
    if f1 and not verdict.beta_was_fixed and verdict.beta != 1:
        sentences.append(f"F1 {leaning(f1, pairs)}.")
    if not verdict.is_at_best_f:
        sentences += [_range_of_first(verdict), _unseated(verdict)]
    if verdict.tie_decided_first and pairs > 1:
        sentences.append(f"First place is tied at the midpoint, and {used.label} breaks that tie.")
    return joined(*sentences, _caveat_in_brief(verdict))


def _range_of_first(verdict: Verdict) -> str:
    ours = set(verdict.first)
    ranges = [
        winner
        for winner in verdict.winners
        if winner.method in ours and winner.low <= verdict.beta <= winner.high
    ]
    if not ranges or len({(winner.low, winner.high) for winner in ranges}) > 1:
        return ""
    low, high = ranges[0].low, ranges[0].high
    if high == inf:
        return f"First place holds for any β above {rough(low)}." if low else winners(verdict)
    between = f"from {rough(low)} to" if low else "up to"
    return f"First place holds for any β {between} {rough(high)}."


def agreement(optimum: Optimum, is_pooled: bool = False) -> str:
    if not optimum.pairs:
        return "All methods perform the same, so every β ranks them alike."
    outcome = "every β gives the same ranking" if is_pooled else "there is nothing for β to weigh"
    return f"Precision and recall put no two methods in opposite orders, so {outcome}."


def contest(optimum: Optimum) -> str:
    pairs = counted(optimum.contested_pairs, "pair")
    return (
        f"Precision and recall put {pairs} of methods in opposite orders, and β settles such contested pairs."
    )


def fair_score(optimum: Optimum, used: Audit | None = None) -> str:
    assert optimum.plateau
    name = f_name(optimum.plateau.beta)
    if optimum.plateau.optimality >= MIDWAY:
        return f"{name} is fair to both: it settles about half each way {_midpoint(optimum)}."
    side = f", and {leaning(used, optimum.contested_pairs)}" if used else ""
    return (
        f"No ranking without ties is even-handed here {_midpoint(optimum)}. {name} is as near as any{side}."
    )


def _midpoint(optimum: Optimum) -> str:
    return f"(the midpoint is at β = {rough(optimum.beta or 0)})"


def leaning(audit: Audit, pairs: int | None = None) -> str:
    """What a score does with the contested pairs, which were just named if their number is given."""
    share, them = audit.recall_share, "them" if pairs else "the contested pairs"
    if share is None:
        return "has no contested pair to settle"
    if percent(share) == "50%":
        return "leaves that pair tied" if pairs == 1 else f"splits {them} evenly"
    side = "recall" if share > 0.5 else "precision"
    if pairs == 1:
        return f"sides with {side}"
    if share in (0, 1) and not audit.reversed_pairs:
        return f"sides with {side} in all of {them}, and so ranks by {side} alone"
    return f"sides with {side} in {percent(max(share, 1 - share))} of {them}"


def caveat(verdict: Verdict) -> str:
    """That β is fragile, if it is."""
    pairs, subject = verdict.optimum.contested_pairs, "The midpoint" if verdict.beta_was_fixed else "This β"
    if verdict.rests_on:
        name, count = verdict.rests_on
        basis = f"one entry: {name} is in {count:,} of the {pairs:,} contested pairs"
    elif 0 < pairs < FEW_PAIRS:
        basis = f"only {counted(pairs, 'contested pair')}"
    else:
        return ""
    return f"{subject} rests on {basis}. Another field of methods could give a very different one."


def _caveat_in_brief(verdict: Verdict) -> str:
    """For a paragraph that has just counted the contested pairs."""
    if not caveat(verdict):
        return ""
    outcome = f"other methods could give a very different {'midpoint' if verdict.beta_was_fixed else 'β'}"
    if verdict.rests_on:
        name, count = verdict.rests_on
        return f"{name} is in {count:,} of the pairs, so {outcome}."
    return f"With so few pairs, {outcome}."


def empty_cases(board: Leaderboard) -> str:
    origin, runs = board.origin, board.runs
    if runs and runs.without_positives:
        return f"The mean leaves out {counted(runs.without_positives, runs.kind[:-1])} with nothing to find."
    if origin is None or not origin.empty_cases:
        return ""
    mean, cases = "The mean", f"{counted(origin.empty_cases, case_noun(board))} with nothing to find"
    if origin.average == "macro-samples":
        mean, cases = "A class's mean", f"{plural(case_noun(board))} without that class"
    if origin.empty == "skip":
        return f"{mean} leaves out {cases}."
    if origin.empty == "flagged":
        return f"{mean} leaves out {cases}, unless the method flags something there, which scores 0."
    return f"{mean} includes {cases}, where a method scores 1 if it flags nothing and 0 otherwise."


def averaged_column(board: Leaderboard) -> str:
    if board.averaged_column is None:
        return ""
    return (
        f"The table's {quoted(board.averaged_column)} is lower than its precision and recall give, as an "
        "average of F-scores is. This ranking is by the F-score of the averaged rates, not by that column."
    )


def averaged_columns(verdicts: Sequence[Verdict]) -> str:
    return joined(*dict.fromkeys(averaged_column(verdict.board) for verdict in verdicts))


def mismatches(board: Leaderboard) -> str:
    wrongs = [wrong for wrong in board.mismatches if wrong.column != board.averaged_column]
    if not wrongs:
        return ""
    details = [
        f"{wrong.method} has {quoted(wrong.column)} {wrong.stated:.10g}, where its other columns give "
        f"{wrong.computed:.4g}"
        for wrong in wrongs[:MISMATCHES_NAMED]
    ]
    if len(wrongs) > MISMATCHES_NAMED:
        details.append("and more")
    return f"The table disagrees with itself in {counted(len(wrongs), 'place')}: {'; '.join(details)}."


def winners(verdict: Verdict) -> str:
    if verdict.is_at_best_f:
        return ""
    spans = [
        (tied([winner.method for winner in together]), high)
        for high, together in groupby(verdict.winners, lambda winner: winner.high)
    ]
    if len(spans) == 1 and verdict.optimum.plateau:
        return "No choice of β would change first place, though another test set might."
    if len(spans) < 2:
        return ""
    if len(spans) > 4:
        (first, low), (_, high), (last, _) = spans[0], *spans[-2:]
        middle = f"{len(spans) - 2} others in turn up to {rough(high)}"
        return f"First place goes to {first} up to β = {rough(low)}, to {middle}, and then to {last}."
    steps = [f"{names} up to β = {rough(high)}" for names, high in spans[:-1]]
    return f"First place goes to {', to '.join(steps)}, and then to {spans[-1][0]}."


def leave_one_out(verdict: Verdict) -> str:
    removals = verdict.leave_one_out
    if removals is None:
        return f"Leaving one out was skipped: it runs on up to {LEAVE_ONE_OUT_LIMIT:,} distinct performances."
    if removals.beta_low is None or removals.beta_high is None:
        return ""
    if removals.most_influential is None:
        words = "Removing one entry does not move the midpoint."
    elif rough(removals.beta_low) == rough(removals.beta_high):
        words = f"With one entry removed, the midpoint is {rough(removals.beta_low)}."
    else:
        extent = f"from {rough(removals.beta_low)} to {rough(removals.beta_high)}"
        mover = removals.most_influential
        words = f"With one entry removed, the midpoint runs {extent}; {mover} moves it most."
    if verdict.beta_was_fixed:
        return words
    return f"{words} " + (_unseated(verdict) or "No rival's removal changes first place.")


def _unseated(verdict: Verdict) -> str:
    rivals = verdict.leave_one_out.changes_first_place if verdict.leave_one_out else ()
    if not rivals:
        return ""
    return f"First place changes on removing {'any one of ' if len(rivals) > 1 else ''}{some(rivals)}."


def roc(verdict: Verdict) -> str:
    balance = verdict.roc
    if balance is None:
        return ""
    if balance.sensitivity_weight is None:
        words = "Sensitivity and specificity disagree on no pair, so every weighting of them ranks alike."
    else:
        words = (
            f"Sensitivity and specificity disagree on {counted(balance.contested_pairs, 'pair')}. To be fair "
            f"to both, give sensitivity the weight {typed(balance.published_weight)} (the midpoint is at "
            f"{rough(balance.sensitivity_weight)}). Balanced accuracy, with its weight of 0.5, has an "
            f"optimality of {percent(balance.balanced_accuracy_optimality)}."
        )
    if balance.kendall_distance is None:
        return words
    apart = percent(balance.kendall_distance)
    return f"{words} The fair weighting and {f_name(verdict.beta)} order {apart} of pairs differently."


def exact(beta: float) -> str:
    return "∞" if beta == inf else typed(beta)


def to_publish(verdict: Verdict) -> str:
    """The words for a paper, with the two correlations that Piérard et al. ask everyone to report."""
    board, used, pairs = verdict.board, verdict.published, verdict.optimum.contested_pairs
    settings = f"β = {exact(verdict.beta)}"
    if verdict.is_at_best_f:
        settings += ", for which the thresholds were chosen"
    sentences = [f"Methods are ranked by {ranked_by(verdict)} ({settings}){_definition(verdict)}."]
    if pairs and used.tau_precision is not None and used.tau_recall is not None:
        taus = [f"{tau:z.3f}".replace("-", "−") for tau in (used.tau_precision, used.tau_recall)]
        sentences.append(
            f"Precision and recall disagree on {counted(pairs, 'pair')} of methods. This score "
            f"{leaning(used, pairs)}, an optimality of {used.optimality:.1%}; its rank correlation "
            f"(Kendall's τ) is {taus[0]} with precision and {taus[1]} with recall."
        )
    elif len(board) > 1:
        sentences.append("Precision and recall disagree on no pair of methods.")
    return joined(*sentences, empty_cases(board), averaged_column(board), caveat(verdict))


def _definition(verdict: Verdict) -> str:
    """What the average is, by a call to a tool only if that gives the same score."""
    board, beta = verdict.board, typed(verdict.beta)
    average, origin, table = board.average, board.origin, board.table
    chosen = () if table is None else table.chosen_classes
    matched = None if table is None else table.matched
    classes = f"the classes {listed(chosen, most=20)}" if chosen else "the classes of the truth"
    if matched == "tags" and average in ("micro", "weighted") and not chosen:
        return f', as by seqeval\'s precision_recall_fscore_support(beta={beta}, average="{average}")'
    if origin and average != "binary" and _is_known_to_scikit_learn(origin):
        over = ""
        if chosen:
            over = f" with labels= {classes}"
        elif average in ("macro", "weighted", "macro-rates"):
            over = f" over {classes}"
        if average == "macro-rates":
            return f', which are precision_score and recall_score with average="macro" in scikit-learn{over}'
        more = ", zero_division=1" if average == "samples" else ""
        return f', averaged as by scikit-learn\'s fbeta_score(beta={beta}, average="{average}"{more}){over}'
    in_words = {
        "micro": f", with the counts pooled over {classes}" if chosen else "",
        "macro": f", the mean over {classes}",
        "weighted": f", the mean over {classes}, each weighted by its positives",
        "macro-samples": f", the mean over {classes} of each one's mean over the {plural(case_noun(board))}",
    }.get(average, "")
    if matched == "sets":
        return f"{in_words}; an item must match exactly"
    return f"{in_words}; a span must match in start, end and type" if matched else in_words


def _is_known_to_scikit_learn(origin: Origin) -> bool:
    """It scores decisions on a fixed list of things, which have true negatives. Spans and boxes are found."""
    outcomes = origin.table.outcomes
    if origin.totals.tn is None or origin.average == "macro-samples" or origin.empty != "score":
        return False
    if origin.average != "samples":
        return True
    # It has a mean of cases only where each can have several labels.
    if isinstance(outcomes, CaseLabels) or outcomes.classes < 2:
        return False
    return bool((outcomes.counts.tp + outcomes.counts.fp + outcomes.counts.fn <= 1).all())
