import pytest

from ratecheck import InputError, io

MATRIX = ",Ann,Bo,Cy,Di\nAnn,,1,,\nBo,1,,2,\nCy,,2,,\nDi,,,,\n"


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_empty_matrix_cell_is_read_as_zero(tmp_path, delimiter):
    (tmp_path / "m.csv").write_text(MATRIX.replace(",", delimiter))
    graph = io.read_graph(tmp_path / "m.csv")
    assert graph.nodes == ["Ann", "Bo", "Cy", "Di"]
    assert graph.adjacency.toarray().tolist() == [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 0], [0] * 4]


def test_non_numeric_matrix_cell_is_reported(tmp_path):
    (tmp_path / "m.csv").write_text(MATRIX.replace("Cy,,2", "Cy,,x"))
    with pytest.raises(InputError, match="line 4, column 3"):
        io.read_graph(tmp_path / "m.csv")
