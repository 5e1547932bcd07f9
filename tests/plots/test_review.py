"""The review, from a piece file to its page."""

import html
import json
import re
import shutil
import tomllib
from dataclasses import replace

import lxml.html
import pandas as pd
import pytest

import splash_sim
from splash_sim import Cancelled, InputError, review
from splash_sim.analysis.estimate import Estimate
from splash_sim.analysis.review.scenes import Replays
from splash_sim.analysis.review.side_games import Sabotage
from splash_sim.reports.review import words

NAMES = ["<script>alert(1)</script>", '$x$ & "y".z {0}']
SET = f"""
[[pieces]]
name = '{NAMES[0]}'
shape = "box"
size = [20, 20, 8]
count = 4
[[pieces]]
name = '{NAMES[1]}'
shape = "box"
size = [4, 4, 4]
count = 2
"""
RULES = {"pieces_per_seat": 3, "drops_to_end": [1, 1], "seconds_per_turn": 60, "seconds_per_collapse": 0}
OPTIONS = {"rules": RULES, "seed": 5, "workers": 1, "length": "2-9"}


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    file = tmp_path_factory.mktemp("set") / "<b>.toml"
    file.write_text(SET)
    return file


@pytest.fixture(scope="module")
def whole(pieces, tmp_path_factory):
    """Far enough for sabotage and its remedy."""
    return review(pieces, tmp_path_factory.mktemp("review"), rounds=11, **OPTIONS)


@pytest.fixture
def folder(whole, tmp_path):
    return shutil.copytree(whole.path.parent, tmp_path / "copy")


def text_of(path):
    page = lxml.html.fromstring(path.read_text(encoding="utf-8"))
    return " ".join(page.body.text_content().split())


def test_the_page_has_every_part_in_plain_words(whole):
    text = text_of(whole.path)
    parts = ["Met 2 to 9 minutes", "The pieces", "Falls when placed", "Every piece on every other"]
    parts += ["Advice that was tried", "Can it be made", "no safety test", "A wider search"]
    parts += ["Fairness and length", "A typical tower", "The tallest", "A collapse"]
    parts += ["Adult against child", "handicap", "Sabotage", "What was assumed"]
    assert [part for part in [*parts, whole.verdict] if part not in text] == []
    assert not re.search(r"(?i:\bcells?\b|seat \d|p-value|\bnan\b|\binf\b)|\bNone\b", text)


def test_the_page_needs_nothing_else_and_names_stay_text(whole):
    page = lxml.html.fromstring(whole.path.read_text(encoding="utf-8"))
    assert not page.xpath("//script | //link | //*[@href] | //h1/*")
    assert all(source.startswith("data:image/") for source in page.xpath("//@src"))
    assert page.xpath("//article//h4/text()") == NAMES and page.xpath("//h1/text()") == ["<b>"]
    assert html.unescape(re.search('srcdoc="([^"]*)"', whole._repr_html_())[1]) == whole.page


def test_the_numbers_are_those_of_the_stored_games(whole):
    (found,) = whole.findings
    studies = {path.parent: splash_sim.load(path.parent) for path in whole.path.parent.rglob("manifest.json")}
    ordinary = [one for folder, one in studies.items() if folder.name in ("players_2", "unchanged")]
    plain, table = pd.concat([one.games for one in ordinary]), found.tables[0]
    assert whole.games == sum(len(one.games) for one in studies.values()) > len(plain) == found.plain_games
    rows = pd.concat([one.placements for one in ordinary]).query("tower_size > 0")
    for card in whole.to_dict()["pieces"]:
        for key, column in (("falls_when_placed", "shape"), ("falls_from_it", "on_shape")):
            fell = rows["collapsed"][rows[column] == card["name"]]
            shown = card[key] and (card[key]["p"], card[key]["placements"])
            assert shown == ((pytest.approx(fell.mean()), len(fell)) if len(fell) else None)
        assert sum(share["p"] for share in card["poses_played"].values()) == pytest.approx(1)
    assert table.minutes.estimate == pytest.approx(plain["turns"].mean())  # a minute a turn
    assert table.wins[0].estimate == (plain["winners"] == "0").mean()
    tallest = Replays(found.design).step(found.moments.tallest).after.tower
    assert tallest.height_mm == pytest.approx(
        splash_sim.load(whole.path.parent / "work/players_2").games["max_height_mm"].max(), abs=0.001
    )
    assert whole.to_frame()["name"].tolist() == NAMES


def test_sabotage_pays_until_drops_lose(whole):
    (found,) = whole.findings
    assert found.sabotage.pays and found.remedy.change == {"drops_result": "lose"}
    assert tomllib.loads(whole.tuning_file.read_text())["rules"]["drops_result"] == "lose"


def test_a_stopped_review_resumes_to_the_same_page_with_other_workers(pieces, folder, tmp_path):
    calls = iter(range(3))

    def stop(done, total):
        if (tmp_path / "out/review.html").exists() and next(calls, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled):
        review(pieces, tmp_path / "out", rounds=2, progress=stop, **OPTIONS)
    assert "--rounds 1" in text_of(tmp_path / "out/review.html")
    resumed = review(pieces, tmp_path / "out", rounds=2, **OPTIONS | {"workers": 2})
    assert resumed.path.read_bytes() == review(pieces, folder, rounds=2, **OPTIONS).path.read_bytes()


def test_other_work_and_edits_are_kept(pieces, folder):
    with pytest.raises(InputError, match="holds a review with another seed"):
        review(pieces, folder, **OPTIONS | {"seed": 6})
    with pytest.raises(InputError, match="holds a review with other pieces"):
        review("boxed", folder, **OPTIONS)
    with pytest.raises(InputError, match="holds a review with another brief"):
        review(pieces, folder, **OPTIONS | {"age": 6})
    tuning, page = folder / "next/tuning.toml", folder / "review.html"
    tuning.write_text("games = 1")
    with pytest.warns(UserWarning, match="tuning.toml: holds work of yours"):
        review(pieces, folder, rounds=1, **OPTIONS)
    page.write_text(
        edited := page.read_text(encoding="utf-8").replace("Sabotage", "Cheats"), encoding="utf-8"
    )
    with pytest.raises(InputError, match=r"review\.html: holds work of yours"):
        review(pieces, folder, rounds=1, **OPTIONS)
    assert page.read_text(encoding="utf-8") == edited and tuning.read_text() == "games = 1"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"minutes": float("nan")}, "minutes: should be"),
        ({"rounds": 0}, "rounds: should be"),
        ({"hands": "adult,child,expert"}, "one or two"),
        ({"hands": "adult,adult"}, "both are named"),
        ({"rules": {"pieces_per_seat": 4}}, "needs 8 pieces"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(pieces, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        review(pieces, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_command_shows_two_sets(cli, pieces, tmp_path):
    (tmp_path / "one.toml").write_text(
        'pieces = [{name = "tile", shape = "box", size = [30, 30, 4], count = 2}]'
    )
    arguments = ("--against", pieces, "--out", tmp_path / "out", "--minutes", 0, "--workers", 1, "--json")
    code, out, _ = cli("review", tmp_path / "one.toml", *arguments)
    printed = json.loads(out)
    assert code == 0 and [(one["name"], one["flags"]) for one in printed["pieces"]] == [("tile", [])]
    assert [one["name"] for one in printed["against"]["pieces"]] == NAMES
    assert "one against <b>" in text_of(tmp_path / "out/review.html")
    assert printed["path"] == str(tmp_path / "out/review.html")


def test_the_tuning_file_runs_and_ends_with_before_and_after(cli, folder, tmp_path):
    file = folder / "next/tuning.toml"
    file.write_text(
        re.sub(r"games = \d+", "games = 20", file.read_text().replace("trials = 10", "trials = 1"))
    )
    code, out, _ = cli("tune", file, "--out", tmp_path / "tuned", "--workers", 1, "--review-minutes", 0)
    page = tmp_path / "tuned/review/review.html"
    assert code == 0 and str(page) in out and "before against after" in text_of(page)
    assert "not targets" in out and "tallest tower" in out
    scale = json.loads((tmp_path / "tuned/outcome.json").read_text())["design"][f"pieces.{NAMES[1]}.scale"]
    assert " \u00d7 ".join([f"{4 * scale:g}"] * 3) in text_of(page)


def test_nothing_is_claimed_that_the_intervals_leave_open(whole):
    (found,) = whole.findings
    unsure = Estimate(0.7, 0.45, 0.9, 10)
    found = replace(
        found, sabotage=Sabotage(change={}, wins=unsure), family=replace(found.family, wins=unsure)
    )
    assert found.remedy is None
    assert "too few games to tell whether sabotage pays" in words.verdict(found)[2]
    assert "edge on" not in words.verdict(found)[2]


def test_one_round_shows_no_range_that_two_games_cannot_support(pieces, folder):
    first = review(pieces, folder, rounds=1, **OPTIONS)
    assert {part.status for part in first.brief.values()} == {"undecided"} and first.advice == []
    assert not re.search(r"\d%? to \d[\d.]*%?(?! minutes)\b[;)]|lasts \d", text_of(first.path))
