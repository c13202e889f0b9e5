"""Which column, or which key of a record, holds the truth, and which hold predictions."""

from collections.abc import Sequence

from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.readers.cases.headings import Role, role_of
from betastar.readers.spans.conll import Conll
from betastar.readers.spans.offsets import SPAN_KEYS, Documents
from betastar.readers.spans.options import SpanOptions
from betastar.spelling import command, option
from betastar.words import listed, quoted

SpanFile = Conll | Documents


def true_column(file: SpanFile, heading: str | None, is_apart: bool) -> str:
    """`is_apart` says that the file holds no predictions."""
    if heading is not None:
        return _named(file, heading, "y_true")
    usual = _usual_keys(file)
    headed = [name for name in file.header if role_of(name) is Role.TRUTH and name not in usual]
    headed = list(filter(file.may_hold_spans, headed))
    if len(headed) == 1:
        return headed[0]
    if isinstance(file, Conll):
        return _true_tags(file, headed, is_apart)
    if len(usual) == 1 and not headed:
        return usual[0]
    fit = span_columns(file)
    raise _doubt(file, "y_true", [name for name in [*headed, *usual, *fit] if name in fit], "the truth")


def _true_tags(file: Conll, headed: Sequence[str], is_apart: bool) -> str:
    """A line ends in the truth, or in the truth and the prediction."""
    usual = file.headings[-1:] if is_apart else file.headings[-2:]
    if not headed and not _says_predicted(usual[0]) and all(map(file.may_hold_spans, usual)):
        if is_apart or len(file.headings) > 2:
            return usual[0]
        # In a file of a token and one tag, a word such as "O" must not make the words the truth.
        if len(usual) == 2 and not file.has_words():
            return usual[0]
    tags = span_columns(file)
    if not is_apart and len(tags) < 2:
        raise InputError(
            f"{file.locate(0)}: The last two columns are not the true and the predicted tag, with spaces or "
            f"tabs between them. If the truth is in another file, give it with {option('truth_file')}."
        )
    if not file.header:  # The likeliest come from the end, where a prediction would be last.
        tags = tags[::-1] if is_apart else tags[-2::-1]
    likeliest = [name for name in tags if not _says_predicted(name)] or tags
    offered = list(filter(file.marks_any, [*headed, *likeliest])) or likeliest
    raise _doubt(file, "y_true", offered, "the truth")


def columns_beside(file: SpanFile, truth: str, options: SpanOptions) -> list[str]:
    """The predictions of a file that holds the truth too."""
    if options.methods:
        return _chosen(file, options)
    if isinstance(file, Documents):
        found = [key for key in file.headings if key != truth and file.may_hold_spans(key)]
        found = [key for key in found if file.holds_spans(key) or _says_predicted(key) or key in SPAN_KEYS]
    else:
        place = file.headings.index(truth)
        after, before = file.headings[place + 1 :], file.headings[:place]
        found = list(filter(file.may_hold_spans, after)) or list(filter(file.holds_spans, before))[-1:]
    if not found:
        raise InputError(
            f"{file.place}: No predictions stand beside the truth. Give the truth with "
            f"{option('truth_file')}, and a file for each method."
        )
    return found


def submitted_columns(
    file: SpanFile, truth: SpanFile, heading: str | None, options: SpanOptions
) -> list[str]:
    """A submission may hold a copy of the truth too, so a column that says it is predicted comes first."""
    if options.methods:
        return _chosen(file, options)
    found = _likely_predictions(file, truth, heading)
    if len(found) == 1:
        return found
    if isinstance(file, Conll) and not any(map(file.may_hold_spans, file.headings)):
        return file.headings[-1:]  # Reading it shows its first fault, unless it is all "_".
    raise _doubt(file, "methods", [*found, *span_columns(file)[::-1]], "the prediction")


def _likely_predictions(file: SpanFile, truth: SpanFile, heading: str | None) -> list[str]:
    """`heading` is the truth's, or its column's number."""
    if headed := [name for name in file.header if _says_predicted(name) and file.may_hold_spans(name)]:
        return headed
    if heading in file.header:
        return [heading]
    if isinstance(file, Documents):
        return _usual_keys(file)
    if heading in file.headings and len(file.headings) == len(truth.headings):
        return [heading]
    places = [name for name in reversed(file.headings) if name in (file.headings[-1], heading)]
    return list(filter(file.may_hold_spans, places))


def span_columns(file: SpanFile) -> list[str]:
    return list(filter(file.holds_spans, file.headings))


def column_name(file: SpanFile, column: str) -> str:
    return quoted(column) if file.header else f"column {column}"


def _usual_keys(file: SpanFile) -> list[str]:
    if isinstance(file, Conll):
        return []
    return [key for key in SPAN_KEYS if key in file.headings and file.may_hold_spans(key)]


def _says_predicted(heading: str) -> bool:
    return "pred" in heading.casefold()


def _chosen(file: SpanFile, options: SpanOptions) -> list[str]:
    return [_named(file, name, "methods") for name in dict.fromkeys(map(str, several(options.methods)))]


def _named(file: SpanFile, heading: str, keyword: str) -> str:
    if heading in file.headings:
        return heading
    lack = "No column is headed" if isinstance(file, Conll) else "No record has a list under"
    raise InputError(
        f"{file.place}: {lack} {quoted(heading)}. Give {option(keyword)} one of "
        f"{listed(file.headings, most=12)}."
    )


def _doubt(file: SpanFile, keyword: str, columns: Sequence[str], role: str) -> InputError:
    if columns:
        answers = []
        for name in list(dict.fromkeys(columns))[:12]:
            value = [name] if keyword == "methods" else name
            answers.append(Answer({keyword: value}, f"{column_name(file, name)} is {role}"))
        noun = "column" if isinstance(file, Conll) else "key"
        cause = f"It does not show which {noun} holds {role}. Keep that one alone, or name it."
        return InputError(f"{file.place}: {cause}", *answers)
    if isinstance(file, Conll):
        return InputError(
            f"{file.locate(0)}: No column holds tags. End each line with one such as O or B-PER, after a "
            "space or a tab."
        )
    return InputError(
        f"{file.place}: No record has a list of spans under {' or '.join(map(quoted, SPAN_KEYS))}. "
        f'Give each one, such as "entities": [[0, 3, "PER"]]. Other items are for {command("sets")}.'
    )
