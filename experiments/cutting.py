"""Cut a set, read its sheets back with other programs' readers, and compare the wood with the set.

Usage: python experiments/cutting.py SET [--kerf 0.2] [--sets 12]

It also gives the length of sheet that is needed, and how many pieces a full sheet holds, by true shapes
and by bounding boxes. The boxes go through the same search, so only the shapes differ.
"""

import argparse
import tempfile
from pathlib import Path

import ezdxf
import numpy as np
import shapely
import svgelements

from splash_sim import load_pieces
from splash_sim.pieces.cutting.blanks import blanks
from splash_sim.pieces.cutting.nesting import nest
from splash_sim.pieces.cutting.parts import parts_of
from splash_sim.reports.cutting import cut

PX_MM = 25.4 / 96


def read_svg(path):
    """The lines on each layer, in mm with y upward. A closed one ends on its first point."""
    page = svgelements.SVG.parse(str(path), ppi=96)
    lines = {}
    for layer in page.select(lambda element: isinstance(element, svgelements.Group) and element.id):
        points = ([(step.end.x, page.height - step.end.y) for step in line] for line in layer)
        lines[layer.id] = [np.array(line) * PX_MM for line in points]
    return lines


def read_dxf(path):
    document = ezdxf.readfile(path)
    assert document.units == ezdxf.units.MM and not document.audit().has_errors
    lines = {"engrave": [], "cut": []}
    for entity in document.modelspace():
        points = [vertex.xyz[:2] for vertex in ezdxf.path.make_path(entity).flattening(0.001)]
        lines[entity.dxf.layer].append(np.array(points))
    return lines


def left_by_the_beam(cuts, kerf):
    """The pieces that fall out when a round beam has followed each closed line."""
    assert all(np.allclose(line[0], line[-1]) for line in cuts)
    within = shapely.build_area(shapely.MultiLineString([np.vstack([line[:-1], line[:1]]) for line in cuts]))
    return [piece.buffer(-kerf / 2, quad_segs=32) for piece in shapely.get_parts(within)]


def distance_mm(piece, wanted):
    """The Hausdorff distance between two edges, at the best turn found. No mirror image is tried."""
    piece, wanted = (
        shapely.transform(one, lambda points, one=one: points - one.centroid.coords[0])
        for one in (piece, wanted)
    )
    edge = shapely.get_coordinates(wanted.boundary)
    corners = shapely.get_coordinates(piece.exterior) @ [1, 1j]
    reach, far = np.abs(edge @ [1, 1j]), corners[np.argmax(np.abs(corners))]
    turns = np.angle(far / (edge[reach > reach.max() - 0.05] @ [1, 1j]))

    def at(turn):
        turned = shapely.affinity.rotate(wanted, turn, origin=(0, 0), use_radians=True)
        return shapely.hausdorff_distance(piece.boundary, turned.boundary, densify=0.5)

    return min(map(at, turns))


def matches(pieces, wanted):
    """For each piece, the nearest of the `wanted` {name: polygon} among those of like area, and how near."""
    found = []
    for piece in pieces:
        alike = [name for name in wanted if abs(wanted[name].area / piece.area - 1) < 0.02]
        distance, name = min((distance_mm(piece, wanted[name]), name) for name in alike)
        found.append((name, distance))
    return found


def by_bounding_boxes(pieces, job):
    """For each sheet, its count of pieces, its share that is used, and the length that is needed."""
    parts = [part for part in parts_of([pieces], job) if part.blank]
    assert len({part.board_mm for part in parts}) == 1, "give a set of one thickness"
    boxes = [shapely.get_coordinates(shapely.Polygon(part.paths[0]).envelope)[:-1] for part in parts]
    for spots in nest(boxes, [part.copies for part in parts], job.room_mm, job.gap_mm):
        wood = sum(parts[spot.part].blank.wood.area for spot in spots)
        length = max(spot.place(boxes[spot.part])[:, 0].max() for spot in spots) + 2 * job.margin_mm
        yield len(spots), wood / np.prod(job.sheet_mm), length


def report(label, sheets, job):
    sheets = list(sheets)
    length = job.sheet_mm[0] * (len(sheets) - 1) + sheets[-1][2]
    share = sum(used for _, used, _ in sheets) * job.sheet_mm[0] / length
    each = "; ".join(f"{count} pieces, {used:.1%}" for count, used, _ in sheets)
    print(f"  {label}: {length:.1f} mm of sheet, of which {share:.1%} is used ({each})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pieces")
    parser.add_argument("--kerf", type=float, default=0.2)
    parser.add_argument("--sets", type=int, default=12)
    options = parser.parse_args()
    pieces = load_pieces(options.pieces)
    wanted = {kind.name: blank.wood for kind in pieces.kinds for blank in blanks(kind.shape)[:1]}
    for sets in dict.fromkeys((1, options.sets)):
        with tempfile.TemporaryDirectory() as folder:
            files = cut(pieces, folder, kerf=options.kerf, sets=sets)
            print(f"{sets} of the set:")
            for suffix, read in (("svg", read_svg), ("dxf", read_dxf)):
                cuts = [read(Path(folder, f"{sheet.stem}.{suffix}"))["cut"] for sheet in files.sheets]
                found = matches(
                    [one for lines in cuts for one in left_by_the_beam(lines, options.kerf)], wanted
                )
                worst = max(distance for _, distance in found)
                print(f"  {suffix}: {len(found)} pieces read back, the worst {worst:.4f} mm from its outline")
        report("true shapes", ((len(one.copies), one.used, one.length_mm) for one in files.sheets), files.job)
        report("bounding boxes", by_bounding_boxes(pieces, files.job), files.job)


if __name__ == "__main__":
    main()
