import gzip
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ratecheck import io
from ratecheck.errors import InputError

pytestmark = pytest.mark.usefixtures("block_size")

PLAIN_CSV = "size,age,y\n1.5,30,a\n-2,40,b\n1250.25,50,a\n"
VALUES = [[1.5, 30], [-2, 40], [1250.25, 50]]


def read_contents(table):
    batches = list(table)
    X = np.vstack([batch.X for batch in batches]).tolist()
    return X, [label for batch in batches for label in batch.y]


@pytest.mark.parametrize("label", ["Y", -1])
@pytest.mark.parametrize(
    "content",
    [
        PLAIN_CSV,
        PLAIN_CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        PLAIN_CSV.replace(",", ";").replace(".", ",").encode("utf-8-sig"),
        PLAIN_CSV.replace(",", " , "),
        PLAIN_CSV.replace(",", "   "),
        PLAIN_CSV.replace("\n", ",,\n"),
        ("Größen,,\nMay 2024,,\n,,\n" + PLAIN_CSV.replace("b\n", "b\n,,\n\n")).encode("cp1252"),
        "# made by hand\n" + PLAIN_CSV + "# the end\n",
        "# " + PLAIN_CSV,
        '"size","age","y"\n"1.5","30","a"\n"−2","4e1","b"\n"1,250.25","+50","a"',
        'size,age,y\n"1,5",30,a\n-2,40,b\n"1250,25",50,a\n',
        ",size,age,y\n0,1.5,30,a\n1,-2,40,b\n2,1250.25,50,a\n",
        '"size" "age" "y"\n"1" 1.5 30 "a"\n"2" -2 40 "b"\n"3" 1250.25 50 "a"\n',
        "Patient ID,size,age,y\n7,1.5,30,a\n8,-2,40,b\n9,1250.25,50,a\n",
        gzip.compress(PLAIN_CSV.encode(), mtime=0),
    ],
)
def test_table_dialects_give_same_data(write_file, content, label):
    table = io.open_table(write_file(content), label=label)
    assert (table.features, read_contents(table)) == (("size", "age"), (VALUES, list("aba")))


def test_first_row_is_data_without_header(write_file):
    table = io.open_table(write_file(PLAIN_CSV.partition("\n")[2]), label=3)
    assert (table.features, read_contents(table)[0]) == (("column 1", "column 2"), VALUES)


@given(
    X=arrays(
        float,
        st.tuples(st.integers(2, 8), st.integers(1, 6)),
        elements=st.floats(allow_nan=False, allow_infinity=False),
    ),
    form=st.sampled_from([(",", "."), ("\t", "."), (";", ","), (";", "."), (" ", "."), None]),
    header=st.booleans(),
)
@settings(max_examples=60)
def test_floats_round_trip_exactly(write_file, X, form, header):
    labels = ["no", "yes"] * len(X)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=labels[: len(X)])
    path = write_file("")
    if form is None:
        frame.to_parquet(path)
    else:
        frame.to_csv(path, sep=form[0], decimal=form[1], header=header, index=False)
    assert read_contents(io.open_table(path, label=-1)) == (X.tolist(), list(frame.y))


@given(st.lists(st.sampled_from(["1,2,a", "3,4,b", "?,2,a", "1,,b", "1,2,", "1,2", "", ",,"])))
@settings(max_examples=60)
def test_each_row_is_read_or_counted_as_dropped(write_file, lines):
    lines = ["u,v,y", "1,2,a", *lines]
    batches = list(io.open_table(write_file("\n".join(lines)), label="y", drop_incomplete=True))
    complete = [number for number, line in enumerate(lines, 1) if line in ("1,2,a", "3,4,b")]
    assert [row for batch in batches for row in batch.rows] == complete
    filled = sum(bool(line.strip(",")) for line in lines[1:])
    assert sum(batch.dropped for batch in batches) == filled - len(complete)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,,a", r"column 2 \('age'\): the value is missing.*--drop-incomplete"),
        ("#N/A,2,a", "column 1.*missing"),
        ("1,2,", "column 3.*missing"),
        ("1,old,a", "column 2.*'old' is not a finite number.*--ignore 2"),
        ("inf,2,a", "column 1.*not a finite number"),
        ("1e999,2,a", "column 1.*not a finite number"),
        ("1_0,2,a", "column 1.*not a finite number"),
        ('"1,250",2,a', "column 1.*--decimal"),
        ("1,2", "column 3.*2 cells where the table has 3"),
        ("1,2,a,4", "column 3.*4 cells where the table has 3"),
        ("1,2,c", "column 3.*'c' is a third class"),
    ],
)
@pytest.mark.parametrize("good_rows", [0, 300])
def test_cell_error_reports_file_row_and_column(write_file, line, message, good_rows):
    path = write_file(PLAIN_CSV + "1.5,2,a\n" * good_rows + line + "\n1.5,2,b\n")
    with pytest.raises(InputError, match=f"file.txt, row {5 + good_rows}, {message}"):
        list(io.open_table(path, label="y"))


@pytest.mark.parametrize("header", ["", "x,y\n"])
def test_invalid_first_row_is_not_parsed_as_header(write_file, header):
    with pytest.raises(InputError, match="'oops' is not a finite number"):
        list(io.open_table(write_file(header + "oops,a\n1,b\n2,a\n3,b\n"), label=2))


def test_pandas_integer_column_names_are_header(write_file):
    frame = pd.DataFrame(VALUES).assign(**{"2": [0, 1, 0]})
    assert (
        read_contents(io.open_table(write_file(frame.to_csv(index=False)), label=-1))[0] == VALUES
    )


def test_numeric_column_name_takes_precedence_over_position(write_file):
    with pytest.raises(InputError, match="no column is named '1'"):
        io.open_table(write_file(PLAIN_CSV), features=["1", "2"])


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_free_text_is_excluded_and_categories_are_rejected(write_file, name):
    frame = pd.DataFrame({"who": list("abcdef"), "x": range(6), "y": [0, 1] * 3}, list("uvwxyz"))
    frame = frame.assign(remark="checked", blank=[None] * 5 + ["odd"])
    path, save = write_file("", name), getattr(pd.DataFrame, f"to_{name[2:]}")
    save(frame, path)
    table = io.open_table(path, label="y")
    assert table.features == ("x",)
    assert all(name in str(table.notes) for name in ("who", "remark", "blank"))
    for cells in ["red", "blue"] * 3, [f"${amount}" for amount in range(6)]:
        save(frame.assign(meant=cells), path)
        with pytest.raises(InputError, match="'meant'"):
            list(io.open_table(path, label="y"))


def test_numeric_class_names_are_normalized(write_file):
    table = io.open_table(write_file("x,y\n1,1\n2,1.0\n3,+1\n4,0\n"), label="y")
    assert read_contents(table)[1] == list("1110")


def test_boolean_class_names_are_normalized(write_file):
    table = io.open_table(write_file("x,y\n1,TRUE\n2,True\n3,false\n"), label="y")
    assert read_contents(table)[1] == ["True", "True", "False"]


def test_ids_are_aligned_with_rows(write_file):
    table = io.open_table(write_file("k,x\n007,1\n8,\n7,3\n"), id="k", drop_incomplete=True)
    assert [name for batch in table for name in batch.ids] == ["007", "7"]


def test_parquet_columns_are_converted_or_rejected(write_file):
    frame = pd.DataFrame({"a": [1, 2], "b": [True, False], "c": ["1.5", "2"], "y": ["u", "v"]})
    frame.astype({"y": "category"}).to_parquet(path := write_file("", "[1]*.parquet"))
    assert read_contents(io.open_table(path, label="y")) == ([[1, 1, 1.5], [2, 0, 2]], ["u", "v"])
    frame.assign(c=[1, None]).to_parquet(path)
    with pytest.raises(InputError, match=r"row 2, column 3.*missing"):
        list(io.open_table(path, label="y"))
    with pytest.raises(InputError, match="not a readable Parquet file"):
        io.open_table(write_file(path.read_bytes()[:-9]))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (PLAIN_CSV, {"label": "z"}, "no column is named 'z'; the columns are 'size', 'age', 'y'"),
        (PLAIN_CSV, {"label": 0}, "positions run from 1 to 3"),
        (PLAIN_CSV, {"label": "y", "features": ["y"]}, "given twice"),
        ("x,x,y\n1,2,a\n", {"label": "y"}, "columns 1 and 2 are both named 'x'"),
        ("1,2\n3,4\n", {"label": "y"}, "no header was found"),
        pytest.param("1," * 200_000, {}, "more columns than the limit", id="wide"),
    ],
)
def test_invalid_column_selection_is_rejected(write_file, content, options, message):
    with pytest.raises(InputError, match=message):
        io.open_table(write_file(content), **options)


def test_directory_tables_match_columns_by_name(tmp_path):
    (tmp_path / "later").mkdir()
    (tmp_path / "a.csv").write_text("size,age,y\n")
    (tmp_path / "b.csv").write_text(PLAIN_CSV)
    (tmp_path / "later" / "c.tsv").write_text("Y\textra\tAGE\tsize\nb\t0\t60\t7\n")
    (tmp_path / "README.md").write_text("About these files")
    (tmp_path / "_SUCCESS").touch()
    first, second = pickle.loads(pickle.dumps(io.open_tables(tmp_path, label="y")))
    assert (second.features, read_contents(second)) == (first.features, ([[7, 60]], ["b"]))
    readme, empty = first.notes
    assert "README.md, which is not named like a table" in readme
    assert "a.csv, which has no rows" in empty
    with pytest.raises(InputError, match="given twice"):
        io.open_tables([tmp_path, tmp_path / "later" / ".." / "b.csv"], label="y")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("values", "features"),
    [
        (range(6), ("x",)),
        ([0.25, 0.5, 0.75, 1.1, 1.2, 1.3], ("x", "pipe_id")),
        ([1, 1, 2, 2, 3, 3], ("x", "pipe_id")),
    ],
)
def test_id_column_is_excluded_at_any_index(tmp_path, suffix, values, features):
    frame = pd.DataFrame({"x": np.arange(6) / 4, "pipe_id": values, "y": list("aaabbb")})
    getattr(frame, f"to_{suffix}")(path := tmp_path / f"table.{suffix}", index=False)
    assert io.open_table(path, label="y").features == features


def test_extra_column_in_later_file_produces_note(tmp_path):
    (tmp_path / "a.csv").write_text(PLAIN_CSV)
    (tmp_path / "b.csv").write_text("AGE,debt,size,y\n30,1,2.5,a\n40,2,3.5,b\n")
    [note] = io.open_tables(tmp_path, label="y")[1].notes
    assert note == f"left out column 2 ('debt'), which {tmp_path / 'a.csv'} lacks"


def test_database_null_is_missing_value(write_file):
    table = io.open_table(
        write_file(PLAIN_CSV + "\\N,60,b\n7,70,\\N\n"), label="y", drop_incomplete=True
    )
    assert read_contents(table) == (VALUES, ["a", "b", "a"])
