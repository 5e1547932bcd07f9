import numpy as np
import pytest

from splash_sim.core.errors import InputError
from splash_sim.study.run.runner import sweep
from splash_sim.study.spec.user_code import fingerprint

NOTEBOOK = """
import lighthouse
import numpy as np

WEIGHTS = np.array([1, 2])

def helper(place):
    return WEIGHTS[place.island % 2] in {3, 4}

class Mine(lighthouse.Strategy):
    bias = 5

    def __init__(self):
        self.table = {"a": [6]}

    def score(self, state, place):
        return helper(place) + self.bias
"""


def strategy_in(text):
    namespace = {"__name__": "__main__"}
    exec(text, namespace)
    return namespace["Mine"]()


def test_running_a_cell_again_gives_the_same_fingerprint():
    assert fingerprint(strategy_in(NOTEBOOK)) == fingerprint(strategy_in("\n\n" + NOTEBOOK))


@pytest.mark.parametrize("digit", "13456")
def test_any_number_that_a_strategy_reaches_is_in_its_fingerprint(digit):
    assert fingerprint(strategy_in(NOTEBOOK)) != fingerprint(strategy_in(NOTEBOOK.replace(digit, "9")))


def test_a_closure_is_read_even_while_part_of_it_is_unset():
    def made(weights):
        def score():
            return weights, later

        found = fingerprint(score)
        later = None
        return found

    assert made(np.ones(2)) == made(np.ones(2)) != made(np.zeros(2))


def test_a_strategy_that_cannot_be_copied_is_refused(tmp_path):
    strategy = strategy_in(NOTEBOOK)
    strategy.numbers = (number for number in range(3))
    with pytest.raises(InputError, match="cannot be copied"):
        sweep({"game": "lighthouse", "games": 1, "strategies": [strategy]}, tmp_path, workers=1)
