"""Checks how each SVG and DXF file in a folder is read, against another program's picture of it.

    python experiments/drawings.py FOLDER [PICTURE.png]

Chromium draws SVG, and ezdxf's Matplotlib backend draws DXF. `outline` is the share of the area by which
the wood's silhouette and the picture's differ, beyond two pixels in 1,000. `holes` is the share of the holes'
rims that lie on no edge in the picture. PICTURE shows each file with the cuts in red and the marks in blue.
"""

import base64
import io
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import shapely
from ezdxf import recover
from ezdxf.addons.drawing import Frontend, RenderContext, config
from ezdxf.addons.drawing.matplotlib import MatplotlibBackend
from lxml import etree
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import sync_playwright
from scipy import ndimage

from splash_sim import InputError
from splash_sim.pieces.io.outline_files import read_bodies

PIXELS, AGREES = 1000, 0.005
HAIRLINES = "*{vector-effect:non-scaling-stroke!important;stroke-width:1px!important}"


def by_chromium(page, file, corner, side, drawing):
    """As it is, over a copy with every line a pixel wide, so that the finest ones show too."""
    root = etree.fromstring(file.read_bytes().lstrip(), etree.XMLParser(resolve_entities="internal"))
    if drawing.page is not None:
        box = [*map(str, drawing.page[0]), *map(str, np.ptp(drawing.page, axis=0))]
        root.attrib.update(
            dict(zip(("x", "y", "width", "height"), box, strict=True)) | {"viewBox": " ".join(box)}
        )
    root.set("style", "overflow:visible;" + root.get("style", ""))
    frame = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{corner[0]} {corner[1]} {side} {side}">'
    sheets = [""] if root.xpath("//*[local-name()='mask']") else [HAIRLINES, ""]  # a mask's lines are wide
    copies = (f"{frame}<style>{css}</style>{etree.tostring(root).decode()}</svg>" for css in sheets)
    place = f"position:absolute;left:0;top:0;width:{PIXELS}px"
    links = (f"data:image/svg+xml;base64,{base64.b64encode(copy.encode()).decode()}" for copy in copies)
    page.set_content("".join(f'<img style="{place}" src="{link}">' for link in links))
    return page.screenshot(omit_background=True)


def by_ezdxf(file, corner, side):
    document, figure = recover.readfile(file)[0], Figure((10, 10), PIXELS / 10)
    for reference in document.entitydb.query("INSERT"):  # a z scale of 0 stops it drawing
        reference.dxf.zscale = reference.dxf.zscale or 1
    ax = figure.add_axes((0, 0, 1, 1))
    settings = config.Configuration(
        color_policy=config.ColorPolicy.BLACK,
        background_policy=config.BackgroundPolicy.OFF,
        lineweight_scaling=0,
        max_flattening_distance=side / 1e4,
    )
    backend = MatplotlibBackend(ax, adjust_figure=False)
    Frontend(RenderContext(document, export_mode=True), backend, settings).draw_layout(document.modelspace())
    ax.set(xlim=(corner[0], corner[0] + side), ylim=(corner[1] + side, corner[1]), aspect="auto")
    figure.savefig(buffer := io.BytesIO(), format="png", transparent=True)
    return buffer.getvalue()


def differences(image, bodies, corner, side, page):
    pixel = side / PIXELS
    x, y = np.meshgrid(*(start + (np.arange(PIXELS) + 0.5) * pixel for start in corner))
    seen = np.dstack([image[..., :3] * (image[..., 3:] / 255), image[..., 3]])
    ground = np.abs(seen).max(axis=2) < 10
    if page is not None:  # a colour that lies all round the page's edge is its background
        on_page, inside = (
            shapely.contains_xy(shapely.box(*page.flat).buffer(-n * pixel), x, y) for n in (2, 4)
        )
        if (rim := on_page & ~inside & ~ground).sum() > 2 * PIXELS:
            plain = np.abs(seen - np.median(seen[rim], axis=0)).max(axis=2) < 10
            if plain[on_page & ~inside].mean() > 0.9 and not plain[on_page].all():
                ground |= plain | ~on_page
    shown = ndimage.binary_fill_holes(~ground)
    wood = shapely.union_all([shapely.Polygon(body.polygon.exterior) for body in bodies])
    taken = shapely.contains_xy(wood, x, y)
    near = ndimage.binary_fill_holes(ndimage.maximum_filter(taken, 5))  # lines that nearly touch close a gap
    wrong = (shown & ~near) | (taken & ~ndimage.maximum_filter(shown, 5))
    edges = (ndimage.maximum_filter(seen, (5, 5, 1)) - ndimage.minimum_filter(seen, (5, 5, 1))).max(
        axis=2
    ) > 8
    rims = shapely.segmentize([ring for body in bodies for ring in body.polygon.interiors], pixel)
    columns, rows = ((shapely.get_coordinates(rims) - corner) / pixel).astype(int).T
    return wrong.sum() / taken.sum(), 1 - edges[rows, columns].mean() if len(rows) else 0.0


def check(file, page, ax):
    ax.set_axis_off()
    ax.set_title(file.name[:30], fontsize=7)
    try:
        drawing, bodies, doubt = read_bodies(file)
    except InputError as error:
        return "refused", str(error)
    if doubt:
        return "refused", doubt
    points = np.vstack([line for figure in drawing.figures for line in figure.lines])
    side = 1.06 * np.ptp(points, axis=0).max()
    corner = (points.min(axis=0) + points.max(axis=0) - side) / 2
    png = by_chromium(page, file, corner, side, drawing) if drawing.y_down else by_ezdxf(file, corner, side)
    image = np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))
    outline, holes = differences(image, bodies, corner, side, drawing.page)
    ax.imshow(image[::2, ::2], extent=(corner[0], corner[0] + side, corner[1] + side, corner[1]), alpha=0.6)
    for body in bodies:
        for line in body.marks:
            ax.plot(*line.T, color="blue", linewidth=0.5)
        for ring in shapely.get_rings(body.polygon):
            ax.plot(*ring.xy, color="red", linewidth=0.7)
    counts = f"{len(bodies)} bodies, {sum(len(body.marks) for body in bodies)} marks"
    found = f"outline {outline:.2%}, holes {holes:.2%}, {counts}. {'; '.join(dict.fromkeys(drawing.notes))}"
    return "agrees" if max(outline, holes) <= AGREES else "differs", found


def main(folder, picture=None):
    files = sorted(file for file in Path(folder).rglob("*") if file.suffix.lower() in (".svg", ".dxf"))
    rows = -(-len(files) // 6)
    sheet = Figure((18, 3 * rows))
    sheet.subplots_adjust(0, 0, 1, 1 - 0.1 / rows, 0.02, 0.1)
    verdicts = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        page = browser.new_page(viewport={"width": PIXELS, "height": PIXELS}, offline=True)
        for number, file in enumerate(files, 1):
            verdict, found = check(file, page, sheet.add_subplot(rows, 6, number))
            verdicts.append(verdict)
            print(f"{file.name:40.40} {verdict:8}{found}", flush=True)
    print(
        ", ".join(f"{verdicts.count(one)} {one}" for one in ("agrees", "differs", "refused")),
        f"of {len(files)}",
    )
    if picture:
        sheet.savefig(picture, dpi=100)


if __name__ == "__main__":
    main(*sys.argv[1:])
