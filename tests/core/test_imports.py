"""What import-linter's layers cannot see: circles within a layer, and imports by string."""

import ast
import graphlib
import re
import tomllib
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[2]
PACKAGES = ("splash_sim", "lighthouse")


def test_no_modules_import_one_another_in_a_circle():
    # grimp counts imports in functions and under TYPE_CHECKING too.
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # its CycleError names the circle
    assert order.index("lighthouse.solver.policy") < order.index("lighthouse.strategies")


def test_only_drawable_names_a_higher_layer_for_an_import_by_string():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    [layers] = [contract["layers"] for contract in contracts if contract.get("exhaustive")]
    upward = set()
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        source, place = path.read_text(encoding="utf-8"), path.relative_to(ROOT)
        if not re.search(r"import_module|__import__|resolve_name|lazy_loader|runpy", source):
            continue
        layer = "core" if place.parts[0] == "lighthouse" else place.parts[1]
        higher = layers[: layers.index(layer)] if layer in layers else []
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                named = re.match(r"(?:splash_sim\.|\.+)(\w+)", node.value)
                if named and named[1] in higher:
                    upward.add(place.as_posix())
    assert upward == {"splash_sim/core/drawable.py"}
