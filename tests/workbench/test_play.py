import json

import pytest
import tomli_w

import splash_sim
from splash_sim import InputError, load_hand, load_pieces, load_rules
from splash_sim.workbench.state.aiming import moved
from splash_sim.workbench.state.paused import resumed_game, saved_game
from splash_sim.workbench.state.play import PERSON, Game
from splash_sim.workbench.state.transfers import File
from splash_sim.workbench.state.typed import TypedRules
from splash_sim.workbench.state.watch import Replay

FEW = load_pieces().with_changes("*", "count", 2)
RULES = [
    {},
    {"preset": "boxed"},
    {"place_on": "anywhere", "falls_when": "table", "base": {"shape": "box", "size": [30, 30, 4]}},
    {"take": "any", "draft": "random", "drops_result": "lose", "drops_to_end": [1, 2]},
    {"max_take": 0, "matching": "colour_or_shape", "pieces_per_seat": [3, 4]},
]


def game_of(rules, seats, hand="child", seed=3):
    return Game.new(load_rules(rules), FEW, seats, [load_hand(hand)] * len(seats), seed)


def played_by_hints(game):
    while not game.state.over:
        if game.waits_for_computer:
            game.decide_by_strategy()
            continue
        if game.hint is None:
            game.advise()
        done = game.state.decision.kind == "take" and len(game.taking) == len(game.hint)
        game.stop_taking() if done else game.confirm()
    return game


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_strategies_play_the_game_that_the_library_plays(rules):
    game = game_of(rules, ["random", "trapper"])
    while game.waits_for_computer:
        game.decide_by_strategy()
    expected = splash_sim.play(strategies="random,trapper", rules=rules, pieces=FEW, hand="child", seed=3)
    assert game.record().events == expected.events


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_a_persons_log_gives_the_same_game_on_the_command_line(rules, cli, tmp_path):
    game = played_by_hints(game_of(rules, [PERSON, "random"]))
    (path := tmp_path / "game.json").write_bytes(saved_game(game).content)
    told = json.loads(cli("play", "--replay", path, "--check", "--json")[1])
    assert (told["winners"], told["events"]) == (list(game.state.winners), game.match.events)
    assert told["check"]["differences"] == []


def after_a_collapse_of_three(rules):
    game = game_of(rules, [PERSON, PERSON], hand="perfect")
    while game.state.decision.kind == "draft":
        game.confirm()
    for name, x_mm in (("small_cube", 0), ("small_cube", 0), ("plate", 3), ("large_cube", 9)):
        game.pick(next(piece.id for piece in game.options if piece.name == name))
        game.aim = moved(game.aim, x_mm=x_mm)
        game.confirm()
    assert game.state.decision.kind == "take" and len(game.options) >= 2
    assert set(game.motion.fallen) == {piece.id for piece in game.options}
    return game


def test_a_person_takes_pieces_one_by_one_and_then_gives():
    game = after_a_collapse_of_three({"max_take": 2})
    game.pick(wanted := game.options[-1].id)
    game.confirm()
    assert not game.may_stop_taking and wanted not in [piece.id for piece in game.options]
    with pytest.raises(InputError, match="needs 2 of the fallen pieces"):
        game.stop_taking()
    game.confirm()
    game.pick(wanted)
    game.confirm()
    assert game.state.reserves[0][-1].id == wanted and game.state.drops == (0, 1)


def test_a_hint_and_a_pause_both_keep_the_pieces_picked_so_far():
    game = after_a_collapse_of_three({"max_take": 2})
    game.advise()
    game.pick(next(piece.id for piece in game.options if piece not in game.hint[:1]))
    game.confirm()
    (mine,) = game.taking
    game.advise()
    assert game.taking == (mine,) and len(game.hint) == 1 and mine not in game.hint
    assert resumed_game(saved_game(game)).taking == (mine,)


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_a_game_that_is_saved_and_resumed_goes_on_as_if_it_had_not_stopped(rules):
    straight, stopped = (game_of(rules, ["random", "random"]) for _ in range(2))
    for decision in range(18):
        if decision % 3 == 0 and stopped.waits_for_computer:
            stopped = resumed_game(saved_game(stopped))
        for game in (straight, stopped):
            if game.waits_for_computer:
                game.decide_by_strategy()
    told = [
        [(event["type"], event.get("piece"), event.get("fallen")) for event in one.events]
        for one in (straight, stopped)
    ]
    assert told[0] == told[1] and straight.moment.luck == stopped.moment.luck and straight.state.turns > 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "upgrade splash-sim"),
        ({"luck": [{}]}, "luck: is damaged"),
        ({"taking": ["whale"]}, "taking: does not fit"),
        ({"unfinished": {}}, "not the event log"),
    ],
)
def test_a_damaged_saved_game_is_refused_by_name(change, message):
    data = json.loads(saved_game(game_of({}, [PERSON, PERSON])).content)
    with pytest.raises(InputError, match=rf"^g\.json: .*{message}"):
        resumed_game(File("g.json", json.dumps(data | change).encode()))


def test_an_unfinished_game_is_sent_to_where_it_opens():
    with pytest.raises(InputError, match="has not ended; resume it in the workbench"):
        Replay.of_file(saved_game(game_of({}, [PERSON, PERSON])), None)


def test_a_person_may_take_nothing_where_the_rules_allow():
    game = after_a_collapse_of_three({"take": "any"})
    game.stop_taking()
    assert (len(game.state.reserves[1]), game.state.decision.kind) == (3, "give")


def test_an_illegal_aim_is_refused_and_changes_nothing():
    game = game_of({"draft": "random"}, [PERSON, PERSON], hand="perfect")
    game.confirm()
    state, game.aim = game.state, moved(game.aim, x_mm=100)
    with pytest.raises(InputError, match="not over the top piece"):
        game.confirm()
    assert game.state is state and game.aim.x_mm == 100
    with pytest.raises(InputError, match="has not ended"):
        game.record()


def test_a_release_that_gives_no_verdict_can_be_tried_again(monkeypatch):
    def fail(*_, **__):
        raise splash_sim.RunError("no verdict")

    game = game_of({"draft": "random"}, [PERSON, PERSON], hand="perfect")
    with monkeypatch.context() as patch, pytest.raises(splash_sim.RunError):
        patch.setattr(splash_sim.Judge, "film", fail)
        game.confirm()
    game.confirm()
    assert (game.state.turns, len(game.state.tower), len(game.state.reserves[0])) == (1, 1, 4)


def test_a_hint_changes_nobodys_luck():
    plain, hinted = (game_of({"draft": "random"}, [PERSON, "random"]) for _ in range(2))
    hinted.advise()
    hinted.aim = plain.aim
    for game in (plain, hinted):
        game.confirm()
        game.decide_by_strategy()
    assert plain.match.events == hinted.match.events


def test_a_seat_cannot_name_code(tmp_path):
    (code := tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="unknown player"):
        game_of({}, [PERSON, f"{code}:Mine"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_a_rules_file_fills_in_fields_that_give_the_same_rules(rules):
    text = tomli_w.dumps({"rules": rules}).replace("\n", "\r\n")
    assert TypedRules.of_file(File("r.toml", text.encode("utf-8-sig"))).read() == load_rules(rules)


@pytest.mark.parametrize(("typed", "message"), [("take = any", "line 1"), ("tak = 1", "did you mean 'take'")])
def test_bad_options_are_explained(typed, message):
    with pytest.raises(InputError, match=message):
        TypedRules("leaflet", typed).read()


@pytest.mark.parametrize("rules", RULES[:3], ids=str)
def test_a_replay_shows_each_turns_score_and_motion(rules):
    record = splash_sim.play(strategies="random,random", rules=rules, pieces=FEW, seed=3)
    replay = Replay.of_file(File("g.json", json.dumps(record.to_dict()).encode()), load_pieces())
    assert [len(reserve) for reserve in replay.state.reserves] == [5, 5]
    for score in (event for event in record.events if event["type"] == "score"):
        replay.go_to(score["turn"])
        assert [len(reserve) for reserve in replay.state.reserves] == score["reserves"]
        assert list(replay.state.drops) == score["drops"]
    fall = next(step for step in record.steps if step.verdict.fallen)
    replay.go_to(fall.turn)
    assert set(replay.motion().fallen) == set(fall.verdict.fallen)
    with pytest.raises(InputError, match="turn"):
        replay.go_to(record.turns + 1)


def test_an_old_log_cannot_name_the_path_of_its_set(tmp_path):
    path = splash_sim.save_pieces(FEW, tmp_path)
    log = splash_sim.play(players=2, pieces=path, hand="perfect", rules={"max_turns": 2}).to_dict()
    del log["poses"], log["pieces"]["data"]
    file = File("old.json", json.dumps(log | {"format_version": 1}).encode())
    assert Replay.of_file(file, load_pieces(path)).record.turns == 2
    with pytest.raises(InputError, match=r"^old\.json: was played with other pieces"):
        Replay.of_file(file, load_pieces())
