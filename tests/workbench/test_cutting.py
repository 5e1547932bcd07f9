from splash_sim.workbench.state.cutting import Order, sheets_for
from tests.workbench.samples import editor_of, unzip


def test_a_piece_that_no_board_gives_is_explained_by_the_pages_field(tmp_path):
    editor = editor_of(None)
    editor.add_plain("box")
    sheets = sheets_for(Order(editor.history.design.pieces, "300 x 200", "0,2", "6", "1"))
    (remark,) = sheets.remarks
    assert "under Other boards" in remark and "--" not in remark and sheets.pictures == []
    assert (unzip(sheets.file.content, tmp_path) / "not_cut" / "box.stl").is_file()
