import importlib
import random
import sys

import numba
import pytest

SOURCES = {
    "limits": "import numpy as np\nGAP = 1\nSTEPS = np.array([0, 10])\nUNUSED = 5\n",
    "shapes": "from collections import namedtuple\nPair = namedtuple('Pair', 'low high')\n",
    "inner": "from splash_sim.core.compiling import compiled\nfrom kit.limits import GAP\n"
    "@compiled\ndef widened(x, more=0):\n    return x + GAP + more\n",
    "outer": "from splash_sim.core.compiling import compiled\nfrom kit import limits\n"
    "from kit.inner import widened\n"
    "@compiled\ndef total(pair):\n    return widened(pair.high) + limits.STEPS[1]\n",
}


@pytest.fixture
def kit(tmp_path, monkeypatch):
    (tmp_path / "kit").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "kit" / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    return tmp_path / "kit"


def run():
    """The result from freshly imported modules, and whether its code came from the cache."""
    try:
        total = importlib.import_module("kit.outer").total
        return total(importlib.import_module("kit.shapes").Pair(100, 200)), bool(total.stats.cache_hits)
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "kit"]:
            del sys.modules[name]


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("limits", "GAP = 1", "GAP = 2", (212, False)),
        ("limits", "10]", "20]", (221, False)),
        ("inner", "x + GAP", "x - GAP", (209, False)),
        ("inner", "more=0", "more=3", (214, False)),
        ("shapes", "low high", "high low", (111, False)),
        ("limits", "UNUSED = 5", "UNUSED = 6", (211, True)),
        ("outer", "@compiled", "# A remark.\n@compiled", (211, True)),
    ],
)
def test_code_is_compiled_again_only_when_what_it_uses_changes(kit, name, old, new, expected):
    assert run() == (211, False)
    (kit / f"{name}.py").write_text(SOURCES[name].replace(old, new))
    assert run() == expected
    assert len({file.name.rpartition("-")[0] for file in kit.glob("__pycache__/kit.outer.*")}) == 1


def test_a_damaged_file_is_replaced(kit):
    run()
    for file in kit.glob("__pycache__/*.nbc"):
        file.write_bytes(file.read_bytes()[:100])
    assert [run(), run()] == [(211, False), (211, True)]


@pytest.mark.parametrize("seed", range(8))
def test_code_with_one_flipped_bit_is_never_run(kit, seed):
    run()
    rng = random.Random(seed)
    for file in sorted(kit.glob("__pycache__/*.nbc")):
        content = bytearray(file.read_bytes())
        content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        file.write_bytes(content)
    assert [run(), run()] == [(211, False), (211, True)]


def test_an_unwritable_installation_uses_the_cache_folder(kit, tmp_path, monkeypatch):
    (kit / "__pycache__").touch()
    monkeypatch.setenv("SPLASH_SIM_CACHE", str(tmp_path / "cache"))
    assert [run(), run()] == [(211, False), (211, True)]
    assert list(tmp_path.glob("cache/compiled/*/*.nbc"))
