"""Every example of the manual runs, and its generated pages and links are current."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import ratecheck
from docs import generate

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
WITH_EXAMPLES = [page for page in PAGES if re.search("```(python|pycon|console)", page.read_text())]


def run_commands(session, cli):
    """Check each exit code, and any output that is shown. In that, "..." matches any text."""
    for entry in re.split(r"^\$ ", session.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        line, _, shown = entry.partition("\n")
        expected = int(code[1]) if (code := re.search(r"# exit (\d+)", line)) else 0
        program, *arguments = shlex.split(line, comments=True)
        if program == "ratecheck":
            done = cli(*arguments)
            code, outputs = done.code, [done.out, done.err]
        else:
            command = [Path(sys.executable).with_name(program), *arguments]
            done = subprocess.run(command, capture_output=True, text=True)
            code, outputs = done.returncode, [done.stdout, done.stderr]
        report = "\n".join([line, *outputs])
        assert code == expected, report
        matches = (
            doctest.OutputChecker().check_output(shown, text, FLAGS)
            for text in [*outputs, "".join(outputs), "".join(outputs[::-1])]
        )
        assert not shown or any(matches), report


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "manual"}
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text)
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "pycon":
            examples = doctest.DocTestParser().get_doctest(text, names, page.name, page.name, 0)
            runner = doctest.DocTestRunner(optionflags=FLAGS)
            assert not runner.run(examples, clear_globs=False).failed
            names |= examples.globs
        elif language == "console":
            run_commands(text, cli)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text()))
    targets = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_readme_lists_every_page():
    assert [p.name for p in PAGES[1:] if f"(docs/{p.name})" not in PAGES[0].read_text()] == []


def test_generated_pages_are_current():
    """`make docs` writes them."""
    assert (ROOT / "docs/api.md").read_text() == generate.format_api()
    assert (ROOT / "docs/coverage.md").read_text() == generate.format_coverage()
    entry = r"^(?:### |- \*\*The same correction covers .*?\*\* \()`(.+?)`"
    listed = re.findall(entry, (ROOT / "docs/false-statements.md").read_text(), re.M)
    refuted = [claim.id for claim in ratecheck.claims.load() if claim.expected == "refuted"]
    assert sorted(listed) == sorted(refuted)
