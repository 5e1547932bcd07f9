import json

import pytest

A = {"id": "a", "shape": "box", "size": [15, 15, 15], "position": [0, 0, 7.5]}
B = {"id": "b", "shape": "prism", "sides": 8, "across": 10, "height": 10, "position": [2, 0, 20]}


@pytest.fixture
def judge(cli, tmp_path):
    def run(content, *flags):
        text = content if isinstance(content, str) else json.dumps({"name": "two", "pieces": content})
        (tmp_path / "t.json").write_bytes(text.encode())
        return cli("tower", tmp_path / "t.json", "--json", *flags)

    return run


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize("name", ["columns", "overhangs", "published"])
def test_the_reference_towers(cli, reference, name):
    path = reference / "towers" / f"{name}.jsonl"
    code, output, errors = cli("tower", path, "--json")
    assert (code, errors) == (0, "")
    for tower, verdict in zip(lines(path.read_text()), lines(output), strict=True):
        assert verdict["collapsed"] == tower["expected"]["collapsed"], tower["name"]
        if "margin_mm" in tower["expected"]:
            assert verdict["margin_mm"] == pytest.approx(tower["expected"]["margin_mm"], abs=1e-3)


def test_a_tower_that_stands_and_one_that_falls(judge):
    (stands,) = lines(judge([A, B])[1])
    assert stands | {"margin_mm": round(stands["margin_mm"], 6)} == {
        "name": "two",
        "collapsed": False,
        "fallen": [],
        "standing": ["a", "b"],
        "margin_mm": 5.0,
        "decided_by": "statics",
        "reruns": 0,
        "stability_known": True,
        "format_version": 1,
    }
    (falls,) = lines(judge([A, B | {"position": [8, 0, 20]}], "--physics", "bullet")[1])
    assert (falls["fallen"], falls["margin_mm"]) == (["b"], pytest.approx(-0.5))


def test_mass_and_a_quaternion_are_honoured(judge):
    lying = {
        "id": "b",
        "shape": "box",
        "size": [4, 10, 30],
        "position": [9, 0, 17],
        "quaternion": [1, 0, 1, 0],
    }
    weight = {"id": "c", "shape": "box", "size": [4, 4, 4], "position": [-3, 0, 21]}
    assert [
        lines(judge([A, lying, weight | {"mass_g": mass}])[1])[0]["collapsed"] for mass in (0.1, 0.2)
    ] == [
        True,
        False,
    ]


def test_a_file_from_windows_reads_like_a_clean_one(judge):
    text = (
        "\ufeff" + json.dumps({"name": "two", "pieces": [A, B]}, indent=1).replace("\n", "\r\n") + "\r\n\r\n"
    )
    assert judge(text) == judge([A, B])


@pytest.mark.parametrize("gap_mm", [-0.009, 0.009])
def test_pieces_within_the_tolerance_touch(judge, gap_mm):
    (verdict,) = lines(judge([A, B | {"position": [2, 0, 20 + gap_mm]}])[1])
    assert (verdict["collapsed"], verdict["decided_by"]) == (False, "statics")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([A, B | {"position": [2, 0, 19.9]}], "'b' overlaps 'a' by 0.1 mm"),
        ([A | {"position": [0, 0, 7]}], "overlaps the table"),
        ([A, A | {"id": "b"}], "overlaps"),
        ([A | {"size": [15, 0, 15]}], "size"),
        ([A | {"size": [15, -1, 15]}], "size"),
        ([A | {"size": [15, float("nan"), 15]}], "size"),
        ([A | {"position": [0, float("inf"), 0]}], "position"),
        ([A, B | {"id": "a"}], "duplicate id 'a'"),
        ([A | {"yaw_dge": 3}], "'yaw_deg'"),
        ([A | {"shape": "bx"}], "'box'"),
        ([A | {"yaw_deg": 3, "quaternion": [1, 0, 0, 0]}], "not both"),
        ([A] * 201, "the limit is 200"),
        ('{"pieces": [{"id": "a", ', "cut short"),
        ('{"pieces": [], "pieces": []}', "given twice"),
        ("", "holds no tower"),
    ],
)
def test_bad_input_exits_2_with_the_cause(judge, content, cause):
    code, output, errors = judge(content)
    assert (code, output) == (2, "")
    assert "t.json" in errors and cause in errors
