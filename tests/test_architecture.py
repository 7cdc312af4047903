import ast

import pytest

from tests.support import ROOT

PIPELINE = [
    "config",
    "capture",
    "recognition",
    "voting",
    "hotlist",
    "store",
    "outputs",
    "console",
    "training",
    "service",
    "cli",
]


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("package", PIPELINE[:-1])
def test_a_package_imports_only_from_those_before_it(package):
    later = tuple(f"lprd.{name}." for name in PIPELINE[PIPELINE.index(package) + 1 :])
    modules = sorted((ROOT / "lprd" / package).rglob("*.py"))
    assert modules
    assert [(path.name, name) for path in modules for name in imported_packages(path) if name.startswith(later)] == []
