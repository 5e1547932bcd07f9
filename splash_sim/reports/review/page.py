"""Filling in the review's page."""

from collections.abc import Sequence
from typing import NamedTuple

from splash_sim.analysis.review import trials
from splash_sim.analysis.review.advice import TUNING_FILE, Advice, stated, toml_lines
from splash_sim.analysis.review.findings import Findings
from splash_sim.analysis.review.rounds import ROUNDS
from splash_sim.analysis.statistics.estimates import MIN_GAMES
from splash_sim.analysis.statistics.findings.finding import TOO_FEW
from splash_sim.analysis.statistics.wording import counted, listed
from splash_sim.core.files import FORMAT_VERSION
from splash_sim.physics.identity import physics_identity
from splash_sim.reports.review import words
from splash_sim.reports.review.pictures import Pictures
from splash_sim.reports.templates import template
from splash_sim.study.store.versions import physics_text, versions

_EARLY_GAMES = 100  # at each table


class Side(NamedTuple):
    findings: Findings
    pictures: Pictures


def render(sides: Sequence[Side], advised: Findings, advice: Advice) -> str:
    first = sides[0].findings
    return template("review/page.html").render(
        format_version=FORMAT_VERSION,
        sides=sides,
        title=" against ".join(side.findings.design.name for side in sides),
        early=ROUNDS[first.rounds - 1].crowd_games < _EARLY_GAMES,
        advised=advised,
        advice=advice,
        tuning_file=TUNING_FILE,
        assumed=list(dict.fromkeys(note for side in sides for note in side.findings.assumed)),
        version=versions()["splash-sim"],
        physics=physics_text(physics_identity(first.design.engine)),
        words=words,
        min_games=MIN_GAMES,
        trials=trials,
        too_few=TOO_FEW,
        counted=counted,
        listed=listed,
        stated=stated,
        as_options=toml_lines,
    )
