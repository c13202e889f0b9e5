"""A result's part of the page, made of its named blocks and its figures."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.results.study import Study
from betastar.model.results.units import UnitRanking
from betastar.model.results.verdict import Verdict
from betastar.views.document import Document, Fields, ResultBlock, TableBlock, TextBlock, describe
from betastar.views.figures.figure import Figure
from betastar.views.figures.registry import Palette, own_figures
from betastar.views.figures.verdict import leading_figures
from betastar.views.report import thresholds
from betastar.views.report.blocks import Blocks
from betastar.views.report.board import board_data
from betastar.views.report.encoding import with_groups_shown
from betastar.views.report.lean import lean
from betastar.views.report.scope import Scope
from betastar.views.results.misses import false_alarms_table
from betastar.views.results.sentences import shared_beta
from betastar.views.results.units import all_verdicts
from betastar.views.writers.cells import printable
from betastar.words import f_name

FINDINGS = {
    "resampling": "Is the lead real?",
    "beta": "Why this β",
    "stability": "How far it holds",
    "roc": "The ROC family",
    "publish": "To publish",
}
"""The paragraphs that get a card, with its title. Others stand under the answer."""
SUMMARIES = "mean-ranks", "groups", "scores", "ranks", "ranks-by-unit"
"""These gather the ranks of several units or groups, and so do not follow a slider."""
COUNTED = "misses", "roc", "precision-recall"
"""These curves count as the operating points do, and mark them."""
OF_ALL_UNITS = "ranks", "ranks-by-unit", "scores", "measures", "means"
"""Outside a unit's section, these set whole images beside the other units."""
OF_TARGETS = "misses", "missed-by-all", "false-alarms"
"""These list defects, objects or events, whichever unit is chosen."""
ALL_FIGURES_UP_TO, FIGURES_UP_TO = 30, 100
ROWS_IN_ALL, PRINTED_ALARMS = 100_000, 200


@dataclass
class Section:
    name: str
    scope: Scope
    heading: str = ""
    lead: list[Fields] = field(default_factory=list)
    findings: list[Fields] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tables: list[Fields] = field(default_factory=list)
    lists: list[Fields] = field(default_factory=list)
    figures: list[Fields] = field(default_factory=list)
    board: Fields | None = None
    thresholds: Fields | None = None
    parts: list["Section"] = field(default_factory=list)
    """They follow it. One that is about a unit or a group is shown only while that is chosen."""

    def with_parts(self) -> Iterator["Section"]:
        yield self
        for part in self.parts:
            yield from part.with_parts()

    def data(self) -> Fields:
        scope = self.scope
        fields = {name: value for name, value in vars(self).items() if name not in ("scope", "parts")}
        return fields | {"id": scope.id(self.name), "unit": scope.unit, "group": scope.group_name}


@dataclass(frozen=True)
class Sections:
    """Makes the sections of one page."""

    palette: Palette
    scored: ScoreRanking | None
    """The page's result, if it has thresholds."""
    shown_elsewhere: Collection[str]
    """The names of blocks to leave out."""
    groups: int = 1
    """How many results like this one share the page. The more there are, the less each may take."""

    @property
    def best_f(self) -> float | None:
        """The β for whose best F-score the thresholds were chosen, if they were."""
        return self.scored.rule.best_f if self.scored else None

    def of(self, result: object, document: Document, scope: Scope, heading: str = "") -> Section:
        blocks = Blocks.of(result, [block for block in document if block.name not in self.shown_elsewhere])
        texts, tables = self._with_openings(result, blocks.texts, is_first=not heading), list(blocks.tables)
        section = Section(
            "ranking" if heading else "answer",
            scope,
            heading,
            lead=[
                {"role": text.role, "sentences": blocks.sentences(text)}
                for text in texts
                if text.role != "note" and text.name not in FINDINGS
            ],
            findings=[scope.card(_finding(text)) for text in texts if text.name in FINDINGS],
            notes=[text.words for text in texts if text.role == "note"],
            figures=[
                scope.figure(name, figure, *_qualifiers(result, scope, name))
                for name, figure in self._figures(result).items()
                if not figure.is_trivial
            ],
        )
        if isinstance(result, Verdict):
            ranking = next(table for table in tables if table.name == "ranking")
            tables.remove(ranking)
            section.board = board_data(result, ranking, scope, ROWS_IN_ALL // self.groups, self.best_f)
        section.tables = [_table(result, scope, table) for table in tables]
        section.lists = [_table(result, scope, table) for table in blocks.lists]
        if isinstance(result, UnitRanking) and (alarms := false_alarms_table(result.tally)):
            section.lists.append(_table(result, scope, alarms) | {"printed_rows": PRINTED_ALARMS})
        if isinstance(result, ScoreRanking):
            self._add_curves(section, result)
        section.parts += self._parts(result, blocks.results, scope)
        return section

    def _with_openings(self, result: object, texts: list[TextBlock], is_first: bool) -> list[TextBlock]:
        """After the answer comes how the usual scores lean. A summary says that it keeps its β."""
        aside = ""
        if isinstance(result, ScoreRanking) and not result.curves_count_as_ranked:
            aside = thresholds.NO_CONTROL
        if any(verdict.optimum.contested_pairs for verdict in _summarised(result)):
            aside = f"This summary ranks {_betas(result)}, wherever you move β below."
        opened = [
            *texts[:1],
            TextBlock("lean", lean(result, self.best_f, is_first)),
            *texts[1:],
            TextBlock("aside", aside, "aside"),
        ]
        return [text for text in opened if text.words]

    def _add_curves(self, section: Section, result: ScoreRanking) -> None:
        """Under the answer; but if that is for several groups, in a section for each."""
        for group, control, figures in thresholds.curves_of(result, self.palette, FIGURES_UP_TO):
            scope, holder = section.scope.in_group(group), section
            if group:
                holder = Section("thresholds", scope, printable(f"Thresholds {scope.where()}"))
                section.parts.append(holder)
            counted, dots = _in_counted_unit(result, scope), f"dots {thresholds.in_use(result)}"
            holder.figures = [
                counted.figure(name, figure, dots) if name in COUNTED else scope.figure(name, figure)
                for name, figure in figures.items()
            ]
            if control:
                holder.thresholds = counted.card(control) | {"in_use": None, "scope_of_images": scope.words()}
        if section.thresholds and thresholds.counts_alarms(result):
            # The control starts from this table, and would only repeat it.
            points = next(table for table in section.tables if table["name"] == "operating-points")
            section.tables.remove(points)
            section.thresholds["in_use"] = points

    def _figures(self, result: object) -> dict[str, Figure]:
        if isinstance(result, ScoreRanking) or self.groups > FIGURES_UP_TO:
            return {}
        if not isinstance(result, Verdict):
            return own_figures(result, self.palette)
        figures = (leading_figures if self.groups > ALL_FIGURES_UP_TO else own_figures)(result, self.palette)
        return {name: figures[name] for name in ("ranks", "intervals") if name in figures} | figures

    def _parts(self, result: object, inner_results: Sequence[ResultBlock], scope: Scope) -> Iterator[Section]:
        if isinstance(result, Study):
            shared = replace(self, groups=len(result.groups))
            for key, verdict in result.groups:
                inner = scope.in_group(key)
                yield shared.of(verdict, describe(verdict), inner, inner.heading())
            for skipped in result.skipped:
                inner = scope.in_group(skipped.group)
                words: Fields = {"role": "body", "sentences": [printable(f"Not ranked. {skipped.reason}")]}
                yield Section("ranking", inner, inner.heading(), [words])
        for block in inner_results:
            unit = block.name if isinstance(result, UnitRanking) else ""
            at = thresholds.in_use(self.scored, unit) if self.scored else ""
            inner = replace(scope, unit=unit, thresholds=at)
            yield self.of(
                block.result, block.document, inner, inner.heading() or Scope(thresholds=at).words()
            )


def _in_counted_unit(result: ScoreRanking, scope: Scope) -> Scope:
    return replace(scope, unit=result.unit) if len(result.units) > 1 else scope


def _summarised(result: object) -> list[Verdict]:
    if isinstance(result, UnitRanking):
        return all_verdicts(result)
    return result.verdicts if isinstance(result, Study) else []


def _betas(result: object) -> str:
    if (beta := shared_beta(_summarised(result))) is not None:
        return f"by {f_name(beta)}"
    if isinstance(result, UnitRanking):
        return f"each unit{' and group' if result.is_grouped else ''} at its own β"
    return "each group at its own β"


def _qualifiers(result: object, scope: Scope, name: str) -> Iterator[str]:
    """What the table or figure of this name must say besides its scope."""
    if name in OF_ALL_UNITS and scope.has_image_thresholds and not scope.unit:
        yield "whole images at their own thresholds"
    if name in SUMMARIES and any(len(verdict.board) > 1 for verdict in _summarised(result)):
        betas = _betas(result)
        yield f"ranked {betas}" if betas.startswith("by") else betas


def _finding(text: TextBlock) -> Fields:
    title = FINDINGS[text.name]
    return {"name": text.name, "title": title, "words": text.words.removeprefix(f"{title}: ")}


def _table(result: object, scope: Scope, table: TableBlock) -> Fields:
    if isinstance(result, UnitRanking) and (groups := result.tally.shared.groups):
        table = with_groups_shown(table, groups[0][0])
    if isinstance(result, UnitRanking) and result.targets is not None and table.name in OF_TARGETS:
        scope = replace(scope, unit=result.targets.noun)
    if isinstance(result, ScoreRanking) and table.name in ("operating-points", "hardest"):
        scope = _in_counted_unit(result, scope)
    if isinstance(result, ScoreRanking) and table.name in thresholds.tables_at_thresholds(result):
        scope = replace(scope, thresholds=thresholds.in_use(result))
    data = scope.table(table, *_qualifiers(result, scope, table.name))
    if isinstance(result, Study) and table.name == "groups":
        return data | {"groups": [scope.in_group(key).group_name for key, _ in result.groups]}
    return data
