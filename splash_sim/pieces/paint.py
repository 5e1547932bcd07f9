"""The colour in which a piece is shown. It changes no game."""

from splash_sim.core.errors import InputError


def hex_colour(colour: object) -> str | None:
    """A colour as CSS writes it, such as "tan" or "#f00", as "#rrggbb". None for anything else."""
    from PIL import ImageColor

    try:
        channels = ImageColor.getrgb("".join(str(colour).split()).replace("_", ""))[:3]
    except ValueError:
        return None
    return "#{:02x}{:02x}{:02x}".format(*channels) if max(channels) < 256 else None


def checked_paint(paint: object) -> str:
    """`paint` as "#rrggbb", or "" for none."""
    found = "" if paint == "" else hex_colour(paint)
    if found is None:
        raise InputError(f'paint: should be a colour, such as "tan" or "#8b5a2b" (got {paint!r:.60})')
    return found
