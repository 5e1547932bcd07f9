import pytest

from splash_sim.core.errors import InputError
from splash_sim.judge.rules import Rules, load_rules


def test_a_preset_sets_defaults_and_an_option_beside_it_wins():
    assert (load_rules("Boxed").drop_to, load_rules("boxed").matching) == ("previous", "colour_or_shape")
    assert load_rules({"Preset": "BOXED", "Drop To": "builder"}).drop_to == "builder"


@pytest.mark.parametrize("head", ["", "[rules]\n", 'game = "splash"\n[Rules]\n'])
def test_a_file_may_be_bare_options_a_table_or_a_study(tmp_path, head):
    path = tmp_path / "rules.toml"
    path.write_text(head + 'preset = "boxed"\nmax_take = 2\n', encoding="utf-8-sig")
    assert load_rules(path) == Rules(preset="boxed", max_take=2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no rules"),
        ('drop_result = "lose"', "did you mean 'drops_result'"),
        ('drops_result = "loose"', "did you mean 'lose'"),
        ("max_take = -1", "max_take"),
        ("max_turns = true", "should be a number"),
        ('teams = true\n[rules]\npreset = "boxed"', "outside the"),
        ("format_version = 2\nmax_take = 1", "format_version"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, cause):
    path = tmp_path / "rules.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"rules.toml.*{cause}"):
        load_rules(path)
