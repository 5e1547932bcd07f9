import json
import pickle
import subprocess
import sys

import pytest

from lighthouse import InputError, Rules, Setup, load_setup


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            '[rules]\nislands = [["red"], ["a", "b"]]',
            r"rules\.islands #1: an island needs two colours, not 1",
        ),
        (
            '[rules]\nislands = [["a", "b"], ["Red", "red "]]',
            r"rules\.islands #2: has the colour 'red' twice",
        ),
        ('[rules]\nislands = [["a", "boat"]]', "not a colour"),
        ('[rules]\nislands = ["red", "blue"]', "islands #1: should be a list"),
        ('[rules]\nislands = [["a", 3]]', "3 should be a name"),
        ('[rules]\nislands = [["a", "b"], ["c", "d"]]', "too few islands: 2 players with 4 each need 8"),
        ("[rules]\ndice = []", r"rules\.dice: there are no dice"),
        ('[rules]\ndice = [["red"], []]', "dice #2: there are no faces"),
        ('[rules]\ndice = [["a"], ["a"], ["a"], ["a"], ["a"]]', "limit of 4"),
        ("[rules]\nsea_cards = -1", r"rules\.sea_cards: should be a whole number from 0"),
        ("[rules]\nsea_cards = 2.5", "whole number"),
        ("[rules]\nsea_cards = nan", "whole number"),
        ("[rules]\nsea_cards = true", "whole number"),
        ("[rules]\nislands_per_player = 0", "whole number from 1"),
        ("[rules]\nsea_card = 3", "did you mean 'sea_cards'"),
        ("[rules]\nsea_cards = 3\nSea_Cards = 4", "given twice"),
        ('[rules]\nlight = "roled"', "did you mean 'rolled'"),
        ("[rules]\nsupply = {rde = 3}", r"rules\.supply: unknown colour 'rde'"),
        ("[rules]\nsupply = {red = -3}", r"rules\.supply\.red"),
        ("[rules]\nhead_start = -1", r"rules\.head_start: should be a whole number from 0"),
        ("[rules]\nhead_start = 1.5", "whole number"),
        ("[rules]\nhead_start = true", "whole number"),
        ('[rules]\nhead_start = "0, 1"', r"rules\.head_start: should be a number .* or a list by seat"),
        ("[rules]\nhead_start.1 = 1", "or a list by seat"),
        ("[rules]\nhead_start = []", "there are no seats"),
        ("[rules]\nhead_start = [0, -1]", r"rules\.head_start, seat 1: should be a whole number"),
        (
            "[rules]\nhead_start = [0, 1, 1]",
            r"rules\.head_start: should have a number for each of the 2 seats",
        ),
        ("[rules]\nhead_start = 32", "the team can start with at most 31 disks"),
        ("[rules]\nhead_start = [16, 16]", "the team can start with at most 31 disks"),
        ("[rules]\nhead_start = [17, 0]", "seat 0 can start with at most 16 disks"),
        ('[rules]\nmode = "competitive"\nhead_start = [0, 12]', "seat 1 can start with at most 11 disks"),
        (
            '[rules]\nmode = "competitive"\nhead_start = 2',
            r"no team, so give a list by seat, such as \[0, 2\]",
        ),
        ("sea_cards = 3", r"'sea_cards' belongs under \[rules\]"),
        ("[rules]\nplayers = 3", r"'players' belongs above \[rules\]"),
        ("rules = 3", "should be a table"),
        ("players = 5", "players: should be a whole number from 2 to 4"),
        ('game = "splash"', "should be 'lighthouse'"),
        ("format_version = 2", "format_version"),
        ("[rules", "not valid TOML"),
        ("# nothing\n", "is empty"),
    ],
)
def test_bad_files_are_refused_with_the_file_the_place_and_the_cause(tmp_path, text, cause):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=rf"mine\.toml: .*{cause}"):
        load_setup(path)


def test_an_untidy_file_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "untidy.toml"
    text = 'Players = "3"\n[Rules]\nMode = "Co-op"\nsea-cards = 5.0\ndice = [[" RED", "Boat"]]\n'
    text += "supply = {Red = 4}\n"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert load_setup(path) == Setup(
        players=3, rules=Rules(sea_cards=5, dice=[["red", "boat"]], supply={"red": 4})
    )


@pytest.mark.parametrize("supply", [None, 3, {"red": 2}])
def test_a_set_up_survives_json_and_pickle(supply):
    setup = load_setup(mode="competitive", supply=supply, head_start=[0, 2])
    assert load_setup(json.loads(json.dumps(setup.to_dict()))).to_dict() == setup.to_dict()
    assert {setup: 1}[pickle.loads(pickle.dumps(setup))] == 1


def test_defaults_follow_a_change_of_mode_or_players():
    setup = load_setup().but(mode="competitive")
    assert (setup.sea_cards, setup.islands_in_play, setup.but(players=4).islands_in_play) == (3, 6, 8)


def test_only_the_defaults_are_marked_as_assumed():
    assert load_setup().assumed == ("dice", "islands")
    assert load_setup(dice=[["red", "boat"]]).assumed == ("islands",)


def test_likely_slips_are_noted():
    assert load_setup().notes == ()
    notes = " ".join(load_setup(dice=[["red", "boot"]], light="rolled", steal_on="every_move").notes)
    for expected in (
        "No die shows the boat",
        "'boot' fits nothing",
        "No die shows 'yellow'",
        "steal_on has no effect",
    ):
        assert expected in notes


def test_the_readable_engine_loads_no_heavy_library():
    script = "import sys, lighthouse; lighthouse.play()._repr_html_(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "numpy" in loaded.split()
    assert not {"numba", "pandas", "matplotlib", "scipy", "pybullet", "pydantic"} & set(loaded.split())
