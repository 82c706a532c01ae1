import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.errors import InputError
from refimpl.metrics.labels import label_scores


@given(st.integers(0, 2**32))
def test_scores_equal_a_loop_over_classes(seed):
    rng = np.random.default_rng(seed)
    truths = [rng.choice([-1, 0, 7, 10**6], (n, 9)) for n in (4, 6)]
    predictions = [rng.choice([-1, 0, 3, 7], (n, 9)) for n in (4, 6)]
    scores = label_scores(iter(predictions), iter(truths))
    true, said = np.concatenate(truths), np.concatenate(predictions)
    true, said = true[true != -1], said[true != -1]
    recalls = [np.mean(said[true == c] == c) for c in np.unique(true)]
    jaccards = [np.mean((true == said)[(true == c) | (said == c)]) for c in np.unique(true)]
    assert scores.global_recall == pytest.approx(np.mean(true == said))
    assert scores.average_recall == pytest.approx(np.mean(recalls))
    assert scores.average_jaccard == pytest.approx(np.mean(jaccards))
    assert scores.per_class == {
        c: {"recall": r, "jaccard": j} for c, r, j in zip(np.unique(true), recalls, jaccards)
    }


def test_confusion_has_the_truth_in_rows():
    scores = label_scores([np.array([5, 5, 5])], [np.array([2, 2, 5])])
    assert scores.classes.tolist() == [2, 5]
    assert scores.confusion.tolist() == [[0, 2], [0, 1]]


@pytest.mark.parametrize(
    "predictions, truths, cause",
    [([[0]], [[-1]], "no labelled"), ([[0]], [[0, 1]], "shape"), ([[0], [0]], [[0]], "number")],
)
def test_bad_input_is_refused(predictions, truths, cause):
    with pytest.raises(InputError, match=cause):
        label_scores(predictions, truths)
