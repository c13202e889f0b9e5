"""Every parameter that public functions share, described once for `help()` and for `--help`."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, TypeVar, cast, get_args

from betastar.analysis.scores import BUILT_IN
from betastar.api.calls import guided
from betastar.model.averaging import AVERAGES
from betastar.model.counts.table import Empty

Function = TypeVar("Function", bound=Callable[..., object])
Topic = Literal[
    "Input", "Matching", "Thresholds", "Pass or fail", "Ranking", "Evidence", "Output", "Large jobs"
]


@dataclass(frozen=True)
class Parameter:
    words: str
    metavar: str | None = None
    """What the command's option takes. A parameter with no metavar and no `kind` is the library's alone."""
    kind: Callable[..., object] | tuple[str, ...] | None = None
    """What turns text into its value, or its choices. `bool` is a switch; `dict` and `list` take A=B."""
    repeats: bool = False
    topic: Topic = "Input"
    in_python: str = ""
    """What else the library takes."""


def under_topic(topic: Topic, **parameters: Parameter) -> dict[str, Parameter]:
    return {name: replace(parameter, topic=topic) for name, parameter in parameters.items()}


RANKING = under_topic(
    "Ranking",
    average=Parameter(
        "How classes or cases combine into one score, in scikit-learn's words. samples is the mean of the "
        "cases' scores, such as mean Dice, and macro-samples the mean of that over the classes.",
        kind=AVERAGES,
    ),
    empty=Parameter(
        "What a mean of cases does with one that has nothing to find: score it, as 1 if nothing is flagged "
        "and else 0; skip it; or count it, as 0, only where something is flagged.",
        kind=get_args(Empty),
    ),
    each_class=Parameter("One ranking for each class against the rest.", kind=bool),
    at=Parameter("Rank at this β, not at the optimal one.", "B", float),
)

EVIDENCE = under_topic(
    "Evidence",
    resamples=Parameter("Resample the cases so many times, to see which leads are real.", "N", int),
    cluster=Parameter("Resample by whole clusters, such as patients or documents.", "COLUMN"),
    seed=Parameter("The seed of the resamples.", "S", int, in_python="Or a NumPy generator."),
    confidence=Parameter("The level of intervals, tests and bounds.", "C", float),
    betas=Parameter("Audit this β too; inf is recall.", "B", float, repeats=True),
    recall_share=Parameter(
        "Audit the β that sides with recall in this share of contested pairs.", "S", float
    ),
    scores=Parameter(f"Audit {', '.join(BUILT_IN)}.", "NAME", BUILT_IN, repeats=True),
    score_columns=Parameter("Audit this column; higher is better.", "COLUMN", repeats=True),
    roc=Parameter("Also weigh sensitivity fairly against specificity.", kind=bool),
)

TABLES = under_topic(
    "Input",
    columns=Parameter(
        "The column for a role: method, tp, fp, fn, tn, precision, recall, specificity or fpr.",
        "ROLE=NAME",
        dict,
        repeats=True,
    ),
    where=Parameter(
        "Keep these rows. Two values for a column mean either, and COLUMN!=VALUE drops rows.",
        "COLUMN=VALUE",
        list,
        repeats=True,
    ),
    prior=Parameter("The share of positive cases, for a table of sensitivity and specificity.", "P", float),
    case=Parameter("The column that names each row's case, where a method has a row for each.", "COLUMN"),
    class_column=Parameter("The column that names each row's class.", "COLUMN"),
    by=Parameter("One ranking for each value.", "COLUMN", repeats=True),
    repeats=Parameter("What to do with a name that has several results.", kind=("sum", "keep")),
    runs=Parameter("The column that tells a method's independent runs apart, such as seeds.", "COLUMN"),
    folds=Parameter("The column that names the folds of a cross-validation.", "COLUMN"),
    header=Parameter("The row that holds the headings, counted from 1; or none.", "ROW"),
    keep=Parameter(
        "Count the rows of this name, though it reads like a total, a mean or training.", "NAME", repeats=True
    ),
    scale=Parameter("What rates without a % sign are.", kind=("percent", "fraction")),
    encoding=Parameter("That of text files.", "NAME"),
    sheet=Parameter("The sheet to read from a workbook.", "NAME"),
)

CASES = under_topic(
    "Input",
    y_true=Parameter(
        "The column of true labels, if not headed truth, y_true or so; or one of 0 and 1 for each class.",
        "COLUMN",
        repeats=True,
        in_python="Or the labels themselves: an array, a matrix of 0 and 1, or a list of sets.",
    ),
    truth_file=Parameter("The file with the truth, which the others are joined to by id.", "FILE"),
    id=Parameter(
        "The column that names each case; or none, to match files by row.",
        "COLUMN",
        repeats=True,
        in_python="With arrays, an array.",
    ),
    methods=Parameter("Take this column of predictions, and no other.", "COLUMN", repeats=True),
    pos_label=Parameter(
        "The positive label, if not 1 or true; or a class to average over.", "VALUE", repeats=True
    ),
    neg_label=Parameter("A label that is negative. If alone, all others are not.", "VALUE", repeats=True),
    invalid=Parameter("What an answer counts as that is blank or no label.", kind=("wrong", "negative")),
    label_separator=Parameter("What stands between several labels in one cell.", "MARK"),
    spelling=Parameter(
        "Compare labels exactly as written, or loosely: 1 as 1.0, and NG as ng.", kind=("exact", "loose")
    ),
    score_of=Parameter(
        "Whether a score is that of the positive class, or confidence in the predicted label.",
        kind=("positive", "predicted"),
    ),
    keep_going=Parameter("Set aside a submission that is at fault, and rank the rest.", kind=bool),
)
IGNORED_LABEL = Parameter("Leave out the cases with this true label.", "VALUE", repeats=True)

IMAGES = {
    **under_topic(
        "Input",
        truth=Parameter("A folder of true masks, or a list or a stack of arrays, or a list of files."),
        predictions=Parameter("A folder for each method, or each one's arrays or files by its name."),
        positive=Parameter(
            "A value, a range such as 128-255, an R,G,B or a class's name that marks a defect. "
            "NAME=VALUE is for one method, or for truth.",
            "VALUE",
            repeats=True,
        ),
        ignore=Parameter("A value of the truth that is not counted.", "VALUE", repeats=True),
        invert=Parameter("This method, or truth, has dark marks on a light ground.", "NAME", repeats=True),
        dimensions=Parameter(
            "The masks are images (2) or volumes (3). A further axis holds one-hot channels.", "2|3", int
        ),
        instances=Parameter("Each value is one object, so objects that touch stay apart.", kind=bool),
        roi=Parameter(
            "Count only where this mask is not 0. A folder holds one for each image.",
            "FILE|FOLDER",
            in_python="Or an array, or a list of them.",
        ),
        images=Parameter("The photographs, for the report.", "FOLDER", in_python="Or a list of arrays."),
        convention=Parameter("Read the truth as this data set means it.", kind=("cdnet",)),
    ),
    **under_topic(
        "Matching",
        match=Parameter("When a defect is found.", kind=("iou", "touch", "cover")),
        min_iou=Parameter("The least overlap of a match.", "IOU", float),
        alarm_size=Parameter(
            "Under cover, the size of one false alarm, if not that of the median defect.", "PIXELS", float
        ),
        min_area=Parameter("A smaller defect need not be found.", "PIXELS", int),
    ),
    **under_topic(
        "Large jobs",
        jobs=Parameter(
            "The most processes to use, if not all cores.",
            "N",
            int,
            in_python="Arrays get threads, unless this is given.",
        ),
        scheduler=Parameter("Work on this Dask cluster, which must see the same files.", "ADDRESS"),
        progress=Parameter("Show on standard error how far a long run has come."),
    ),
}

THRESHOLDS = under_topic(
    "Thresholds",
    choose=Parameter(
        "Choose each threshold for the fewest false alarms that reach a recall, or for the best F-score, at "
        "the β that is fixed or else at 1. The default is recall for scores, and best-f elsewhere.",
        kind=("recall", "best-f"),
    ),
    min_recall=Parameter("Choose for this recall, if not 1.", "R", float),
    recall_of=Parameter(
        "Choose for the recall of this unit, if not defect.", kind=("image", "pixel", "defect")
    ),
    threshold=Parameter(
        "Flag at this score. Or name each method with its own.",
        "[NAME=]T",
        repeats=True,
        in_python="Or a dict by method.",
    ),
    thresholds=Parameter(
        "Apply the thresholds that were saved in this file.", "FILE.json", in_python="Or those of a result."
    ),
    resize=Parameter("Scale each map bilinearly to the size of its truth.", kind=bool),
    max_fpr=Parameter("Where a partial area ends.", "F", float),
    lower_is_positive=Parameter("Flag low scores.", kind=bool),
    hardest=Parameter("List this many of the hardest positives.", "N", int),
    wanted_bounds=Parameter("Say how many positives would show this recall.", "R", float, repeats=True),
)

SIGN_OFF = under_topic(
    "Pass or fail",
    require_recall=Parameter("Pass only a method that is shown to have this recall.", "R", float),
    require_false_alarm_rate=Parameter(
        "Pass only one that is shown to flag at most this share of negatives, or of good images.", "Q", float
    ),
)

PARAMETERS = RANKING | EVIDENCE | SIGN_OFF | TABLES | CASES | IMAGES | THRESHOLDS
BY_FOLDER = Parameter("Rank each folder, category or video apart; or none.", "LEVEL", repeats=True)
CLUSTER_OF_IMAGES = Parameter(
    "Resample by whole folders, categories or videos: folder, category or video.",
    "LEVEL",
    topic="Evidence",
    in_python="Or one label an image.",
)


def documented(**particular: str | Parameter) -> Callable[[Function], Function]:
    """Add every parameter to a function's docstring, and to its `parameters`, of which `cli` makes options.

    `particular` has those that differ there.
    """

    def decorate(function: Function) -> Function:
        described = {
            name: _described(name, particular.get(name)) for name in inspect.signature(function).parameters
        }
        function.__dict__["parameters"] = described
        prose, prompt, examples = inspect.cleandoc(function.__doc__ or "").partition("\n\n>>>")
        arguments = "\n".join(_paragraph(name, parameter) for name, parameter in described.items())
        function.__doc__ = f"{prose}\n\nArgs:\n{arguments}{prompt}{examples}"
        return cast(Function, guided(function, [name for name in described if described[name].repeats]))

    return decorate


def _described(name: str, particular: str | Parameter | None) -> Parameter:
    if isinstance(particular, str):
        return replace(PARAMETERS.get(name, Parameter("")), words=particular)
    return particular or PARAMETERS[name]


def _paragraph(name: str, parameter: Parameter) -> str:
    sentences = [f"{name}:", parameter.words]
    if isinstance(parameter.kind, tuple) and not parameter.metavar:
        sentences.append(f"One of {', '.join(parameter.kind)}.")
    if parameter.repeats:
        sentences.append("A dict." if parameter.kind in (dict, list) else "One, or a list.")
    if parameter.in_python:
        sentences.append(parameter.in_python)
    return textwrap.fill(
        " ".join(sentences), 104, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False
    )
