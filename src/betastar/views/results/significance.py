"""What resampling and runs show, as words, columns and JSON."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from betastar.core.arrays import Bools, Floats
from betastar.model.results.study import Study
from betastar.model.results.verdict import Bootstrap, Leads, Verdict
from betastar.spelling import option
from betastar.views.document import Column, Document, Fields, TableBlock, details, joined, paragraph
from betastar.views.results.columns import method_column
from betastar.views.results.sentences import case_noun, score_name
from betastar.words import counted, exact_percent, percent, phrase, plural, rough, some, span

OF_LEADS = "difference_low", "difference_high", "p_value"
OF_RESAMPLES = "score_low", "score_high", *OF_LEADS, "rank_low", "rank_high", "win_share"
COVERED = {
    "runs": "That covers the chance in training, on this one test set.",
    "folds": "That covers the chance in training and in the split into folds, on this one data set.",
}
TESTS = {"runs": "Welch's t-test", "folds": "Nadeau and Bengio's corrected t-test"}
RIVALS_NAMED = 4


def is_tested(verdict: Verdict) -> bool:
    """Whether any two methods were compared. Of runs, that takes two methods with several."""
    if verdict.leads is None or len(verdict.board) == 1:
        return False
    return verdict.runs is None or bool(np.count_nonzero(verdict.runs.runs > 1) > 1)


def too_few_cases(verdict: Verdict) -> str:
    """Where no p-value could be small enough. Resamples of so few are too alike to say anything."""
    if verdict.bootstrap is None:
        return ""
    return _too_few_to_swap(*_drawn(verdict), verdict.bootstrap.confidence)


def too_few_groups(study: Study) -> str:
    test = study.rank_test
    return _too_few_to_swap(study.complete_groups, "group", test.confidence) if test else ""


def _drawn(verdict: Verdict) -> tuple[int, str]:
    """How many things a resample draws from, and what they are."""
    bootstrap, table = verdict.bootstrap, verdict.board.table
    assert bootstrap is not None and table is not None
    return (bootstrap.clusters, "cluster") if bootstrap.clusters else (len(table), case_noun(verdict.board))


def answer(verdict: Verdict, most_named: int = RIVALS_NAMED) -> str:
    """What follows the name of the first method."""
    board, leads, group = verdict.board, verdict.leads, verdict.could_be_first
    if len(board) == 1 or not verdict.winners:
        return ""
    if leads is None or group is None or not is_tested(verdict):
        return untested_runs(verdict)
    words = _group_in_words(group, len(board), leads.confidence, most_named)
    if board.runs:
        return joined(f"{words}.", COVERED[board.runs.kind], untested_runs(verdict))
    bootstrap = verdict.bootstrap
    assert bootstrap is not None
    if len(group) == len(board):
        return joined(f"{words}.", too_few_cases(verdict) or _too_few_resamples(bootstrap))
    if bootstrap.unseen_share is not None and len(group) > 1:
        words += ", and the rest are ruled out"
    return f"{words}{unseen_failures(verdict)}."


def unseen_failures(verdict: Verdict) -> str:
    """The end of a sentence that rules a method out."""
    bootstrap = verdict.bootstrap
    if bootstrap is None or bootstrap.unseen_share is None:
        return ""
    drawn, noun = _drawn(verdict)
    share = percent(bootstrap.unseen_share)
    if bootstrap.unseen_share < 0.01:
        share = exact_percent(float(f"{bootstrap.unseen_share:.1g}"))
    return f", though a failure in up to {share} of {plural(noun)} could go unseen among {drawn:,}"


def blocks(verdict: Verdict) -> Document:
    board, leads, bootstrap, table = verdict.board, verdict.leads, verdict.bootstrap, verdict.board.table
    if board.runs and leads and len(board) > 1:
        return [*details(*paragraph("resampling", _lead(verdict, leads))), _leads_table(verdict, leads)]
    if table is None or table.case_noun is None or (bootstrap is None and len(board) == 1):
        return []
    if bootstrap is None:
        hint = f"To see whether the lead would hold on other cases, add {option('resamples', 1000)}."
        return paragraph("resampling", hint, role="hint")
    resamples = f"{counted(bootstrap.resamples, 'resample')} of the {counted(len(table), table.case_noun)}"
    if bootstrap.clusters is not None:
        resamples += f" in {counted(bootstrap.clusters, 'whole cluster')}"
    resamples += f" (seed {bootstrap.seed})"
    if table.choice is not None:
        resamples += ", with the thresholds chosen anew in each"
    if len(board) == 1:
        return paragraph("resampling", f"The interval rests on {resamples}.")
    words = f"That rests on {resamples}."
    if not too_few_cases(verdict):
        wins = percent(bootstrap.win_share[verdict.ranking.order[0]])
        words = f"It is first in {wins} of {resamples}. {_beta(bootstrap, table.choice is not None)}"
    document = [
        *details(*paragraph("resampling", _lead(verdict, bootstrap), words)),
        _leads_table(verdict, bootstrap),
    ]
    if bootstrap.clusters is None:
        taken = f"The {plural(table.case_noun)} are taken as independent."
        document += paragraph(
            "independence", taken, f"If some go together, give {option('cluster')}.", role="hint"
        )
    return document


def columns(verdict: Verdict) -> list[Column]:
    """Those that JSON holds too, best first."""
    leads, runs, order = verdict.leads, verdict.runs, verdict.ranking.order
    tested = []
    if runs:
        heading = "Runs" if np.ptp(runs.runs) else ""
        tested += [Column("runs", heading, runs.runs[order]), Column("sd", "", runs.sd[order])]
    if leads:
        tested += [
            Column(key, "", getattr(leads, key)[order]) for key in (OF_LEADS if runs else OF_RESAMPLES)
        ]
    elif runs:
        tested += [Column(key, "", np.full(len(order), np.nan)) for key in OF_LEADS]
    if leads and len(order) > 1:
        tested.append(group_column(leads.could_be_first[order], leads.confidence))
    return tested


def shown_columns(verdict: Verdict) -> list[Column]:
    """Those that are only for readers."""
    bootstrap, order = verdict.bootstrap, verdict.ranking.order
    if bootstrap is None:
        return []
    level = exact_percent(bootstrap.confidence)
    scores = _intervals(bootstrap.score_low[order], bootstrap.score_high[order], "–")
    ranks = list(map(span, bootstrap.rank_low[order].tolist(), bootstrap.rank_high[order].tolist()))
    return [
        Column("score_interval", f"{level} interval", scores, "s", "for its score on other cases like these"),
        Column("rank_interval", f"{level} ranks", ranks, "s", "the ranks that the cases do not rule out"),
    ]


def fields(verdict: Verdict) -> Fields:
    if verdict.bootstrap is None:
        return {"could_be_first": verdict.could_be_first} if verdict.runs else {}
    single = {
        key: value for key, value in vars(verdict.bootstrap).items() if not isinstance(value, np.ndarray)
    }
    return {"could_be_first": verdict.could_be_first, "bootstrap": single}


def group_column(could_be_first: Sequence[bool] | Bools, confidence: float) -> Column:
    """Writers put a mark on the names in these rows."""
    meaning = dagger(confidence, could_be_first).removeprefix("† ")
    return Column("could_be_first", "", could_be_first, meaning=meaning)


def dagger(confidence: float, *groups: Sequence[bool] | Bools) -> str:
    """`groups` are the marks of columns, best first. Marks that skip a method would look like a slip."""
    words = f"† could be first: not ruled out at {exact_percent(confidence)} confidence"
    if any(below and not above for marks in groups for above, below in pairwise(marks)):
        words += ". A method that trails steadily is ruled out sooner than one that varies"
    return words


def mean_rank_group(study: Study) -> list[bool] | None:
    """Which mean ranks get a dagger. None do where the groups are too few to rule any method out."""
    test = study.rank_test
    if test is None or too_few_groups(study):
        return None
    return [method.method in test.could_be_first for method in study.mean_ranks]


def study_answer(study: Study, most_named: int = RIVALS_NAMED) -> str:
    """What follows the name of the method with the best mean rank."""
    test = study.rank_test
    if test is None:
        if min(study.complete_groups, len(study.mean_ranks)) < 2:
            return ""
        return "The groups need not be independent tasks, so their mean ranks are not tested."
    if too_few := too_few_groups(study):
        return f"The groups are taken as independent tasks. {too_few}"
    differ = "by more than" if test.p_value <= 1 - test.confidence else "no more than by"
    group = _group_in_words(test.could_be_first, len(study.mean_ranks), test.confidence, most_named)
    return joined(
        f"Taking the groups as independent tasks, the mean ranks differ {differ} chance",
        f"(permutation test, {_p(test.p_value, least=0.001)}).",
        f"{group}.",
    )


def within_groups(studies: Mapping[str, Study]) -> str:
    """What the daggers of each group show, for where they are not listed. `studies` are by unit, or by ""."""
    shares, clear, level = [], list[Verdict](), ""
    for unit, study in studies.items():
        tested = [verdict for verdict in study.verdicts if is_tested(verdict)]
        if tested and tested[0].leads:
            alone = [verdict for verdict in tested if len(verdict.could_be_first or ()) == 1]
            share = f"in {len(alone) or 'none'} of {counted(len(tested), 'group')}"
            shares.append(f"{share} by {unit}" if unit else share)
            clear, level = clear + alone, exact_percent(tested[0].leads.confidence)
    if not shares:
        return ""
    # A study on its own says this in another paragraph.
    unseen = unseen_failures(max(clear, key=unseen_share)) if clear and "" not in studies else ""
    return f"At {level} confidence, there is a clear winner {phrase(shares)}{unseen}."


def unseen_share(verdict: Verdict) -> float:
    return (verdict.bootstrap.unseen_share or 0) if verdict.bootstrap else 0


def test_name(verdict: Verdict) -> str:
    return TESTS[verdict.board.runs.kind] if verdict.board.runs else "paired permutation test"


def compared_by(verdict: Verdict) -> str:
    """The test's name within a sentence."""
    return test_name(verdict) if verdict.board.runs else f"a {test_name(verdict)}"


def untested_runs(verdict: Verdict) -> str:
    board, runs = verdict.board, verdict.runs
    if board.runs is None or runs is None:
        return ""
    if board.runs.folds is None:
        return "There is no test, since the results do not show whether the folds were repeated."
    if runs.leads is None:
        return "There is no test, since that takes two folds."
    if not is_tested(verdict):
        return "There is no test, since that takes two methods with several runs."
    alone = [board.names[row] for row in verdict.ranking.order if runs.runs[row] == 1]
    return f"With one run, {some(alone)} cannot be tested." if alone else ""


def _group_in_words(group: Sequence[str], methods: int, confidence: float, most_named: int) -> str:
    level, (first, *rivals) = f"At {exact_percent(confidence)} confidence", group
    if not rivals:
        return f"{level}, {first} is better than {'the other' if methods == 2 else 'all the others'}"
    if len(group) == methods > 2:
        return f"{level}, {first} cannot be told apart from any of the others: each could be the best"
    either = "either" if len(group) == 2 else f"any of these {len(group):,}"
    return (
        f"{level}, {first} cannot be told apart from {some(rivals, most_named)}: {either} could be the best"
    )


def _too_few_resamples(bootstrap: Bootstrap) -> str:
    if 1 / (bootstrap.resamples + 1) <= 1 - bootstrap.confidence + 1e-12:
        return ""
    return f"It takes more than {counted(bootstrap.resamples, 'resample')} to tell any two apart."


def _too_few_to_swap(count: int, noun: str, confidence: float) -> str:
    if 0.5 ** (count - 1) <= 1 - confidence + 1e-12:
        return ""
    return f"It takes more than {counted(count, noun)} to tell any two methods apart."


def _lead(verdict: Verdict, leads: Leads) -> str:
    first, second = verdict.ranking.order[:2]
    if np.isnan(leads.p_value[second]):
        return ""
    names, scores = verdict.board.names, verdict.ranking.scores
    lead = scores[first] - scores[second]
    low, high = leads.difference_low[[second]], leads.difference_high[[second]]
    words = f"{names[first]} leads {names[second]} by {lead:{_lead_style(lead, high - low)}}"
    if verdict.ranking.ranks[second] == 1:
        words = f"{names[first]} is level with {names[second]}"
    # Permutations cannot give a smaller p than one of them stands for.
    test = _p(leads.p_value[second], 1 / (leads.resamples + 1) if isinstance(leads, Bootstrap) else 0.001)
    interval = f"{exact_percent(leads.confidence)} interval {_intervals(low, high, ' to ')[0]}"
    score = score_name(verdict.board, verdict.beta)
    words = f"By {score}, {words} ({interval}; {test_name(verdict)}, {test})."
    if leads.could_be_first[second] and leads.p_value[second] <= 1 - leads.confidence:
        words += f" That p does not rule {names[second]} out, since † allows for {_allowed_for(leads)}."
    return words


def _allowed_for(leads: Leads) -> str:
    rivals = "the number of rivals"
    return f"{rivals} and for methods that vary in different ways" if isinstance(leads, Bootstrap) else rivals


def _beta(bootstrap: Bootstrap, thresholds_were_chosen: bool) -> str:
    """Chosen thresholds make β* mostly a matter of chance, so no confidence is stated for it then."""
    if bootstrap.beta_low is None or bootstrap.beta_high is None:
        return "In no resample do precision and recall disagree on a pair."
    if 2 * bootstrap.without_beta > bootstrap.resamples:
        contested = bootstrap.resamples - bootstrap.without_beta
        return f"In only {counted(contested, 'resample')} do precision and recall disagree on a pair."
    between = f"{rough(bootstrap.beta_low)} to {rough(bootstrap.beta_high)}"
    level = exact_percent(bootstrap.confidence)
    words = f"The {level} interval for the midpoint β is {between}"
    if thresholds_were_chosen:
        words = f"In {level} of them the midpoint β is from {between}"
    if bootstrap.without_beta:
        left_out = counted(bootstrap.without_beta, "resample")
        words += f", leaving out {left_out} where precision and recall agree"
    return f"{words}."


def _leads_table(verdict: Verdict, leads: Leads) -> TableBlock:
    order, scores = verdict.ranking.order, verdict.ranking.scores
    low, high = leads.difference_low[order], leads.difference_high[order]
    behind = np.append(np.nan, np.maximum(scores[order[0]] - scores[order[1:]], 0))
    test = f"{test_name(verdict)}, two-sided. Unlike it, † and the interval allow for {_allowed_for(leads)}"
    style = f".{_decimals(10 / leads.resamples)}f" if isinstance(leads, Bootstrap) else "#.2g"
    level = exact_percent(leads.confidence)
    columns = [
        method_column(verdict.board.names, order),
        Column("difference", "Behind by", behind, _lead_style(behind[1], high - low)),
        Column("difference_interval", f"{level} interval", _intervals(low, high, " to "), "s"),
        Column("difference_low", "", low),
        Column("difference_high", "", high),
        Column("p_value", "p", leads.p_value[order], style, test),
        group_column(leads.could_be_first[order], leads.confidence),
    ]
    if isinstance(leads, Bootstrap):
        heading, meaning = "" if too_few_cases(verdict) else "First", "the share of resamples that it wins"
        columns.insert(-1, Column("win_share", heading, leads.win_share[order], ".0%", meaning))
    title = f"Leads of the first method, by {score_name(verdict.board, verdict.beta)}"
    return TableBlock("leads", title, columns, on_request=True)


def _lead_style(lead: float, widths: Floats) -> str:
    """With enough decimals for the lead, and for the narrowest of the intervals."""
    return f".{max(_decimals(widths), _decimals(10 * lead))}f"


def _intervals(low: Floats, high: Floats, between: str) -> list[str]:
    digits = _decimals(high - low)
    return [
        "" if np.isnan(start) else f"{start:z.{digits}f}{between}{end:z.{digits}f}".replace("-", "−")
        for start, end in zip(low, high, strict=True)
    ]


def _decimals(sizes: Floats | float) -> int:
    """So many give the smallest size two digits, and they are at least three."""
    smallest = np.min(sizes, where=np.greater(sizes, 1e-12), initial=1)
    return max(3, int(np.ceil(-np.log10(smallest) - 1e-9)) + 1)


def _p(p_value: float, least: float) -> str:
    digits = np.format_float_positional(max(p_value, least), 2, unique=False, fractional=False, trim="-")
    return f"p {'≤' if p_value <= least else '='} {digits}"
