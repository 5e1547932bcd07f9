from splash_sim.core.text_tables import html_table, text_table


def test_wide_and_combining_characters_align():
    rows = [("name", "n"), ("積木", "10"), ("Zoe\u0308", "7")]
    assert text_table(rows, right_from=1, indent=" ") == " name   n\n 積木  10\n Zoe\u0308    7"
    assert text_table(rows) == "name  n\n積木  10\nZoe\u0308   7"


def test_html_is_escaped_unless_it_is_already():
    assert "<b>" not in html_table([["<b>"], ["<b>"]])
    assert html_table([["a"], ["<b>"]], escaped=True).count("<b>") == 1
