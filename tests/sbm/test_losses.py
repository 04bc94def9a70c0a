import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score

from ratecheck import InputError, sbm

LABEL = st.integers(-1, 2)
PAIRS = st.lists(st.tuples(LABEL, LABEL), min_size=1).map(np.transpose)


def test_only_clustering_loss_permutes_background_label():
    assert sbm.extraction_loss([0, 0, -1, -1], [-1, -1, 0, 0]) == 1
    assert sbm.clustering_loss([0, 0, -1, -1], [-1, -1, 0, 0]) == 0


def test_extraction_loss_ignores_community_labels():
    assert sbm.extraction_loss([0, 1, 1, -1], [1, 1, -1, -1]) == 0.25


@given(PAIRS)
def test_clustering_loss_is_minimum_over_permutations(pair):
    truth, labels = pair
    renamings = map(np.array, itertools.permutations([-1, 0, 1, 2]))
    least = min(np.mean(names[labels] != truth) for names in renamings)
    assert sbm.clustering_loss(truth, labels) == pytest.approx(least)


@given(PAIRS)
def test_nmi_matches_scikit_learn(pair):
    assert sbm.nmi(*pair) == pytest.approx(normalized_mutual_info_score(*pair), abs=1e-12)


def test_nmi_skips_shared_background():
    truth, labels = [0, 0, 1, 1, -1, -1], [0, 1, 0, 1, -1, -1]
    assert sbm.nmi(truth, labels) > 0.5
    assert sbm.nmi(truth, labels, skip_shared_background=True) == pytest.approx(0)
    assert sbm.nmi([-1, -1], [-1, -1], skip_shared_background=True) == 1


@pytest.mark.parametrize("score", [sbm.extraction_loss, sbm.clustering_loss, sbm.nmi])
@pytest.mark.parametrize("labels", [[0], [0, 0.5], [0, np.nan], [0, -2], ["a", "b"], [[0], [0, 1]]])
def test_invalid_labels_raise_input_error(score, labels):
    with pytest.raises(InputError, match=r"^labels must"):
        score([0, -1], labels)
