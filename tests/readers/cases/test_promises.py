"""What must always hold for tables of cases. A stop is allowed, and a silent change is not."""

import random

import pandas as pd
import pytest

import betastar
from betastar import InputError

NAMES = ["ash", "elm", "svm_pred", "svm_prob", "rf_conf", "rf", "mean", "count", "Total", "model", "p0", "p1"]
NAMES += ["age", "output", "FaceID", "y_hat"]
KINDS = pytest.mark.parametrize("kind", ["labels", "sets", "scores", "events"])
TRIES = 40


def column(rng, kind, truth):
    """Now and then a method is perfect, constant, or never below a half."""
    flags = [true if rng.random() < 0.7 else 1 - true for true in truth]
    flags = rng.choice([flags, flags, flags, truth, [1] * len(truth)])
    if kind in ("labels", "sets") or rng.random() < 0.2:
        return flags
    low = rng.choice([0, 0, 0.5])
    return [round(low + (1 - low) * (0.2 * flag + 0.8 * rng.random()), 3) for flag in flags]


def frames(kind):
    rng = random.Random(kind)
    for _ in range(TRIES):
        truth = [0, 1, *rng.choices([0, 1], k=rng.randrange(1, 12)), 0]
        methods = {name: column(rng, kind, truth) for name in rng.sample(NAMES, rng.randrange(1, 4))}
        yield rng, pd.DataFrame({"id": [f"c{row}" for row in range(len(truth))], "label": truth, **methods})


def run(kind, source, **options):
    """Each method's counts at one threshold, and the notes. A stop is answered in its last way."""
    options |= {} if kind in ("labels", "sets") else {"threshold": 0.6}
    try:
        found = getattr(betastar, f"rank_{kind}")(None, source, **options)
    except InputError as stop:
        if stop.answers and "methods" not in options and "score_of" not in options:
            return run(kind, source, **options | stop.answers[-1])
        return {}, ""
    if kind in ("labels", "sets"):
        board, counts = found.board, found.board.counts
        rows = zip(counts.tp, counts.fp, counts.fn, strict=True)
        return dict(zip(board.names, rows, strict=True)), " ".join(board.notes)
    points = {scorer.method: scorer.operating_point for scorer in found.scorers}
    return {name: (point.tp, point.fp, point.fn) for name, point in points.items()}, " ".join(found.notes)


@pytest.fixture
def counts(save):
    return lambda kind, frame: run(kind, save(frame.to_csv(index=False)))[0]


def assert_agree(pairs):
    shared = [(one[name], other[name]) for one, other in pairs for name in one.keys() & other.keys()]
    assert len(shared) > TRIES / 2
    assert [one for one, _ in shared] == [other for _, other in shared]


@KINDS
def test_others_do_not_matter(counts, kind):
    def with_another(rng, frame):
        name = rng.choice([name for name in NAMES if name not in frame])
        return frame.assign(**{name: column(rng, kind, list(frame.label))})

    assert_agree(
        [(counts(kind, frame), counts(kind, with_another(rng, frame))) for rng, frame in frames(kind)]
    )


@KINDS
def test_size_does_not_matter(counts, kind):
    for _, frame in frames(kind):
        copies = pd.concat(frame.assign(id=frame.id + f"-{copy}") for copy in range(10))
        once, tenfold = counts(kind, frame), counts(kind, copies)
        # An alarm may run on from one copy of a series into the next.
        kept = slice(None, None, 2 if kind == "events" else 1)
        assert {name: found[kept] for name, found in tenfold.items()} == {
            name: tuple(10 * count for count in found[kept]) for name, found in once.items()
        }


@KINDS
def test_order_does_not_matter(counts, kind):
    for rng, frame in frames(kind):
        mixed = frame[rng.sample(list(frame), frame.shape[1])]
        mixed = mixed if kind == "events" else mixed.sample(frac=1, random_state=0)
        assert counts(kind, mixed) == counts(kind, frame)


@pytest.mark.parametrize("kind", ["labels", "sets", "scores"])
def test_submissions_in_any_order_count_as_their_columns_do(save, counts, kind):
    pairs = []
    for rng, frame in frames(kind):
        files = [
            save(frame[["id", name]].sample(frac=1, random_state=seed).to_csv(index=False), f"{name}.csv")
            for seed, name in enumerate(frame.columns[2:])
        ]
        truth = save(frame[["id", "label"]].to_csv(index=False), "truth.csv")
        pairs.append((counts(kind, frame), run(kind, rng.sample(files, len(files)), truth_file=truth)[0]))
    assert_agree(pairs)


@KINDS
def test_nothing_vanishes(save, kind):
    ranked = 0
    for _, frame in frames(kind):
        path = save(frame.to_csv(index=False))
        found, notes = run(kind, path)
        ranked += len(found)
        assert not found or all(name in found or f'"{name}"' in notes for name in frame.columns[2:])
        if kind != "events":
            assert {tp + fn for tp, _, fn in found.values()} <= {
                len(frame) if kind == "sets" else frame.label.sum()
            }
    assert ranked > TRIES


@KINDS
def test_our_own_files_are_exact(save, cli, kind):
    def ranking(found):
        board = found["units"]["event"] if "units" in found else found.get("board", found)
        return {row["method"]: (row["tp"], row["fp"], row["fn"]) for row in board["ranking"]}

    for rng, frame in list(frames(kind))[:8]:
        frame.loc[:2, "id"] = rng.sample(["Total", "mean", "all", "007"], 3)
        named = [word for name in frame.columns[2:] for word in ("--method", name)]
        named += [] if kind in ("labels", "sets") else ["--score-of", "positive"]
        found = cli.json(kind, save(frame.to_csv(index=False)), *named, "--counts", "counts.csv")
        unit = ["--case", "series", "--where", "unit=event"] if kind == "events" else ["--case", "case"]
        assert ranking(cli.json("rank", "counts.csv", *unit)) == ranking(found)


def test_whatever_other_ids_two_files_have_they_are_joined_rightly_or_not_at_all(save):
    rng, joined = random.Random(0), 0

    def saved(cases, id_heading, labels, name):
        """Its rows are numbered anew, under some headings that are also those of ids."""
        columns = {heading: range(len(cases)) for heading in rng.sample(["idx", "row"], rng.randrange(3))}
        frame = pd.DataFrame({**columns, id_heading: list(cases.id)})
        frame = frame[rng.sample(list(frame), frame.shape[1])].assign(**{labels: list(cases[labels])})
        return save(frame.to_csv(index=False), name)

    for _ in range(3 * TRIES):
        ids = rng.choice([rng.sample(range(6), 6), list("abcdef")])
        cases = pd.DataFrame({"id": ids, "label": [1, 1, 1, 0, 0, 0], "pred": [1, 1, 0, 0, 0, 0]})
        sent = cases.iloc[rng.sample(range(6), 6)]
        truth = saved(cases, "post_id", "label", "truth.csv")
        try:
            path = saved(sent, rng.choice(["post_id", "ImageId"]), "pred", "ash.csv")
            counts = betastar.count_labels(None, path, truth_file=truth).counts
        except InputError:
            continue
        joined += 1
        assert (counts.tp[0], counts.fp[0]) == (2, 0)
    assert joined > TRIES / 2
