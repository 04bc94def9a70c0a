"""No command runs or overwrites a file that it was not given, or sends a terminal raw escapes."""

import os
import subprocess
import sys

import pytest
from numba.core import caching

import ratecheck
from ratecheck.runtime.jit import compile_kernel

CLAIM = """
from ratecheck import Result, Suite, Table
suite = Suite("mine", "\\x1b[2J")
@suite.claim("a", place="\\x9b2J")
def _():
    "\\x1b]0;title\\x07"
    return Result("supported", "\\x1b[2J", tables=[Table("t", ["\\x1b[2J"], [["\\r"]])])
"""


@pytest.fixture
def claims_directory(tmp_path):
    (tmp_path / "lemma.py").write_text(CLAIM)
    (tmp_path / "helper.py").write_text("value = 1")
    return tmp_path


@pytest.mark.parametrize("option", ["--out", "--html"])
@pytest.mark.parametrize("name", ["lemma.py", "helper.py"])
def test_verify_does_not_overwrite_source_in_its_directory(cli, claims_directory, option, name):
    source = (claims_directory / name).read_text()
    assert cli("verify", claims_directory, option, claims_directory / name).code == 2
    assert (claims_directory / name).read_text() == source


@pytest.mark.parametrize("subdirectory", [".hidden", "environment"])
def test_hidden_directories_and_environments_are_not_searched(claims_directory, subdirectory):
    (claims_directory / subdirectory).mkdir()
    (claims_directory / subdirectory / "other.py").write_text(CLAIM + "raise SystemExit")
    if subdirectory == "environment":
        (claims_directory / subdirectory / "pyvenv.cfg").touch()
    assert [claim.id for claim in ratecheck.claims.load(claims_directory)] == ["mine.a"]


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "run.log"])
def test_output_to_redirected_stream_appends(tmp_path, name):
    (log := tmp_path / "run.log").write_text("earlier\n")
    script = f"import ratecheck; print('first'); ratecheck.io.write_csv({name!r}, ['x'], [[1]])"
    with log.open("a") as stream:
        subprocess.run([sys.executable, "-c", script], stdout=stream, cwd=tmp_path, check=True)
    assert log.read_text() == "earlier\nfirst\nx\n1\n"


@pytest.mark.parametrize("command", [["verify"], ["list"], ["show", "a"], ["list", "\x1b[2J"]])
def test_control_characters_are_escaped(cli, claims_directory, command):
    done = cli(*command, claims_directory)
    output = done.out + done.err
    assert "\\x" in output
    assert output.replace("\n", "").isprintable()


def test_crash_prints_one_line_and_exits_with_code_2(cli, monkeypatch):
    monkeypatch.setattr(ratecheck, "check", lambda *_, **__: 1 / 0)
    done = cli("check", "1 > 0")
    assert (done.code, done.err.count("\n"), "ZeroDivisionError" in done.err) == (2, 1, True)


def test_kernel_runs_when_no_cache_directory_is_writable(monkeypatch):
    def raise_permission_error(self):
        raise PermissionError(os.strerror(30))

    def add_one(number):
        return number + 1

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", raise_permission_error)
    assert compile_kernel()(add_one)(1) == 2
