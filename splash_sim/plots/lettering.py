"""A drawn figure's text, given fonts that have its letters, and one note if some letters have none."""

import logging
from collections.abc import Iterable

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import findfont
from matplotlib.text import Text

from splash_sim.core.files import PathLike
from splash_sim.plots import fonts, style

_NOTE_ID = "missing-letters"
_fallback_families: set[str] = set()


def fit_fonts(drawn: Artist, ax: Axes) -> None:
    """Make all text within `drawn` drawable. `ax` is any axes of its figure."""
    if style.text_is_left_to_the_viewer():
        return
    for axis in drawn.findobj(Axis):
        axis.get_majorticklabels()  # they get their text only when asked for
    texts = [text for text in drawn.findobj(Text) if not text.get_text().isascii()]
    for text in texts:
        text.set_text("".join(map(fonts.drawable, text.get_text())))
        _add_fallbacks(text)
    figure = style.figure_of(ax)
    noted = any(text.get_gid() == _NOTE_ID for text in figure.texts)
    if fonts.stood_in_for(text.get_text() for text in texts) and not noted:
        # The layout leaves room for a figure's own label, but the caller may have used that.
        if figure.get_supxlabel():
            note = figure.text(0.0, 0.0, fonts.NOTE, va="bottom")
        else:
            note = figure.supxlabel(fonts.NOTE)
        note.set(fontsize=7, color=style.GREY, gid=_NOTE_ID)


def tell_of_stand_ins(path: PathLike, texts: Iterable[str]) -> None:
    """Log one line if the picture at `path` shows numbers in place of letters."""
    if missing := fonts.stood_in_for(texts):
        listed = ", ".join(missing[:6]) + ", ..." * (len(missing) > 6)
        logging.getLogger("splash_sim.plots").warning(
            "Note: %s shows some letters as their Unicode numbers, as no installed font has them (%s)",
            path,
            listed,
        )


def _add_fallbacks(text: Text) -> None:
    def lacking() -> list[str]:
        file = str(findfont(text.get_fontproperties()))
        return [
            letter for letter in text.get_text() if not (letter.isascii() or fonts.has_letter(file, letter))
        ]

    if lacking():
        text.set_fontweight("normal")  # few fonts of other scripts have a bold
        others = [font.name for font in map(fonts.font_with, lacking()) if font]
        _fallback_families.update(others)
        logging.getLogger("matplotlib.font_manager").addFilter(_is_news)
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *others])))


def _is_news(record: logging.LogRecord) -> bool:
    """A fallback was chosen for its letters, so that it lacks the text's weight is worth no warning."""
    message = record.getMessage()
    return not ("font weight" in message and any(family in message for family in _fallback_families))
