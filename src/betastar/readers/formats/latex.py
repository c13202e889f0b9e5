"""The tabular environments of a LaTeX file."""

import re

from betastar.readers.table import Table

GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
BEGIN = re.compile(rf"\\begin\{{(?:tabular[x*]?|longtable)\}}(?:\[\w\])?(?:{GROUP})+")
GREEK = "alpha|beta|gamma|[dD]elta|epsilon|eta|theta|kappa|lambda|mu|nu|pi|rho|sigma|tau|phi|chi|psi|omega"
UNSEEN = re.compile(
    r"\\(?:hline|(?:top|mid|bottom)rule|addlinespace|end(?:first)?head|bfseries|bf)\b(?:\[[^\]]*\])?"
    rf"|\\(?:cmidrule|cline|cite\w*|label|caption|footnote|(?:row|cell|text)?color|[hv]?phantom|[hv]space)(?:\(\w*\)|\[\w*\])?{GROUP}"
    rf"|\\multirow{GROUP}(?:{GROUP}|\*)"
)


def read(text: str) -> list[Table]:
    tables = []
    for block in BEGIN.split(re.sub(r"(?<!\\)%.*", "", text))[1:]:
        lines = re.split(r"\\\\(?:\[[\w. -]*\])?", UNSEEN.sub("", block.partition("\\end{")[0]))
        rows = [[own for cell in re.split(r"(?<!\\)&", line) for own in _spanned(cell)] for line in lines]
        tables.append(Table.of_rows(rows))
    return tables


def _spanned(cell: str) -> list[str]:
    found = re.match(rf"\s*\\multicolumn\{{(\d{{1,3}})\}}{GROUP}", cell)
    text = cell[found.end() :] if found else cell
    # As in HTML, small type must not add digits to the number before it.
    text = re.sub(r"(?<=\d)[$}]*(?:(?<!\\)[_^]|\\text(?:super|sub)script)\{?([^{}]*)", r" (\1)", text)
    # A Greek letter, or a macro that is all of its cell, is a name and not a style.
    text = re.sub(rf"\\({GREEK})(?![a-zA-Z])|^\s*\\([a-zA-Z]+)(?:\{{\}})?\s*$", r"\1\2", text)
    text = re.sub(r"\\[a-zA-Z]+|(?<!\\)[{}$]", "", text.replace("\\pm", "±").replace("~", " "))
    return [" ".join(re.sub(r"\\(.)", r"\1", text).split())] * (int(found[1]) if found else 1)
