"""A study's report: one HTML page that needs no other file and no network."""

from pathlib import Path

from splash_sim.analysis.statistics.balance import Balance, balance
from splash_sim.analysis.statistics.cells import cell_groups
from splash_sim.analysis.statistics.findings.caveats import is_unfinished
from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION, PathLike
from splash_sim.core.seals import is_sealed, sealed
from splash_sim.core.wording import counted
from splash_sim.core.writing import check_not_input, write_file
from splash_sim.reports.study import provenance
from splash_sim.reports.study.exhibits import sections, view_image
from splash_sim.reports.templates import template
from splash_sim.study.store.layout import own_files
from splash_sim.study.store.results import Results

GAME_NAMES = {"splash": "Splash", "lighthouse": "Lighthouse Ambush"}


def report(
    results: Results | Balance | PathLike,
    path: PathLike | None = None,
    *,
    baseline: int | None = None,
    overwrite: bool = False,
) -> Path:
    """Write a study's findings, figures and assumptions as one web page, and return its path.

    Args:
        results: What `sweep`, `load` or `balance` gave, or a results folder.
        path: The page to write. By default, `report.html` in the results folder.
        baseline: The cell that the others are compared with. The first by default.
        overwrite: Whether to replace a page that is not an unedited report.

    Raises:
        InputError: There are no results, or `path` is no HTML file, holds other work or cannot be written.
        RunError: The disk is full.

    Example:
        >>> import splash_sim
        >>> results = splash_sim.sweep({"game": "lighthouse", "games": 40}, workers=1)
        >>> splash_sim.report(results, "sea.html").name
        'sea.html'
    """
    tables = balance(results, baseline=baseline)
    if path is None:
        if tables.results.folder is None:
            raise InputError("these results were not saved to a folder, so give the report a path")
        path = tables.results.folder / "report.html"
    target = Path(path)
    if target.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{target}: a report is a web page, so its name should end in .html")
    if tables.results.folder is not None:
        check_not_input(target, own_files(tables.results.folder))
    page = sealed(f"{render(tables)}\n<!--\n") + b"-->\n"
    return write_file(target, page, overwrite=overwrite, is_ours=_is_unedited_report)


def _is_unedited_report(page: bytes) -> bool:
    return b'<meta name="generator" content="splash-sim">' in page and is_sealed(
        page.rstrip().removesuffix(b"-->")
    )


def render(tables: Balance) -> str:
    results = tables.results
    findings: dict[int | None, list[object]] = {None: [], **{cell.number: [] for cell in tables.cells}}
    for finding in tables.findings:
        findings[finding.cell].append(finding)
    groups, uncertain = len(cell_groups(results)), results.manifest.get("uncertain")
    size = counted(len(results.games), "game") + f" in {groups:,} cells" * (groups > 1)
    if uncertain:
        size += f", over {counted(uncertain['draws'], 'draw')} of the uncertain numbers"
    return template("study/page.html").render(
        format_version=FORMAT_VERSION,
        game=GAME_NAMES[results.manifest["game"]],
        size=size,
        source=results.manifest.get("source"),
        unfinished=is_unfinished(results),
        caveats=tables.caveats,
        main=[(found, view_image(tables, found.view)) for found in tables.main_findings if found.view],
        labels={cell.number: cell.label for cell in tables.cells},
        cells=tables.cells,
        one_cell=groups == 1,
        findings=findings,
        sections=sections(tables),
        assumptions=provenance.assumptions(tables),
        settings=provenance.settings(tables),
        commands=provenance.commands(results),
        study=provenance.study_text(results),
        physics=provenance.physics(results),
        versions=results.manifest["versions"],
    )
