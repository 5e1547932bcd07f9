import random

import pyarrow.parquet as pq
import pytest

from splash_sim import InputError, dry_run, load, review, sweep

SMALL = {"game": "lighthouse", "games": 20, "sweep": {"rules.sea_cards": [2, 3]}}


def flipped(content, rng):
    damaged = bytearray(content)
    damaged[rng.randrange(len(damaged))] ^= 1 << rng.randrange(8)
    return bytes(damaged)


def test_any_flipped_bit_is_named(tmp_path):
    sweep(SMALL, tmp_path, workers=1)
    path, rng = min((tmp_path / "games").iterdir()), random.Random(0)
    whole = path.read_bytes()
    at = whole.index(b"sha256:")
    in_its_checksum = (whole[:at] + flipped(whole[at : at + 71], rng) + whole[at + 71 :] for _ in range(50))
    for damaged in (*in_its_checksum, *(flipped(whole, rng) for _ in range(500))):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=f"{path.name}: is damaged"):
            load(tmp_path)


def test_a_chunk_with_no_checksum_opens_and_its_damage_is_no_traceback(tmp_path):
    games = sweep(SMALL, tmp_path, workers=1).games
    path, rng = min((tmp_path / "games").iterdir()), random.Random(0)
    table = pq.read_table(path).replace_schema_metadata({"format_version": "1"})
    pq.write_table(table, path, write_page_checksum=True)
    assert load(tmp_path).games.equals(games)
    whole = path.read_bytes()
    for _ in range(500):
        path.write_bytes(flipped(whole, rng))
        try:
            assert load(tmp_path).games.shape == games.shape
        except InputError as error:
            assert f"{path.name}: is damaged" in str(error)


@pytest.mark.parametrize("table", ["games", "placements", "holdings", "transfers", "failures"])
def test_damage_to_any_table_is_counted_and_played_again(stacking, tmp_path, contents, table):
    study = stacking | {"games": 2, "hand": "perfect"}
    sweep(study, tmp_path, workers=1)
    before, path = contents(tmp_path), min((tmp_path / table).iterdir())
    path.write_bytes(flipped(before[path], random.Random(1)))
    assert dry_run(study, tmp_path, workers=1)["games_to_play"] == 2
    with pytest.warns(UserWarning, match=f"{path.name}: is damaged"):
        sweep(study, tmp_path, workers=1)
    assert contents(tmp_path) == before


def test_a_finished_review_plays_its_damaged_games_again(tmp_path):
    pieces = tmp_path / "set.toml"
    pieces.write_text('[[pieces]]\nname = "tile"\nshape = "box"\nsize = [12, 12, 3]\ncount = 8\n')
    review(pieces, tmp_path / "out", rounds=1, workers=1)
    path = min((tmp_path / "out").rglob("*.parquet"))
    whole = path.read_bytes()
    path.write_bytes(flipped(whole, random.Random(0)))
    with pytest.warns(UserWarning, match=f"{path.name}: is damaged"):
        review(pieces, tmp_path / "out", rounds=1, workers=1)
    assert path.read_bytes() == whole
