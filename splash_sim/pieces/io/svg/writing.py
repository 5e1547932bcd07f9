"""An outline as an SVG file that reads back as the same piece."""

from collections.abc import Iterable, Sequence

import numpy as np

from splash_sim.core.files import FORMAT_VERSION
from splash_sim.core.seals import is_sealed, sealed
from splash_sim.geometry.arrays import Floats

_END = b"-->\n"


def encode(rings: Sequence[Floats], marks: Sequence[Floats] = (), paint: str = "") -> bytes:
    """A drawing in mm of an outline, its holes and its marks, with a checksum."""
    corner = np.array([rings[0][:, 0].min(), rings[0][:, 1].max()])
    width, height = (f"{length:.5f}" for length in np.ptp(rings[0], axis=0))

    def path(lines: Iterable[Floats], end: str) -> str:
        runs = (" L ".join(f"{x:.5f},{y:.5f}" for x, y in np.abs(line - corner)) for line in lines)
        return " ".join(f"M {run}{end}" for run in runs)

    fill = f' fill="{paint}"' if paint else ""
    engraved = f'<path id="engrave" fill="none" stroke="#0000ff" stroke-width="0.1" d="{path(marks, "")}"/>\n'
    text = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" '
        f'viewBox="0 0 {width} {height}" data-splash-sim-format="{FORMAT_VERSION}">\n'
        f'<path{fill} fill-rule="evenodd" d="{path(rings, " Z")}"/>\n{engraved * bool(marks)}</svg>\n<!--\n'
    )
    return sealed(text) + _END


def is_unedited(content: bytes) -> bool:
    return is_sealed(content.replace(b"\r\n", b"\n").removesuffix(_END))
