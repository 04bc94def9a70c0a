import csv
import os

import pytest

from ratecheck import io
from ratecheck.errors import InputError


def test_failed_write_preserves_file_and_removes_temporaries(tmp_path):
    def generate_rows():
        yield [1]
        raise KeyboardInterrupt

    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        io.write_csv(target, ["x"], generate_rows())
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_output_that_aliases_input_is_rejected(tmp_path, link):
    source, alias = tmp_path / "edges.txt", tmp_path / "alias.csv"
    source.write_text("1 2")
    link(source, alias)
    for output, name in [(source, source), (alias, source), (source, alias)]:
        with pytest.raises(InputError, match="also an input"):
            io.write_csv(output, ["x"], [], inputs=[name])
    assert source.read_text() == "1 2"


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "is a directory"), ("no/out.csv", "no directory")]
)
def test_check_output_rejects_unwritable_path(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        io.check_output(tmp_path / name)


def test_replacing_file_keeps_its_permissions_and_links(tmp_path):
    target, link = tmp_path / "out.txt", tmp_path / "link.txt"
    target.touch(mode=0o600)
    link.symlink_to(target)
    with io.write_atomically(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_write_csv_escapes_formulas_but_not_numbers(tmp_path):
    formulas = ["=1+1", "+A1", "-1+2", "@SUM(A1)", "\t=1", " =1"]
    harmless = [-1, -2.5e-7, "-1", "+1.50", "a=b", "007", 'a,"b"\rc']
    io.write_csv(tmp_path / "out.csv", ["=x"], [[cell] for cell in formulas + harmless])
    with (tmp_path / "out.csv").open(newline="") as file:
        written = [cell for (cell,) in csv.reader(file)]
    assert written == ["'=x", *(f"'{cell}" for cell in formulas), *map(str, harmless)]
