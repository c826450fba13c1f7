"""Imports run one way between the packages, those inside functions and for type checking included."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent / "src"
BASE = "cores decisions errors keys journal locks model_names sources"
# What each package may import, beside `BASE`. A new entry here is a decision about the design.
MAY_IMPORT = {
    **dict.fromkeys(BASE.split(), ""),
    "arrays": "",
    "pandas_index": "arrays",
    "damage": "kernels",
    "corpus": "",
    "formats": "arrays pandas_index",
    "tokens": "damage",
    "kernels": "",
    "screen": "arrays damage kernels",
    "values": "damage screen",
    "web": "arrays corpus kernels",
    "filter": "arrays damage duplicates kernels screen web",
    "duplicates": "arrays corpus kernels",
    "site_evidence": "arrays corpus filter web",
    "run": "arrays corpus formats",
    "hub": "arrays formats run",
    "report": "damage formats tokens",
    "lint": "damage formats report",
    "mt": "arrays filter report",
    "integrations": "arrays damage filter mt screen",
    "jobs": "arrays corpus damage duplicates filter formats hub mt pandas_index report run screen "
    "site_evidence tokens web",
    "cli": "damage duplicates filter formats jobs lint mt report tokens",
    "__main__": "cli",
}
PACKAGES = {path.relative_to(SOURCE).parts[1].removesuffix(".py") for path in SOURCE.glob("ghirbal/**/*.py")}


def imports(path):
    """Each dotted name that a file imports, with its line."""
    package = ".".join(path.parent.relative_to(SOURCE).parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((f"{module}.{alias.name}", node.lineno) for alias in node.names)


def files_of(package):
    return [*SOURCE.glob(f"ghirbal/{package}.py"), *SOURCE.glob(f"ghirbal/{package}/**/*.py")]


def test_the_table_names_every_package_and_has_no_cycle():
    order = TopologicalSorter({package: allowed.split() for package, allowed in MAY_IMPORT.items()})
    assert set(order.static_order()) == PACKAGES - {"__init__"}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_a_package_imports_only_what_lies_below_it(package):
    # The front door stands above everything, so nothing inside takes more from it than the version.
    allowed = {package, "__version__", *MAY_IMPORT[package].split()}
    allowed |= {"errors"} if package in BASE.split() else set(BASE.split())
    upward = [
        f"{path.relative_to(SOURCE)}:{line} imports {name}"
        for path in files_of(package)
        for name, line in imports(path)
        if name.startswith("ghirbal.") and name.split(".")[1] not in allowed
    ]
    assert upward == []


@pytest.mark.parametrize("package", ["damage", "lint", "tokens"])
def test_what_works_on_strings_knows_nothing_of_arrow(package):
    # The scripts that rebuild the tables read a corpus, and are not part of any run.
    paths = [path for path in files_of(package) if not path.name.startswith("build")]
    assert not {name.split(".")[0] for path in paths for name, _ in imports(path)} & {"pyarrow", "numba"}


def test_only_the_kernels_package_touches_the_compiler():
    paths = [path for package in MAY_IMPORT.keys() - {"kernels"} for path in files_of(package)]
    assert not {name.split(".")[0] for path in paths for name, _ in imports(path)} & {"llvmlite", "numba"}
