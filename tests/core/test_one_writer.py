"""No source file writes a file except through core/writing.py."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WRITER = "splash_sim/core/writing.py"
SCRATCH = {"coacd_job.py", "pybullet.py"}  # they write temporary files, for libraries that need a path

ALWAYS = re.compile(r".*\.(write_text|write_bytes)|shutil\.(copy(|2|file|tree)|move)|os\.(open|write)")
TO_FIRST_ARGUMENT = re.compile(
    r".*\.(savefig|tofile|to_(csv|parquet|json|excel|pickle|feather|html)|ParquetWriter|CSVWriter|OSFile)"
    r"|np\.save\w*"
)
TO_SECOND_ARGUMENT = re.compile(r".*\.(write_table|write_csv|write_feather|write_to_dataset)")
DESTINATIONS = {"path", "path_or_buf", "fname", "file", "file_obj", "fp", "where", "output_file"}
STREAM = re.compile(r"new_file|BytesIO|StringIO|BufferOutputStream|BinaryIO")


def direct_writes(source):
    """The lines of calls that write to anything but a buffer or a `new_file`."""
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
        ("with new_file(path) as file: np.savez(file)", False),
    ],
)
def test_the_search_knows_a_direct_write(source, found):
    assert bool(direct_writes(source)) == found


def test_every_file_is_written_by_the_one_writer():
    found = {}
    for path in (path for package in ("splash_sim", "lighthouse") for path in (ROOT / package).rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        if not (path.name in SCRATCH and "tempfile" in source) and (lines := direct_writes(source)):
            found[path.relative_to(ROOT).as_posix()] = lines
    assert found.pop(WRITER)
    assert not found, str(found)
