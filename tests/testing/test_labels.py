import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ratecheck.testing._labels import match_labels


@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 1)), max_size=30))
def test_matching_error_count_equals_exhaustive_search(pairs):
    labels, truth = np.array([(0, 0), (1, 1), *pairs]).T
    expected = min(
        np.sum(np.select([labels == first, labels == second], [0, 1], -1) != truth)
        for first, second in itertools.permutations(set(labels) - {-1}, 2)
    )
    assert np.sum(match_labels(labels, truth) != truth) == expected
