"""A study's report: one HTML page that needs no other file and no network."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from splash_sim.analysis.statistics.balance import Balance, balance
from splash_sim.analysis.statistics.wording import counted
from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION, PathLike
from splash_sim.reports.study import provenance
from splash_sim.reports.study.exhibits import sections
from splash_sim.study.store.results import Results

GAME_NAMES = {"splash": "Splash", "lighthouse": "Lighthouse Ambush"}
# With more cells than this, each one's findings start folded.
MOST_CELLS_OPEN = 4


def report(
    results: Results | Balance | PathLike, path: PathLike | None = None, *, baseline: int | None = None
) -> Path:
    """Write the report of a study's results, or of their folder, and return its path.

    It goes to `report.html` in that folder unless `path` is given. Cells are compared with cell `baseline`.
    """
    tables = balance(results, baseline=baseline)
    if path is None:
        if tables.results.folder is None:
            raise InputError("these results were not saved to a folder, so give the report a path")
        path = tables.results.folder / "report.html"
    target = Path(path)
    if target.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{target}: a report is a web page, so its name should end in .html")
    page = render(tables)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(page, encoding="utf-8")
    return target


def render(tables: Balance) -> str:
    results = tables.results
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    findings: dict[int | None, list[object]] = {None: [], **{cell.number: [] for cell in tables.cells}}
    for finding in tables.findings:
        findings[finding.cell].append(finding)
    return templates.get_template("page.html").render(
        format_version=FORMAT_VERSION,
        game=GAME_NAMES[results.manifest["game"]],
        size=f"{counted(len(results.games), 'game')} in {counted(len(results.cells), 'cell')}",
        source=results.manifest.get("source"),
        shortfall=provenance.shortfall(results),
        cells=tables.cells,
        one_cell=len(results.cells) == 1,
        cells_open=len(tables.cells) <= MOST_CELLS_OPEN,
        findings=findings,
        sections=sections(tables),
        assumptions=provenance.assumptions(tables),
        settings=provenance.settings(tables),
        commands=provenance.commands(results),
        study=provenance.study_text(results),
        versions=results.manifest["versions"],
    )
