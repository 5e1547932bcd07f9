"""Filling in the review's page."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from splash_sim.analysis.review.cards import LEAST_MEETINGS
from splash_sim.analysis.review.design import stated
from splash_sim.analysis.review.export import AdviceFiles
from splash_sim.analysis.review.findings import Findings
from splash_sim.analysis.review.parts import LEAST_GAMES
from splash_sim.analysis.review.tuning_file import TUNING_FILE, TuningFile, toml_lines
from splash_sim.analysis.statistics.estimates import MIN_GAMES
from splash_sim.analysis.statistics.findings.finding import TOO_FEW
from splash_sim.core.files import FORMAT_VERSION
from splash_sim.core.wording import counted, listed, number
from splash_sim.physics.identity import physics_identity
from splash_sim.pieces.cutting.screen import cautions_in_words
from splash_sim.reports.review import words
from splash_sim.reports.review.pictures import Pictures
from splash_sim.reports.templates import template
from splash_sim.study.store.versions import physics_text, versions

_EARLY_GAMES = 100


class Side(NamedTuple):
    findings: Findings
    pictures: Pictures
    folder: Path  # of its advice, from the page's


def render(sides: Sequence[Side], advised: Findings, tuning: TuningFile) -> str:
    first = sides[0].findings
    return template("review/page.html").render(
        format_version=FORMAT_VERSION,
        sides=sides,
        title=" against ".join(side.findings.design.name for side in sides),
        early=first.plain_games < _EARLY_GAMES,
        advised=advised,
        tuning=tuning,
        tuning_file=TUNING_FILE,
        assumed=list(dict.fromkeys(note for side in sides for note in side.findings.assumed)),
        version=versions()["splash-sim"],
        physics=physics_text(physics_identity(first.design.engine)),
        words=words,
        min_games=MIN_GAMES,
        least_games=LEAST_GAMES,
        least_meetings=LEAST_MEETINGS,
        number=number,
        files_of=AdviceFiles.of,
        cautions_in_words=cautions_in_words,
        too_few=TOO_FEW,
        counted=counted,
        listed=listed,
        stated=stated,
        as_options=toml_lines,
    )
