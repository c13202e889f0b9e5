"""Does 95% mean 95%? Print the tables behind docs/trust.md: python benchmarks/promises.py [SETS [WORDS...]]

Words choose the rows whose names hold one of them. Every row has its own seed. A method's true score is its
mean over the simulated sets, at the β that a set was ranked at.
"""

import sys
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import NamedTuple
from zlib import crc32

import numpy as np
from simulated import (
    classes,
    copied_groups,
    failing_sites,
    folds,
    heavy_tails,
    images,
    labels,
    rare_failures,
    scores,
    seeds,
    skewed_groups,
    uneven_groups,
)

import betastar
from betastar.analysis.ranking import ranking_at
from betastar.analysis.runs import run_scores

RESAMPLES = 600
"""With fewer, Holm's method could not tell 30 methods apart at all."""
GROUPS = 12
LOG_BETAS = np.linspace(-4, 4, 81)


@dataclass(frozen=True)
class Setting:
    """It is run with methods that are all equal, and with skills that fall evenly by `drop` in all."""

    name: str
    draw: object
    methods: int
    cases: int
    drop: float
    skill: float = 2.5

    def fields(self):
        equal = np.full(self.methods, self.skill)
        yield equal, 0 * equal
        yield equal - np.linspace(0, self.drop, self.methods), np.resize([0.4, -0.4], self.methods)


@dataclass(frozen=True)
class Unlike:
    """Two methods that lean far apart, with skills that make their expected F1 equal to within 0.01."""

    name: str
    draw: object
    cases: int
    skills: tuple[float, float]
    leans: tuple[float, float]
    methods = 2

    def fields(self):
        yield np.array(self.skills), np.array(self.leans)


macro = partial(classes, shares=0.5 ** np.arange(10))
organs = partial(images, average="macro-samples", shares=(0.9, 0.5, 0.15))
lowest, most = partial(scores, min_recall=1), partial(scores, min_recall=0.9)
promised = partial(scores, require_recall=0.8)
SETTINGS = [
    *(
        Setting("Labels", labels, methods, cases, drop)
        for methods in (2, 6, 30)
        for cases, drop in ((30, 2.2), (300, 0.8), (3000, 0.25))
    ),
    Setting("5 clusters", partial(labels, clusters=5), 2, 300, 2),
    Setting("10 clusters", partial(labels, clusters=10), 6, 300, 2),
    Setting("30 clusters", partial(labels, clusters=30), 30, 300, 1.5),
    Setting("30 clusters", partial(labels, clusters=30), 2, 3000, 0.6),
    Setting("Macro, 10 classes", macro, 2, 30, 2),
    Setting("Macro, 10 classes", macro, 6, 300, 1),
    Setting("Macro, 100 classes", partial(classes, shares=1 / np.arange(1, 101)), 2, 200, 0.5, skill=3.5),
    Setting("Weighted", partial(macro, average="weighted"), 2, 100, 0.8),
    Setting("Macro rates", partial(macro, average="macro-rates"), 2, 300, 0.7),
    Setting("Mean of images", images, 6, 30, 2),
    Setting("Classes of images", organs, 2, 30, 2.5),
    Setting("Classes of images, flagged", partial(organs, empty="flagged"), 2, 30, 2.5),
    Setting("Classes of images, flagged", partial(organs, empty="flagged"), 6, 100, 2),
    Setting("Pooled pixels", partial(images, average="binary"), 2, 30, 2),
    Setting("Threshold for recall 1", lowest, 2, 30, 2.5, skill=3.5),
    Setting("Threshold for recall 1", lowest, 6, 300, 2, skill=4),
    Setting("Threshold for recall 1", lowest, 2, 3000, 1.5, skill=4.5),
    Setting("Threshold for recall 0.9", most, 2, 300, 0.8),
    Setting("Threshold for recall 0.9", most, 30, 100, 2.2, skill=3),
    Setting("Promised recall 0.8", promised, 2, 300, 0.8),
    Setting("Promised recall 0.8", promised, 6, 1000, 0.6),
    Setting("Promised recall 0.8", promised, 2, 60, 2),
    Setting("Promised recall 0.8, 30 clusters", partial(promised, clusters=30), 2, 600, 1),
    Setting("Threshold for the best F1", partial(scores, choose="best-f"), 2, 30, 2),
    Setting("Threshold for the best F1", partial(scores, choose="best-f"), 6, 300, 0.8),
    Unlike("Bold and shy", labels, 30, (2.5, 1.73), (-1.4, 0.6)),
    Unlike("Bold and shy", labels, 300, (2.5, 1.71), (-1.4, 0.6)),
    Unlike("Bold and shy, 3% positive", partial(labels, prior=0.03), 300, (4, 1.44), (-1.2, 1)),
    Unlike("Bold and shy, 10 clusters", partial(labels, clusters=10), 300, (2.5, 1.74), (-1.4, 0.6)),
    Unlike("Bold and shy, macro", macro, 300, (2.5, 2.86), (-0.4, 0.4)),
    Unlike("Even and uneven, recall 1", lowest, 300, (2.5, 4.56), (-1, 0.7)),
    Unlike("Even and uneven, recall 0.9", most, 300, (2, 3.27), (-1, 0.9)),
]
UNEVEN = 0.005, 0.02, 0.01
RUNS = [
    *((f"{runs} runs", partial(seeds, runs=runs, spreads=UNEVEN), 0.06) for runs in (3, 5, 10)),
    ("3 runs, one method erratic", partial(seeds, runs=3, spreads=(0.002, 0.02, *[0.002] * 4)), 0.06),
    ("10 runs beside 3", partial(seeds, runs=(10, 3), spreads=UNEVEN), 0.06),
    ("5 folds", partial(folds, count=5, repeats=1), 0.3),
    ("10 folds", partial(folds, count=10, repeats=1), 0.3),
    ("5 folds, 5 times", partial(folds, count=5, repeats=5), 0.3),
]
STUDIES = [
    *(("Uneven", uneven_groups, methods) for methods in (2, 6, 30)),
    ("Many ties", partial(uneven_groups, decimals=1), 6),
    ("All but one are copies", copied_groups, 4),
    ("One is mostly second, and at times last", skewed_groups, 4),
]
LIMITS = [
    *(("5% of images missed outright", rare_failures, cases) for cases in (30, 100)),
    *(("Worse on the largest 3% of objects, pooled", heavy_tails, cases) for cases in (30, 100)),
    *(("Breaks down at one site in seven", failing_sites, sites) for sites in (10, 30)),
]


class Trial(NamedTuple):
    """What one simulated set showed. `curves` has each method's scores along `LOG_BETAS`."""

    bootstrap: betastar.Bootstrap
    beta: float
    first: int
    curves: np.ndarray


def simulate(setting, skills, leans, sets):
    rng = np.random.default_rng(crc32(f"{setting.name} {setting.cases} {setting.methods} {leans}".encode()))
    at, rows = 1 if isinstance(setting, Unlike) else None, np.arange(setting.methods)
    for _ in range(sets):
        verdict = setting.draw(rng, setting.cases, skills, leans, at=at, resamples=RESAMPLES, seed=rng)
        curves = verdict.board.family.scores_at(np.exp(LOG_BETAS), rows)
        yield Trial(verdict.bootstrap, verdict.beta, verdict.ranking.order[0], curves)


def holm(p_values):
    """The methods that Holm's step-down leaves, of the tests against the first."""
    order = np.argsort(p_values)[:-1]
    rejected = np.logical_and.accumulate(p_values[order] * np.arange(len(order), 0, -1) <= 0.05)
    return ~np.isin(np.arange(len(p_values)), order[rejected])


def midpoint(curves):
    """The true β*: the root of the median β² at which the contested pairs of curves cross."""
    gaps = (one - other for one, other in combinations(curves, 2))
    contested = [gap * np.sign(gap[-1]) for gap in gaps if gap[0] * gap[-1] < 0]
    crossings = [np.interp(0, np.maximum.accumulate(gap), LOG_BETAS) for gap in contested]
    return np.sqrt(np.median(np.exp(2 * np.array(crossings)))) if crossings else None


def promises_kept(trial, true_curves, true_beta):
    """Whether each promise held in one set, and the share of the worse methods that were ruled out."""
    found, first = trial.bootstrap, trial.first
    true = np.array([np.interp(np.log(trial.beta), LOG_BETAS, curve) for curve in true_curves])
    ranks, leads = 1 + (true[:, None] > true).sum(axis=0), true[first] - true
    holds_score = (found.score_low <= true) & (true <= found.score_high)
    holds_lead = (found.difference_low <= leads) & (leads <= found.difference_high)
    kept = {
        "ranks": (found.rank_low <= ranks) & (ranks <= found.rank_high),
        "scores": holds_score.mean(),
        "first": holds_score[first],
        "leads": np.delete(holds_lead, first).mean(),
    }
    for name, group in (("ours", found.could_be_first), ("holm", holm(found.p_value))):
        kept[name] = group[ranks == 1].all()
        if (ranks > 1).any():
            kept[f"{name} power"] = np.mean(~group[ranks > 1])
    if true_beta and found.beta_low is not None:
        kept["beta"] = found.beta_low <= true_beta <= found.beta_high
    return kept


def measure_field(setting, skills, leans, sets):
    """The share of sets in which each promise held; for ranks, that of the worst method."""
    trials = list(simulate(setting, skills, leans, sets))
    curves = np.mean([trial.curves for trial in trials], axis=0)
    are_equal = isinstance(setting, Unlike) or not leans.any()
    if are_equal:
        curves[:] = curves.mean(axis=0)
    # Thresholds chosen for one recall leave next to nothing for β to settle.
    true_beta = None if are_equal or "recall" in setting.name else midpoint(curves)
    held = [promises_kept(trial, curves, true_beta) for trial in trials]
    names = {name for kept in held for name in kept}
    return {name: np.min(np.mean([kept[name] for kept in held if name in kept], axis=0)) for name in names}


def row(setting, sets):
    fields = [measure_field(setting, *field, sets) for field in setting.fields()]
    cells = [setting.name, str(setting.methods), f"{setting.cases:,}"]
    for name in ("ours", "ranks", "scores", "first", "leads", "beta", "holm", "ours power", "holm power"):
        shares = [100 * field[name] for field in fields if name in field]
        cells.append(f"{min(shares):.{0 if 'power' in name else 1}f}" if shares else "")
    return cells


def study_row(name, draw, methods, sets):
    """Mean ranks of equal methods."""
    rng, held = np.random.default_rng([methods, GROUPS]), []
    for _ in range(sets):
        boards = {
            str(group): betastar.Leaderboard.from_precision_recall(rates, rates)
            for group, rates in enumerate(draw(rng, GROUPS, methods))
        }
        test = betastar.study(boards, seed=rng).rank_test
        held.append([len(test.could_be_first) == methods, test.p_value > 0.05])
    return [name, str(methods), *(f"{100 * share:.1f}" for share in np.mean(held, axis=0))]


def runs_row(name, draw, methods, drop, sets):
    """Ranked by F1, with methods that are all equal, and with skills that fall evenly by `drop`."""
    rng, found = np.random.default_rng(crc32(f"{name} {methods}".encode())), []
    for drops in (np.zeros(methods), np.linspace(0, drop, methods)):
        boards = (draw(drops=drops, rng=rng).leaderboards() for _ in range(sets))
        found.append([run_scores(board, ranking_at(board, 1), 1, 0.95).leads for board in boards])
    equal, unequal = (np.array([leads.could_be_first for leads in field]) for field in found)
    low, high = np.array([(leads.difference_low, leads.difference_high) for leads in found[0]]).swapaxes(0, 1)
    covered = ((low <= 0) & (high >= 0)).mean(where=~np.isnan(low))
    level = min(equal.all(axis=1).mean(), unequal[:, 0].mean())
    return [
        name,
        str(methods),
        f"{100 * level:.1f}",
        f"{100 * covered:.1f}",
        f"{100 * (~unequal[:, 1:]).mean():.0f}",
    ]


def limit_row(name, draw, size, sets):
    """Two equal methods. Where one is ruled out, the verdict must state what could have gone unseen."""
    rng = np.random.default_rng(size)
    found = [draw(rng, size, at=1, resamples=RESAMPLES, seed=rng).bootstrap for _ in range(sets)]
    (stated,) = {bootstrap.unseen_share for bootstrap in found if not bootstrap.could_be_first.all()}
    held = np.mean([bootstrap.could_be_first.all() for bootstrap in found])
    return [name, str(size), f"{100 * held:.1f}", f"{stated:.0%}"]


def table(headings, rows):
    print(f"| {' | '.join(headings)} |\n|:--|{'--:|' * (len(headings) - 1)}")
    for cells in rows:
        print(f"| {' | '.join(cells)} |", flush=True)


def main(sets=1000, *words):
    def is_wanted(name):
        return not words or any(word in name for word in words)

    headings = [
        "Setting",
        "Methods",
        "Cases",
        "Could be first",
        "Ranks",
        "Scores",
        "First's score",
        "Leads",
        "β*",
    ]
    rows = (row(setting, int(sets)) for setting in SETTINGS if is_wanted(setting.name))
    table([*headings, "Holm's level", "Power", "Holm's power"], rows)
    if is_wanted("Study"):
        print()
        rows = (study_row(*study, int(sets)) for study in STUDIES)
        table(["Scores", "Methods", "Could be first", "No difference found"], rows)
    if is_wanted("Runs"):
        print()
        rows = (
            runs_row(name, draw, methods, drop, 4 * int(sets))
            for name, draw, drop in RUNS
            for methods in (2, 6)
        )
        table(["Setting", "Methods", "Could be first", "Leads", "Power"], rows)
    if is_wanted("Rare failures"):
        print()
        table(
            ["Failure", "Drawn", "Could be first", "Unseen share"],
            (limit_row(*row, int(sets)) for row in LIMITS),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
