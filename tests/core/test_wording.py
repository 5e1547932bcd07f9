import math

import pytest

from splash_sim.core.wording import Quote, counted


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        (Quote(0.62, 0.551, 0.686, 200), "62% (55% to 69%; 200 games)"),
        (Quote(0.2731, 0.2642, 0.2823, 100_000, "sample"), "27.3% (26.4% to 28.2%; 100,000 samples)"),
        (Quote(4.46e-5, 3.61e-5, 5.38e-5), "0.0045% (0.0036% to 0.0054%)"),
        (Quote(0.999, 0.9, 0.9999, 1), "99.90% (90.00% to 99.99%; 1 game)"),
        (Quote(0.575, 0.503, 0.644, against=0.5), "57.5% (50.3% to 64.4%)"),
        (Quote(2.4, 2.1, 2.8, 8, "draw", "number", signed=True), "+2.4 (+2.1 to +2.8; 8 draws)"),
        (Quote(1e-5, 0, 0.12), "under 1% (0% to 12%)"),
        (Quote(0.9999, 0.98, 1), "over 99.9% (98.0% to 100.0%)"),
        (Quote(0, 0, 0.16, 20, "try"), "0% (0% to 16%; 20 tries)"),
        (Quote(0.08, 0.002, 0.16, 50, unit="points"), "+8.0 points (+0.2 to +16.0; 50 games)"),
        (Quote(1234.56, 1200, 1270, 30, unit="number"), "1,234.6 (1,200.0 to 1,270.0; 30 games)"),
        (Quote(3, 1, math.inf, 1, unit="number"), "3.0 (no interval; 1 game)"),
        (Quote(0.125, 0.125, 0.125), "12.5% (no spread)"),
        (Quote(0.5, 0.5, 0.5, 9), "50% (no spread; 9 games)"),
        (Quote(math.nan, math.nan, math.nan), "unknown (no interval)"),
    ],
)
def test_an_estimate_is_rounded_to_what_it_is_worth(quote, text):
    assert str(quote) == text


def test_the_interval_can_be_named():
    text = Quote(0.62, 0.551, 0.686, 200).text(" of games", named=True)
    assert text == "62% of games (95% interval 55% to 69%; 200 games)"
    assert counted(2, "day") == "2 days"
