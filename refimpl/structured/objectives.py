"""What a split is judged by in each label space. Every node draws one of the spaces."""

from collections.abc import Sequence

import numpy as np

from refimpl.arrays import Floats, Ints
from refimpl.forest.classifier import Gain, class_gain
from refimpl.forest.grower import Nodes
from refimpl.forest.histograms import label_gain, one_hot, side_sums
from refimpl.structured.label_spaces import StructuredLabels
from refimpl.structured.patches import VOID

NO_GAIN = 1e-5  # a smaller gain is rounding, in float32
REGRESSION_SPACES = "hough", "global"  # those that eq. 5 judges


def class_variance(targets: Floats, member: Floats, right: Floats) -> Floats:
    """The scatter of regression targets that remains after each of C splits [Structured eq. 5].

        Σ_sides Σ_classes Σ_d ‖d - mean‖²,   the mean taken within side and class

    It is computed for all splits at once, as the scatter before the split less what that removes.
    `targets` is (..., S, D). `member` (..., K, S) is 1 where a sample has a class, and `right`
    (..., S, C) is 1 where a split sends it right; both are 0 elsewhere. The result is (..., C).

    >>> targets, one_class = np.array([[0.0], [2.0], [7.0]]), np.ones((1, 3))
    >>> class_variance(targets, one_class, np.array([[0.0, 0.0], [0.0, 0.0], [0.0, 1.0]]))
    array([26.,  2.])
    """
    left_size, right_size = (np.maximum(size, 1) for size in side_sums(member, right))
    mean = member @ targets / np.maximum(member.sum(axis=-1, keepdims=True), 1)
    centred = targets.swapaxes(-1, -2) - mean.swapaxes(-1, -2) @ member
    d = np.einsum("...ks,...ds->...kds", member, centred, order="C")
    # Within a class, d (..., K, D, S) now sums to 0, so the two sides have opposite sums. A side
    # of n samples with the sum s has ‖s‖² / n less scatter about its own mean than about 0.
    s = (d.reshape(*d.shape[:-3], -1, d.shape[-1]) @ right).reshape(*d.shape[:-1], -1)
    removed = np.einsum("...kdc,...kdc->...ck", s, s) * (1 / left_size + 1 / right_size)
    return np.einsum("...kds,...kds->...", d, d)[..., None] - removed.sum(axis=-1)


def label_space_gain(
    labels: StructuredLabels,
    spaces: Sequence[str],
    regression_odds: float,
    rng: np.random.Generator,
) -> Gain:
    """A gain that judges each node in one of the named spaces, drawn at random.

    A space of eq. 5 is drawn `regression_odds` times as often as one of classes.
    """
    local = class_gain(labels.local)

    def second_label(nodes: Nodes) -> Ints:
        position = rng.integers(labels.patches.shape[1], size=(len(nodes.samples), 1))
        return labels.patches[nodes.samples, position]

    def patch(nodes: Nodes, right: Floats) -> Floats:
        """The joint entropy of two places in the label patch, one of them the centre."""
        joint = labels.local[nodes.samples].astype(np.int32) * (VOID + 1) + second_label(nodes)
        return label_gain(joint, nodes.present, right)

    def binary_patch(nodes: Nodes, right: Floats) -> Floats:
        centre = labels.local[nodes.samples]
        return label_gain(2 * centre + (second_label(nodes) == centre), nodes.present, right)

    def scatter_removed(targets: Floats, nodes: Nodes, right: Floats) -> Floats:
        member = one_hot(labels.local[nodes.samples], nodes.present)
        no_split = np.zeros_like(right[..., :1])
        variance = class_variance(targets, member, np.concatenate([no_split, right], axis=-1))
        return variance[:, :1] - variance[:, 1:]

    def hough(nodes: Nodes, right: Floats) -> Floats:
        objects = Nodes(nodes.samples, nodes.present & labels.on_object[nodes.samples])
        return scatter_removed(labels.offsets[nodes.samples].astype(np.float32), objects, right)

    def histogram(nodes: Nodes, right: Floats) -> Floats:
        return scatter_removed(labels.histograms[labels.image[nodes.samples]], nodes, right)

    gains: dict[str, Gain] = {
        "local": local,
        "patch": patch,
        "binary patch": binary_patch,
        "hough": hough,
        "global": histogram,
    }
    odds = np.array([regression_odds if space in REGRESSION_SPACES else 1 for space in spaces])

    def drawn(nodes: Nodes, right: Floats) -> Floats:
        choice = rng.choice(len(spaces), len(right), p=odds / odds.sum())
        scores = np.zeros((len(right), right.shape[-1]))
        for index in np.unique(choice):
            these = choice == index
            scores[these] = gains[spaces[index]](nodes[these], right[these])
        # A node with no objects, or from one image, has nothing to gain in that space.
        idle = scores.max(axis=1) < NO_GAIN
        if idle.any():
            scores[idle] = local(nodes[idle], right[idle])
        return scores

    return drawn if len(spaces) > 1 else gains[spaces[0]]
