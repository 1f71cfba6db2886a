"""The manual's commands and snippets run, its links resolve, and it lists every column."""

import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from karyoseg.columns import Column

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(bash|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def tutorial_folder(tmp_path_factory, karyoseg_command):
    """What every page may assume: the example, and the tutorial's run of it."""
    folder = tmp_path_factory.mktemp("docs")
    karyoseg_command("simulate", "tumour", "-o", "example", cwd=folder)
    karyoseg_command("run", "example/probes.tsv", "--genome", "hg38", "-o", "results", cwd=folder)
    return folder


@each([page for page in PAGES if BLOCK.search(page.read_text("utf-8"))])
def test_examples_run(page, tutorial_folder, tmp_path):
    shutil.copytree(tutorial_folder, tmp_path, dirs_exist_ok=True)
    blocks = BLOCK.findall(page.read_text("utf-8"))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, interpreter in (("bash", ["bash", "-e"]), ("python", [sys.executable])):
        script = "\n".join(code for kind, code in blocks if kind == language)
        done = subprocess.run(
            [*interpreter, "-c", script],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr


@each(PAGES)
def test_links_resolve(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def declared_columns():
    for path in (ROOT / "src").rglob("*.py"):
        if "Column(" in path.read_text("utf-8"):
            module = import_module(".".join(path.relative_to(ROOT / "src").with_suffix("").parts))
            for value in vars(module).values():
                if isinstance(value, tuple):
                    yield from (item for item in value if isinstance(item, Column))


def test_every_declared_column_is_documented_as_declared():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    rows = {f"| `{column.name}` | {column.meaning} |" for column in declared_columns()}
    assert len(rows) > 50
    assert sorted(row for row in rows if row not in manual) == []
