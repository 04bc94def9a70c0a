from pathlib import Path

import pytest

from ratecheck import io


def test_schema_1_model_file_is_read():
    """The file is never to be written again: it stands for those that users already hold."""
    model = io.read_model(Path(__file__).with_name("models") / "schema1.json")
    classes, probabilities = model.predict([[0, 5], [3, 0], [3.25, 1]])
    assert (model.features, model.threshold) == (("x", "y"), None)
    assert classes[[0, 2]].tolist() == ["a", "b"]
    # The rule is 4·x − 12 > 0, so these are 1/(1 + e^12), 1/2 and 1/(1 + 1/e).
    assert probabilities == pytest.approx([6.144174602e-6, 0.5, 0.7310585786])
