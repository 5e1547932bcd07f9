"""Planted faults are found and mended, and nothing is advised that fresh games do not confirm."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest
import shapely

import splash_sim
from experiments import review_faults
from splash_sim.analysis.estimate import Estimate
from splash_sim.analysis.review import advising
from splash_sim.analysis.review.agenda import rounds
from splash_sim.analysis.review.brief import load_brief
from splash_sim.analysis.review.cards import risk_standings
from splash_sim.analysis.review.changes import Change, changes_for
from splash_sim.analysis.review.design import load_designs
from splash_sim.analysis.review.faults import Fault
from splash_sim.analysis.review.findings import read_findings
from splash_sim.analysis.review.screening import promising
from splash_sim.analysis.review.side_games import evens
from splash_sim.analysis.review.work import Work
from splash_sim.analysis.tuning.handicap import Handicap
from splash_sim.study.run.workers import LocalWorkers

RULES = {"draft": "random", "drops_result": "lose", "drops_to_end": [2, 2]}
TILE = '{name = "%s", shape = "box", size = [%g, %g, 4], count = %d}'


def tiles(tmp_path, *more):
    path = tmp_path / "set.toml"
    path.write_text(f"pieces = [{', '.join([TILE % ('a', 24, 24, 2), TILE % ('b', 22, 22, 2), *more])}]")
    return path


def work_on(pieces, tmp_path, **brief):
    (design,) = load_designs([pieces], RULES, "adult", 0, "pybullet", load_brief(**brief))
    return Work(design, tmp_path / "work", LocalWorkers(1), lambda: None)


def findings_when(work, is_done):
    evidence = next(one for one in rounds(work) if is_done(one) or one.rounds > 15)
    return read_findings(work.design, evidence)


def first_is_over(evidence):
    return any(attempt.is_over for attempt in evidence.attempts.values())


def test_a_game_that_is_too_long_gets_fewer_pieces_ready_to_load(cli, tmp_path):
    """No tower of these falls, so n pieces last n - 1 turns of 12 s, or n - 2 if n is odd."""
    pieces, out = tiles(tmp_path, TILE % ("c", 23, 23, 4)), tmp_path / "out"
    (rules := tmp_path / "rules.toml").write_text("drops_to_end = [2, 2]")
    arguments = ("--rules", rules, "--length", "0.5-0.9", "--rounds", 9, "--workers", 1, "--json")
    code, printed, _ = cli("review", pieces, "--out", out, *arguments)
    found = json.loads(printed)
    assert code == 0 and found["brief"]["length"]["status"] == "missed" and len(found["fits"]) == 9
    (advice,) = found["advice"]
    assert (advice["before"]["estimate"], advice["after"]["estimate"]) == pytest.approx((1.4, 0.6))
    assert advice["brief"] == {"length": "met"} and "rules" not in advice
    assert {effect["measure"] for effect in advice["side_effects"] if effect["clear"]} == {
        "tallest tower (pieces)"
    }
    assert splash_sim.play(players=2, pieces=advice["study_pieces"], rules=advice["rules_file"]).turns == 3


def test_a_piece_too_small_to_build_on_is_flagged_and_enlarged(tmp_path):
    pip = '{name = "pip", shape = "box", size = [3, 3, 3], count = 3}'
    found = findings_when(work_on(tiles(tmp_path, TILE % ("c", 23, 23, 3), pip), tmp_path), first_is_over)
    assert [card.name for card in found.cards if "hard" in card.flags] == ["pip"]
    best = found.advice[0]
    assert best.piece == "pip" and best.after.ci_high < best.before.ci_low
    assert (
        best.pieces.kind("pip").shape.extent_mm.min() > 3
        and best.pieces.kinds[:3] == found.design.pieces.kinds[:3]
    )


def test_a_sound_set_gets_no_advice_and_side_games_wait(tmp_path):
    work = work_on(tiles(tmp_path), tmp_path)
    found = findings_when(work, lambda evidence: evidence.side_games)
    assert found.attempts == [] and not any(card.flags for card in found.cards)
    assert found.plain_games > 0.8 * found.games


def test_a_change_that_only_looked_good_is_not_advised(tmp_path, monkeypatch):
    """It changes nothing, so on paired seeds the fresh games are the same, game for game."""
    work = work_on(tiles(tmp_path), tmp_path, length="5-9")
    placebo = Change(words="Paint it.", family="rules", design=work.design)
    monkeypatch.setattr(advising, "changes_for", lambda *_: [placebo])
    monkeypatch.setattr(advising._Mending, "_tried", lambda *_: 1.0)
    found = findings_when(work, first_is_over)
    assert found.advice == [] and found.attempts[0][1:] == (1, 1, (), True)
    fresh, control = (
        splash_sim.load(work.folder / "advice_1" / name).games for name in ("fresh_0", "unchanged")
    )
    main = splash_sim.load(work.folder / "players_2").games
    assert fresh.equals(control) and set(main["seed"]).isdisjoint(fresh["seed"])


def test_the_table_of_fits_picks_the_reshaping_that_a_figure_needs(tmp_path):
    figures = {"slab": shapely.box(-15, 0, 15, 6), "goat": review_faults.animal(26, 18, foot_mm=2.4)}
    work = work_on(review_faults.write_set(figures, tmp_path), tmp_path)
    plays = next(rounds(work)).plays
    fault = Fault(about="piece", piece="goat", problem="", label="", shown=None, miss=None, goal=0, games=1)
    outlines = [change for change in changes_for(fault, work.design, plays) if change.family == "outline"]
    (chosen,) = promising(work, plays, "goat", outlines)
    assert chosen.words.startswith("Widen the stance of “goat”. No point moves over")


def test_a_cone_is_a_dead_end_from_the_first_round(tmp_path):
    cone = '{name = "cone", shape = "cone", diameter = 16, height = 16, poses = ["upright"]}'
    found = findings_when(work_on(tiles(tmp_path, cone), tmp_path), lambda evidence: True)
    assert [card.flags for card in found.cards] == [(), (), ("dead_end", "hard")]


def test_a_handicap_is_offered_only_if_it_evens_the_game():
    def offered(wins, pieces=(5, 4)):
        plain, after = Estimate.share(80, 100), Estimate.share(wins, 100)
        keys = {"hands": ("a", "b"), "starter": 0, "drops": (3, 3), "rules": None, "assumed": ()}
        return evens(Handicap(pieces=pieces, before=plain, after=after, **keys), plain)

    assert offered(53) and not offered(30) and not offered(68) and not offered(50, pieces=(5, 5))


def test_a_piece_that_only_meets_tall_towers_is_no_riskier_on_like_towers():
    """Every kind falls in 10% of moves on a low tower, and in 50% on a tall one."""
    meetings = {"early": (90, 10), "middle": (50, 50), "late": (10, 90)}
    rows = pd.DataFrame(
        {"on_shape": name, "tower_size": size, "collapsed": at % 10 < tenths, "block": at}
        for name, counts in meetings.items()
        for size, tenths, count in zip((1, 5), (1, 5), counts, strict=True)
        for at in range(count)
    ).assign(cell=0, strategy="", hand=0, laid_by=0, on_pose="")
    standings = risk_standings(SimpleNamespace(attempts=rows), "building on")
    assert [standings[name].corrected.estimate for name in meetings] == pytest.approx([0.3] * 3)
    assert not any(standing.flag(0.05) for standing in standings.values())
