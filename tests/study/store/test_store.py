import csv
import errno
import json
import os

import pandas as pd
import pytest

from splash_sim.core.errors import InputError, RunError
from splash_sim.physics.identity import physics_identity
from splash_sim.study.run import workers
from splash_sim.study.run.dry_run import dry_run
from splash_sim.study.run.runner import run_study, sweep
from splash_sim.study.store.chunks import locked
from splash_sim.study.store.results import load


@pytest.fixture
def played(monkeypatch):
    """The chunks that get played."""
    chunks, play = [], workers.play_chunk
    monkeypatch.setattr(workers, "play_chunk", lambda cell, chunk: chunks.append(chunk) or play(cell, chunk))
    return chunks


def csv_of(study, folder):
    run_study(study, folder, workers=1)
    return (folder / "games.csv").read_bytes()


def test_the_csv_the_parquet_files_and_a_run_in_memory_agree(dice, tmp_path):
    in_memory = sweep(dice, workers=1)
    sweep(dice, tmp_path, workers=1)
    pd.testing.assert_frame_equal(load(tmp_path).games, in_memory.games)
    assert len(pd.read_parquet(tmp_path / "games")) == 10_000
    written = pd.read_csv(tmp_path / "games.csv", dtype={"winners": str}, keep_default_na=False)
    expected = in_memory.to_frame()
    assert all(written[column].tolist() == expected[column].tolist() for column in expected)
    assert written[["cell", "game"]].values.tolist() == [[c, g] for c in range(2) for g in range(5_000)]


def test_cells_share_their_seeds_and_another_study_seed_shares_none(dice):
    seeds = sweep(dice, workers=1).games.groupby("cell")["seed"].apply(list)
    assert seeds[0] == seeds[1]
    assert set(seeds[0]).isdisjoint(sweep({**dice, "seed": 6}, workers=1).games["seed"])


def test_running_again_plays_nothing(dice, tmp_path, played, contents):
    sweep(dice, tmp_path, workers=1)
    before = contents(tmp_path)
    played.clear()
    assert run_study(dice, tmp_path, workers=1).resumed == 10_000
    assert not played and contents(tmp_path) == before


def test_raising_games_plays_only_the_new_ones(dice, tmp_path, played):
    csv_of({**dice, "games": 2_501}, tmp_path / "grown")
    played.clear()
    grown = csv_of(dice, tmp_path / "grown")
    assert sum(chunk.size for chunk in played) == 2 * (5_000 - 2_501)
    assert grown == csv_of(dice, tmp_path / "direct")
    pd.testing.assert_frame_equal(load(tmp_path / "grown").games, load(tmp_path / "direct").games)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 6}, "seed is 5 there, and 6 here"),
        ({"rules": {"mode": "competitive", "light": "rolled"}}, "setup.light is 'free' there"),
        ({"strategies": ["greedy", "selfish"]}, "'random' there, and 'selfish' here"),
        ({"sweep": {"rules.sea_cards": [3, 2]}}, "sea_cards is 2 there"),
        ({"games": 10}, "already holds 5,000 games"),
        ({"precision": 0.1}, "only be tightened"),
    ],
)
def test_another_study_is_refused_and_changes_nothing(dice, tmp_path, contents, change, cause):
    sweep(dice, tmp_path, workers=1)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=cause):
        sweep({**dice, **change}, tmp_path, workers=1)
    assert contents(tmp_path) == before


def test_edited_strategy_code_is_another_study_but_a_comment_is_not(own_study, tmp_path):
    own_study.write_text(own_study.read_text().replace("500", "2"))
    sweep(own_study, tmp_path / "out", workers=1)
    code = tmp_path / "mine.py"
    code.write_text("# A note.\n" + code.read_text())
    assert run_study(own_study, tmp_path / "out", workers=1).resumed == 4
    code.write_text(code.read_text().replace("% 2", "% 3"))
    with pytest.raises(InputError, match="the code or the state"):
        sweep(own_study, tmp_path / "out", workers=1)


def test_games_from_another_release_are_not_mixed_in(dice, tmp_path):
    manifest = sweep(dice, tmp_path, workers=1).manifest
    (tmp_path / "manifest.json").write_text(json.dumps({**manifest, "versions": {"splash-sim": "0.0.1"}}))
    with pytest.raises(InputError, match=r"played with splash-sim 0\.0\.1"):
        sweep({**dice, "games": 6_000}, tmp_path, workers=1)
    (tmp_path / "manifest.json").write_text(json.dumps({**manifest, "format_version": 4}))
    with pytest.raises(InputError, match="upgrade"):
        load(tmp_path)


@pytest.mark.parametrize("name", ["games.csv", "manifest.json", "cells.json", "strategies.pickle", "games"])
def test_somebody_elses_file_is_not_overwritten(dice, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=name):
        sweep(dice, tmp_path, workers=1)
    assert (tmp_path / name).read_text() == "{}"


def test_a_folder_in_use_is_refused(dice, tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="in use"):
        sweep(dice, tmp_path, workers=1)
    assert not (tmp_path / "manifest.json").exists()


def test_damaged_and_lost_chunks_are_played_again(dice, tmp_path, played):
    whole = csv_of(dice, tmp_path)
    cut, flipped, lost, *_ = sorted((tmp_path / "games").iterdir())
    cut.write_bytes(cut.read_bytes()[:100])
    data = flipped.read_bytes()
    flipped.write_bytes(data[:2_000] + bytes([data[2_000] ^ 1]) + data[2_001:])
    lost.unlink()
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path)
    played.clear()
    with pytest.warns(UserWarning, match="is damaged .*played again") as notes:
        assert csv_of(dice, tmp_path) == whole
    assert [str(note.message).partition(": ")[0] for note in notes] == [str(cut), str(flipped)]
    assert len(played) == 3


def test_a_folder_that_lost_a_chunk_does_not_load_as_if_whole(dice, tmp_path):
    sweep(dice, tmp_path, workers=1)
    max((tmp_path / "games").iterdir()).unlink()
    with pytest.warns(UserWarning, match="9,000 games so far"):
        load(tmp_path)


def test_a_full_disk_loses_no_finished_chunk(dice, tmp_path, monkeypatch, played):
    def fsync(descriptor):
        if len(played) > 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as full, pytest.raises(RunError, match="No space left"):
        full.setattr(os, "fsync", fsync)
        sweep(dice, tmp_path / "full", workers=1)
    assert not list(tmp_path.rglob("*.tmp"))
    with pytest.warns(UserWarning, match="unfinished"):
        assert len(load(tmp_path / "full").games) == 4_000
    assert csv_of(dice, tmp_path / "full") == csv_of(dice, tmp_path / "roomy")


@pytest.mark.parametrize("label", ["=1+1", "@SUM(A1)", "-2", '<b>"a", $b$</b>', "[red]x;=y", "größer"])
def test_a_label_stays_text(cli, tmp_path, label):
    strategies = f"[{{name = 'greedy', label = '{label}'}}]"
    text = f"game = 'lighthouse'\ngames = 2\nstrategies = {strategies}\n"
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    code, out, _ = cli("sweep", tmp_path / "study.toml", "--out", tmp_path, "--workers", 1)
    assert code == 0 and label in out
    with (tmp_path / "games.csv").open(newline="", encoding="utf-8-sig") as file:
        seatings = {row["seating"] for row in csv.DictReader(file)}
    assert seatings == {"'" * (label[0] in "=@-") + f"{label}|{label}"}
    assert set(load(tmp_path).games["seating"]) == {f"{label}|{label}"}


@pytest.mark.parametrize(("label", "as_excel_reads"), [("Würfel", "utf-8-sig"), ("dice", "cp1252")])
def test_excel_and_pandas_both_read_the_csv(tmp_path, label, as_excel_reads):
    study = {"game": "lighthouse", "games": 1, "strategies": [{"name": "greedy", "label": label}]}
    written = csv_of(study, tmp_path)
    assert written.startswith("cell,".encode(as_excel_reads))
    assert label in written.decode(as_excel_reads)
    assert pd.read_csv(tmp_path / "games.csv").columns[0] == "cell"


def test_an_edited_csv_is_replaced_only_when_asked(dice, tmp_path, contents):
    whole = csv_of(dice, tmp_path)
    (tmp_path / "games.csv").write_bytes(whole + b"my note\n")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"games\.csv: has been edited"):
        sweep(dice, tmp_path, workers=1)
    assert contents(tmp_path) == before
    sweep(dice, tmp_path, workers=1, overwrite=True)
    assert (tmp_path / "games.csv").read_bytes() == whole


@pytest.mark.parametrize("change", [{"model": 0}, {"engine": "other"}, {"platform": "Amiga m68k"}])
def test_games_of_another_physics_are_given_back_but_never_added_to(stacking, tmp_path, contents, change):
    manifest = sweep(stacking | {"games": 1}, tmp_path, workers=1).manifest
    assert manifest["cells"][0]["physics"] == physics_identity()
    manifest["cells"][0]["physics"] |= change
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    before = contents(tmp_path)
    with pytest.warns(UserWarning, match="stored results"):
        assert len(sweep(stacking | {"games": 1}, tmp_path, workers=1).games) == 1
    for call in (sweep, dry_run):
        with pytest.raises(InputError, match="cannot be mixed"):
            call(stacking, tmp_path, workers=1)
    assert contents(tmp_path) == before


def test_a_dry_run_counts_what_is_left_and_writes_nothing(dice, tmp_path, contents):
    assert dry_run(dice, tmp_path / "out")["games_to_play"] == 10_000
    assert not (tmp_path / "out").exists()
    sweep({**dice, "games": 1_000}, tmp_path / "out", workers=1)
    before = contents(tmp_path)
    forecast = dry_run(dice, tmp_path / "out")
    assert (len(forecast["cells"]), forecast["games"], forecast["games_to_play"]) == (2, 10_000, 8_000)
    assert forecast["estimated_seconds"] > 0 and contents(tmp_path) == before


def test_an_edit_to_a_swept_file_is_not_mixed_into_a_resume(tmp_path):
    setup = tmp_path / "setup.toml"
    study = {"games": 1, "hand": "perfect", "sweep": {"rules": [str(setup)]}}
    setup.write_text("max_turns = 1")
    sweep(study, tmp_path / "out", workers=1)
    setup.write_text("max_turns = 2")
    with pytest.raises(InputError, match="max_turns is 1 there"):
        sweep(study | {"games": 2}, tmp_path / "out", workers=1)
