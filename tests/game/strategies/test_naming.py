import pytest

from splash_sim.core.errors import InputError
from splash_sim.game.strategies import Planner, Trapper, make_strategy, split_names

USERS_FILE = """
from dataclasses import dataclass
from splash_sim import Careful

@dataclass
class Shy(Careful):
    gap_mm: float = 1.0

class Stranger:
    pass
"""


@pytest.mark.parametrize(
    "source",
    ["planner(budget=50)", " Planner ( Budget = 50.0 ) ", {"Name": "planner", "budget": 50}, Planner(50)],
)
def test_each_way_of_naming_gives_the_same_strategy(source):
    assert make_strategy(source) == Planner(50)
    assert make_strategy(source).label == "planner(budget=50)"
    assert make_strategy(source, budget=7) == Planner(7)


def test_a_label_names_the_strategy_again():
    trapper = Trapper(foresight=0.25, daring=0.1)
    assert make_strategy(trapper.label) == trapper
    assert make_strategy(Trapper).label == "trapper"


def test_lists_split_only_outside_brackets():
    assert split_names("a, b(x=1,y=[2,3]),c,") == ["a", "b(x=1,y=[2,3])", "c"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("carefull", "did you mean 'careful'"),
        ("planner(budjet=5)", "did you mean 'budget'"),
        ("planner(budget=-1)", "whole number from 0"),
        ("planner(budget=2.5)", "whole number"),
        ("planner(budget='many')", "whole number"),
        ("planner(budget=1,budget=2)", "twice"),
        ("planner(50)", "as in planner"),
        ("planner(budget=50", "as in planner"),
        ("planner(budget=len('ab'))", "as in planner"),
        ("random(x=1)", "no parameters"),
        ("missing.py:Shy", "missing.py: cannot be read"),
        ("mine.py", "name the class"),
        ({"budget": 5}, "needs a name"),
        (dict, "subclass"),
    ],
)
def test_bad_names_are_refused_with_the_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        make_strategy(source)


def test_a_users_file_is_read_afresh_when_it_changes(tmp_path):
    file = tmp_path / "my players (2).py"
    file.write_text(USERS_FILE, encoding="utf-8-sig", newline="\r\n")
    assert make_strategy(f"{file}:Shy(gap_mm=2)").label == "Shy(gap_mm=2)"
    file.write_text(USERS_FILE.replace("1.0", "3.0"))
    assert make_strategy(f"{file.name}:Shy", folder=tmp_path).gap_mm == 3


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (USERS_FILE, "Shyy", "did you mean 'Shy'"),
        (USERS_FILE, "Stranger", "subclass of splash_sim.Strategy"),
        ("x = 1\ny = z\n", "Shy", "mine.py, line 2: NameError"),
        ("class Shy(:\n", "Shy", "SyntaxError.*line 1"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(tmp_path, text, name, cause):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(InputError, match=cause):
        make_strategy(f"mine.py:{name}", folder=tmp_path)
