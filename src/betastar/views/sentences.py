"""A verdict in plain words. Each function gives a paragraph, or nothing if there is nothing to say."""

from itertools import groupby
from math import inf

from betastar.analysis.influence import LEAVE_ONE_OUT_LIMIT
from betastar.model.optimum import Audit, Optimum
from betastar.model.verdict import Verdict
from betastar.words import counted, f_name, percent, rough, some, typed

FEW_PAIRS = 10
MIDWAY = 0.95
"""The optimality from which a ranking is said to sit midway."""


def answer(verdict: Verdict) -> str:
    if not verdict.beta_was_fixed:
        return advice(verdict.optimum)
    fixed, optimum = f"Ranked by {f_name(verdict.beta)}, fixed beforehand.", verdict.optimum
    if not optimum.plateau:
        return f"{fixed} Every β gives the same ranking here."
    midpoint = f"The midpoint is {f_name(optimum.plateau.beta)} {_basis(optimum)}."
    return f"{fixed} It {leaning(verdict.published)}. {midpoint}"


def advice(optimum: Optimum) -> str:
    if not optimum.plateau:
        cause = (
            "precision and recall disagree on no pair" if optimum.pairs else "there is only one performance"
        )
        return f"Every β gives the same ranking, since {cause}. Rank by F1."
    place = "It sits" if optimum.plateau.optimality >= MIDWAY else "No ranking without ties is nearer to"
    midway = f"{place} midway between precision and recall {_basis(optimum)}."
    return f"Rank by {f_name(optimum.plateau.beta)}. {midway}"


def _basis(optimum: Optimum) -> str:
    return f"(optimal β {rough(optimum.beta or 0)}, {counted(optimum.contested_pairs, 'contested pair')})"


def leaning(audit: Audit, pairs: str = "the contested pairs") -> str:
    share = audit.recall_share
    if share is None:
        return "has no contested pair to decide"
    if percent(share) == "50%":
        return f"splits {pairs} evenly"
    side = "recall" if share > 0.5 else "precision"
    if share in (0, 1) and not audit.reversed_pairs:
        return f"ranks by {side} alone"
    return f"sides with {side} in {percent(max(share, 1 - share))} of {pairs}"


def usual_scores(verdict: Verdict) -> str:
    if not verdict.optimum.plateau:
        return ""
    is_said = verdict.beta_was_fixed or verdict.published.optimality >= MIDWAY
    audits = [
        each
        for each in map(verdict.audit, ("F1", "F2"))
        if each and not (is_said and each.beta == verdict.beta)
    ]
    return " ".join(f"{each.label} {leaning(each, 'those pairs')}." for each in audits)


def first_place(verdict: Verdict) -> str:
    if not verdict.winners:
        return "No method found anything, so all are tied."
    ours, under_f1 = verdict.first, verdict.first_by_f1
    words = f"{some(ours)} {'is first' if len(ours) == 1 else 'share first place'}"
    if verdict.winners[0].high == inf:
        return f"{words}, whatever β is."
    words += "." if ours == under_f1 else f". F1 would choose {some(under_f1)}."
    if verdict.tie_decided_first:
        words += f" At the optimal β itself first place is tied, and {f_name(verdict.beta)} breaks that tie."
    return words


def caveat(verdict: Verdict) -> str:
    pairs = verdict.optimum.contested_pairs
    if verdict.rests_on:
        name, count = verdict.rests_on
        basis = f"This β rests on one entry: {name} is in {count:,} of the {pairs:,} contested pairs."
    elif 0 < pairs < FEW_PAIRS:
        basis = f"This β rests on only {counted(pairs, 'contested pair')}."
    else:
        return ""
    return f"{basis} Another field of methods could give a very different one."


def winners(verdict: Verdict) -> str:
    spans = [
        (some([each.method for each in tied], 2), high)
        for high, tied in groupby(verdict.winners, lambda winner: winner.high)
    ]
    if len(spans) < 2:
        return ""
    if len(spans) > 4:
        (first, low), (_, high), (last, _) = spans[0], *spans[-2:]
        middle = f"{len(spans) - 2} others in turn up to {rough(high)}"
        return f"First place goes to {first} up to β = {rough(low)}, to {middle}, and then to {last}."
    steps = [f"{names} up to β = {rough(high)}" for names, high in spans[:-1]]
    return f"First place goes to {', to '.join(steps)}, and then to {spans[-1][0]}."


def leave_one_out(verdict: Verdict) -> str:
    found = verdict.leave_one_out
    if found is None:
        return f"Leaving one out was skipped: it runs on up to {LEAVE_ONE_OUT_LIMIT:,} distinct performances."
    if found.beta_low is None or found.beta_high is None:
        return ""
    if found.most_influential is None:
        words = "Removing one entry does not move the optimal β."
    else:
        span = f"from {rough(found.beta_low)} to {rough(found.beta_high)}"
        words = f"With one entry removed, the optimal β runs {span}; {found.most_influential} moves it most."
    if found.changes_first_place:
        return f"{words} First place changes on removing any one of: {some(found.changes_first_place)}."
    return words if verdict.beta_was_fixed else f"{words} No rival's removal changes first place."


def bootstrap(verdict: Verdict) -> str:
    found = verdict.bootstrap
    if found is None:
        return ""
    leader = verdict.ranking.order[0]
    parts = [
        f"{verdict.board.names[leader]} is first in {percent(found.win_share[leader])} of "
        f"{counted(found.resamples, 'resample')} of the cases (seed {found.seed})."
    ]
    if found.beta_low is not None and found.beta_high is not None:
        span = f"{rough(found.beta_low)} to {rough(found.beta_high)}"
        parts.append(f"The {found.confidence * 100:g}% interval for the optimal β is {span}.")
    if found.without_beta:
        number = "all" if found.without_beta == found.resamples else f"{found.without_beta:,}"
        parts.append(f"In {number} of them no pair is contested, so there is no optimal β.")
    return " ".join(parts)


def roc(verdict: Verdict) -> str:
    found = verdict.roc
    if found is None:
        return ""
    if found.sensitivity_weight is None:
        words = "Sensitivity and specificity disagree on no pair, so every weighting of them ranks alike."
    else:
        words = (
            f"In the ROC family, give sensitivity the weight {typed(found.published_weight)} against "
            f"specificity (optimal {rough(found.sensitivity_weight)}, "
            f"{counted(found.contested_pairs, 'contested pair')}). "
            f"Balanced accuracy has optimality {percent(found.balanced_accuracy_optimality)}."
        )
    if found.kendall_distance is None:
        return words
    apart = percent(found.kendall_distance)
    return f"{words} The fair weighting and {f_name(verdict.beta)} order {apart} of pairs differently."


def exact(beta: float) -> str:
    return "∞" if beta == inf else typed(beta)


def to_publish(verdict: Verdict) -> str:
    """The sentence for a paper, with the two correlations that Piérard et al. ask everyone to report."""
    used, name = verdict.published, f"F{exact(verdict.beta)}"
    words = f"Methods are ranked by {name} (β = {exact(verdict.beta)})"
    if used.tau_precision is None or used.tau_recall is None:
        return f"{words}."
    taus = f"τ(Pr;{name}) = {used.tau_precision:.3f} and τ({name};Re) = {used.tau_recall:.3f}"
    return f"{words}, for which {taus}, an optimality of {used.optimality:.1%}."
