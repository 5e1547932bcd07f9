"""No source file writes a file except through core/writing.py, and few pass by its guard."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WRITER = "splash_sim/core/writing.py"
SCRATCH = ("coacd_job.py", "pybullet/engine.py")  # they write temporary files for libraries that need a path
# Each replaces files unasked, but only in a folder that holds nothing of a user's.
OWN_FOLDERS = {
    "splash_sim/core/cache_files.py": "a cache",
    "splash_sim/pieces/io/step.py": "a temporary folder",
    "splash_sim/workbench/state/transfers.py": "a temporary folder",
    "splash_sim/study/run/folder.py": "claimed by check_folder",
    "splash_sim/study/store/chunks.py": "claimed by check_folder",
    "splash_sim/study/store/games_csv.py": "claimed by check_folder",
    "splash_sim/study/store/manifest.py": "claimed by check_folder",
    "splash_sim/analysis/tuning/journal.py": "claimed by Journal",
    "splash_sim/analysis/tuning/search.py": "claimed by Journal",
    "splash_sim/analysis/review/work.py": "claimed by check_work",
}

ALWAYS = re.compile(r".*\.(write_text|write_bytes)|shutil\.(copy(|2|file|tree)|move)|os\.(open|write)")
TO_FIRST_ARGUMENT = re.compile(
    r".*\.(savefig|tofile|to_(csv|parquet|json|excel|pickle|feather|html)|ParquetWriter|CSVWriter|OSFile)"
    r"|np\.save\w*"
)
TO_SECOND_ARGUMENT = re.compile(r".*\.(write_table|write_csv|write_feather|write_to_dataset)")
DESTINATIONS = {"path", "path_or_buf", "fname", "file", "file_obj", "fp", "where", "output_file"}
STREAM = re.compile(r"own_file|BytesIO|StringIO|BufferOutputStream|BinaryIO")


def direct_writes(source):
    """The lines of calls that write to anything but a buffer or a `own_file`."""
    nodes, streams = list(ast.walk(ast.parse(source))), set()
    for node in nodes:
        match node:
            case (
                ast.withitem(context_expr=made, optional_vars=ast.Name(name))
                | ast.Assign(value=made, targets=[ast.Name(name)])
                | ast.NamedExpr(value=made, target=ast.Name(name))
                | ast.arg(annotation=ast.expr() as made, arg=name)
            ) if STREAM.search(ast.unparse(made)):
                streams.add(name)
            case ast.Assign(value=ast.Tuple(values), targets=[ast.Tuple(names)]):
                pairs = zip(map(ast.unparse, names), map(ast.unparse, values), strict=False)
                streams.update(name for name, made in pairs if STREAM.search(made))
    return [node.lineno for node in nodes if isinstance(node, ast.Call) and writes(node, streams)]


def writes(call, streams):
    name = ast.unparse(call.func)
    given = [ast.unparse(one) for one in (*call.args, *(keyword.value for keyword in call.keywords))]
    targets = [keyword.value for keyword in call.keywords if keyword.arg in DESTINATIONS]
    if ALWAYS.fullmatch(name):
        return True
    if re.fullmatch(r"(.*\.)?(open|ZipFile)", name):
        to_stream = bool(given) and given[0] in streams
        return not to_stream and any(re.fullmatch(r"'[rbt]*[wax+][bt+]*'", one) for one in given)
    image = name.endswith(".save") and any(re.fullmatch(r"'[A-Z]{3,4}'", one) for one in given)
    if image or TO_FIRST_ARGUMENT.fullmatch(name):
        targets += call.args[:1]
    elif TO_SECOND_ARGUMENT.fullmatch(name):
        targets += call.args[1:2]
    else:
        return False
    return any(
        ast.unparse(target) not in streams and not STREAM.search(ast.unparse(target)) for target in targets
    )


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("path.write_text('a')", True),
        ("path.open('wb')", True),
        ("open(name, mode='a')", True),
        ("shutil.copyfile(a, b)", True),
        ("figure.savefig(path)", True),
        ("image.save(path, 'GIF')", True),
        ("frame.to_csv(path_or_buf=path)", True),
        ("pq.write_table(table, path)", True),
        ("path.open('rb')", False),
        ("frame.to_csv(index=False)", False),
        ("with own_file(path) as file: np.savez(file)", False),
    ],
)
def test_the_search_knows_a_direct_write(source, found):
    assert bool(direct_writes(source)) == found


def sources():
    paths = (path for package in ("splash_sim", "lighthouse") for path in (ROOT / package).rglob("*.py"))
    return {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def test_every_file_is_written_by_the_one_writer():
    found = {}
    for name, source in sources().items():
        if not (Path(name).as_posix().endswith(SCRATCH) and "tempfile" in source) and (
            lines := direct_writes(source)
        ):
            found[name] = lines
    assert found.pop(WRITER)
    assert not found, str(found)


def passes_the_guard(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.alias("own_file" | "write_own_file") | ast.Attribute(attr="own_file" | "write_own_file"):
                return True
            case ast.keyword("overwrite", ast.Constant(True)):
                return True
    return False


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("from splash_sim.core.writing import write_own_file as put", True),
        ("writing.own_file(path)", True),
        ("save_hand(hand, path, overwrite=True)", True),
        ("write_file(path, content, overwrite=overwrite)", False),
    ],
)
def test_the_search_knows_an_unguarded_write(source, found):
    assert passes_the_guard(source) == found


def test_files_are_replaced_unasked_only_in_the_products_own_folders():
    assert {name for name, source in sources().items() if passes_the_guard(source)} == set(OWN_FOLDERS)
