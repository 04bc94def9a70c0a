"""How far one labelling is from another."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ratecheck.errors import InputError
from ratecheck.sbm._blocks import BACKGROUND, Labels, validate_labels

MAX_MATCHED_GROUPS = 5000


def extraction_loss(truth: ArrayLike, labels: ArrayLike) -> float:
    """The fraction of nodes put on the wrong side of the line between communities and background.

    For one community this is the paper's loss ℓ, which allows no relabelling. For several it is ℓ
    of the background's indicator, as in Section S4.
    """
    first, second = _validate_labels(truth, labels)
    return int(np.count_nonzero((first == BACKGROUND) != (second == BACKGROUND))) / len(first)


def clustering_loss(truth: ArrayLike, labels: ArrayLike) -> float:
    """The fraction of nodes mislabelled under the best permutation of groups: the paper's ℓ̃.

    The background is renamed like any other group. The limit is 5,000 groups.
    """
    from scipy.optimize import linear_sum_assignment  # Slow to import, and needed only here.

    rows, columns = map(_encode_labels, _validate_labels(truth, labels))
    size = max(rows.max(), columns.max()) + 1
    if size > MAX_MATCHED_GROUPS:
        raise InputError(
            f"clustering_loss matches at most {MAX_MATCHED_GROUPS:,} groups, got {size}"
        )
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(table, (rows, columns), 1)
    agreeing = table[linear_sum_assignment(table, maximize=True)].sum()
    return float((table.sum() - agreeing) / table.sum())


def nmi(truth: ArrayLike, labels: ArrayLike, *, skip_shared_background: bool = False) -> float:
    """Normalised mutual information, 2 I(X; Y) / (H(X) + H(Y)), of one node's two labels.

    It is 1 when neither labelling splits the nodes. Section S4 scores only the nodes that at least
    one labelling puts in a community, which is `skip_shared_background=True`.
    """
    first, second = _validate_labels(truth, labels)
    if skip_shared_background:
        scored = (first != BACKGROUND) | (second != BACKGROUND)
        first, second = first[scored], second[scored]
    rows, columns = _encode_labels(first), _encode_labels(second)
    marginal = _compute_entropy(np.bincount(rows)) + _compute_entropy(np.bincount(columns))
    if marginal == 0:
        return 1.0
    mutual = marginal - _compute_entropy(np.bincount(_encode_labels(rows * len(rows) + columns)))
    return min(1.0, max(0.0, 2 * mutual / marginal))


def _validate_labels(truth: ArrayLike, labels: ArrayLike) -> tuple[Labels, Labels]:
    first = validate_labels("truth", truth)
    return first, validate_labels("labels", labels, len(first))


def _encode_labels(labels: Labels) -> Labels:
    """Each label's rank among the distinct labels."""
    return np.unique(labels).searchsorted(labels)


def _compute_entropy(counts: NDArray[np.number]) -> float:
    fractions = counts / counts.sum()
    return float(-fractions @ np.log(fractions))
