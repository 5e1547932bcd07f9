"""The one writer of DXF. The same lines give the same bytes."""

import io
from collections.abc import Iterable

import numpy as np

from splash_sim.core.files import FORMAT_VERSION
from splash_sim.core.seals import is_sealed, sealed
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.drawing import KERF_KEY

_END = b"  0\nEOF\n"
_FIRST_OF_2000 = 2451545.0  # a Julian date


def encode(rings: Iterable[Floats], marks: Iterable[Floats] = (), kerf_mm: float = 0.0) -> bytes:
    """A drawing in mm, with a checksum: `marks` in blue on layer `engrave`, then `rings` in red on `cut`.

    Each ring is closed. A mark is closed if it ends where it began.
    """
    # Imported here, since ezdxf builds a cache of the system's fonts as it loads.
    from ezdxf import colors, units
    from ezdxf.document import CONST_GUID, CREATED_BY_EZDXF, WRITTEN_BY_EZDXF
    from ezdxf.filemanagement import new
    from ezdxf.lldxf.tagwriter import TagWriter

    document = new("R2000", units=units.MM)
    for layer, colour, lines in (("engrave", colors.BLUE, marks), ("cut", colors.RED, rings)):
        document.layers.add(layer, color=colour)
        for line in lines:
            points = (np.round(line, 5) + 0.0).tolist()
            returns = len(points) > 2 and points[0] == points[-1]
            document.modelspace().add_lwpolyline(
                points[:-1] if returns else points,
                close=returns or layer == "cut",
                dxfattribs={"layer": layer, "color": colour},  # some laser programs ignore a layer's colour
            )
    # The steps of `document.write`, less the clock, the random identifiers, and classes in a set's order.
    for name in sorted(document.entitydb.dxf_types_in_use()):
        document.classes.add_class(name)
    document.classes.add_required_classes(document.dxfversion)
    document.update_all()
    for name in ("$TDCREATE", "$TDUCREATE", "$TDUPDATE", "$TDUUPDATE"):
        document.header[name] = _FIRST_OF_2000
    document.header["$VERSIONGUID"] = document.header["$FINGERPRINTGUID"] = CONST_GUID
    for name in (CREATED_BY_EZDXF, WRITTEN_BY_EZDXF):
        document.ezdxf_metadata()[name] = "splash-sim"
    if kerf_mm:
        document.ezdxf_metadata()[KERF_KEY] = f"{kerf_mm:g}"
    document.export_sections(TagWriter(text := io.StringIO(), dxfversion=document.dxfversion))
    body = text.getvalue().removesuffix(_END.decode())
    return sealed(f"{body}999\nformat_version {FORMAT_VERSION}\n999\n") + _END


def is_unedited(content: bytes) -> bool:
    """Whether `content` is just what `encode` gave."""
    return is_sealed(content.replace(b"\r\n", b"\n").removesuffix(_END))
