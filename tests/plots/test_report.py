import base64
import json

import pytest
from lxml import etree, html

from experiments.balance.toy_game import Toy, toy_results
from splash_sim import balance, report
from splash_sim.core.errors import InputError
from splash_sim.study.run.runner import sweep

NAMES = ("<script>alert(1)</script>", '=HYPERLINK("x") & {{ 7*7 }}', r"$\oops{$")


def read(path):
    return html.fromstring(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def tables():
    toy = Toy(strategies=NAMES, shapes=NAMES, strategy_edge=(0.3, -0.15, -0.15), risk=(0, 0, 0.3))
    return balance(toy_results(toy, games=150))


@pytest.fixture(scope="module")
def page(tables, tmp_path_factory):
    return read(report(tables, tmp_path_factory.mktemp("report") / "report.html"))


def test_a_few_findings_open_the_page_with_their_figures_and_the_rest_is_folded(page, tables):
    main = page.xpath("//section")
    assert len(main) == 5
    assert len({section.xpath(".//img/@src")[0] for section in main}) == 5
    assert all(len(section.xpath(".//img")) == 1 for section in main)
    assert main[0].xpath(".//h2/text()") == [f"{NAMES[0]} is the best way to play of the 3 tried"]
    assert not page.xpath("/html/body/details[@open] | /html/body/ul | /html/body/img")
    shown = page.xpath("//ul[@class='findings']/li/span[2]/text()")
    assert shown == [finding.text for finding in tables.findings]
    assert "The game is made up." in page.xpath("//li/text()")


def test_the_page_needs_nothing_else(page):
    links = [link for _, _, link, _ in page.iterlinks()]
    assert all(link.startswith(("#", "data:image/svg+xml;base64,")) for link in links)
    images = page.xpath("//img/@src")
    assert len(images) >= 6
    for image in images:
        assert etree.fromstring(base64.b64decode(image.split(",")[1])).tag.endswith("svg")


def test_names_stay_text(page):
    assert not page.xpath("//script")
    assert set(NAMES) <= set(page.xpath("//td/text()"))
    drawing = etree.fromstring(base64.b64decode(page.xpath("//details//img/@src")[0].split(",")[1]))
    assert {NAMES[0], NAMES[2]} <= set(drawing.itertext())
    assert f"{NAMES[2]} is harder to build on" in page.text_content()


def test_an_unfinished_study_of_one_game_says_so(tmp_path):
    results = toy_results(Toy(), games=1)
    results.manifest["complete"] = False
    text = read(report(results, tmp_path / "page.html")).text_content()
    assert "This study is unfinished" in text
    assert "Too few games to tell" in text
    assert not {"nan", "inf", "nan%", "inf%"} & set(text.split())


def test_a_report_never_replaces_a_file_of_another_kind(tables, tmp_path):
    with pytest.raises(InputError, match=r"should end in \.html"):
        report(tables, tmp_path / "games.csv")
    with pytest.raises(InputError, match="give the report a path"):
        report(tables)


def test_a_report_replaces_only_an_unedited_report(tmp_path):
    study = {"game": "lighthouse", "games": 30}
    page = report(sweep(study, tmp_path, workers=1))
    assert "31 games" in report(sweep(study | {"games": 31}, tmp_path, workers=1)).read_text("utf-8")
    for mine in (page.read_bytes().replace(b"</body>", b"<p>My notes</p></body>"), b"<p>My page</p>"):
        page.write_bytes(mine)
        with pytest.raises(InputError, match="--overwrite"):
            report(tmp_path)
        assert page.read_bytes() == mine
    assert "31 games" in report(tmp_path, overwrite=True).read_text("utf-8")
    (tmp_path / "link.html").hardlink_to(tmp_path / "games.csv")
    with pytest.raises(InputError, match="also an input"):
        report(tmp_path, tmp_path / "link.html", overwrite=True)


def test_the_command_reports_on_a_cooperative_study(cli, tmp_path):
    study = {"game": "lighthouse", "games": 300, "sweep": {"rules.sea_cards": [4, 12]}}
    results = sweep(study, tmp_path, workers=1)
    code, out, _ = cli("report", tmp_path, "--json")
    assert code == 0
    assert json.loads(out)["path"] == str(tmp_path / "report.html")
    text = read(tmp_path / "report.html").text_content()
    won = (results.games.query("cell == 1")["winners"] != "").mean()
    assert f"The players win {won:.0%} of games" in text
    assert "the win chance rises" in text
    assert "Win rate by seat" not in text


def test_a_folder_without_a_study_is_refused(cli, tmp_path):
    code, _, err = cli("report", tmp_path)
    assert code == 2
    assert "holds no study" in err
