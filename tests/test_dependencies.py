import ast
import re
import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
FOR_USERS = [
    *PROJECT["project"]["dependencies"],
    *(n for e in PROJECT["project"]["optional-dependencies"].values() for n in e),
]
NEVER_INSTALLED = {"job", "tests", "compression", "scrapy"}  # Ours, Python 3.14's, and the benchmarks' rival.


def name_of(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def imported_in(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


@pytest.mark.parametrize(("folder", "more"), [("job", []), ("tests", PROJECT["dependency-groups"]["test"])])
def test_every_imported_package_is_declared(folder, more):
    declared = set(map(name_of, FOR_USERS + more))
    files = (file for package in distributions() if name_of(package.name) in declared for file in package.files)
    provided = {file.parts[0].removesuffix(".py") for file in files}
    if sys.version_info >= (3, 14):
        provided.add("backports")
    assert set(imported_in(folder)) - sys.stdlib_module_names - NEVER_INSTALLED - provided == set()
