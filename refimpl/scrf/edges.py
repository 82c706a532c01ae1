"""From splits to contours (eqs. 9 to 11)."""

import numpy as np

from refimpl.arrays import Bools, Floats, Ints


def node_edges(node: Bools, right: Bools) -> Bools:
    """Pixels with a four-neighbour that the node sends the other way [SCRF eq. 9].

        E_n(p) = 1 if p is in S_a and some q in N(p) is in S_n - S_a

    `node` and `right` are (..., H, W), and so is the result.

    >>> node_edges(np.array([[True, True, True, False]]), np.array([[False, True, True, False]]))
    array([[ True,  True, False, False]])
    """
    left, right = node & ~right, node & right
    return left & _beside(right) | right & _beside(left)


def level_edges(edges: Bools) -> Bools:
    """The edges of one depth, from those of its nodes, (..., nodes, H, W) [SCRF eq. 10].

    E_d(p) = max {E_n(p) : depth(n) = d}
    """
    return edges.max(axis=-3, initial=False)


def tree_edges(levels: Bools) -> Floats:
    """A tree's contour map from its levels 0 to D - 1, (..., D, H, W) [SCRF eq. 11].

        E(p) = Σ_d (D - d) / D · E_d(p)

    Level D has only leaves, and no weight.

    >>> tree_edges(np.array([[[True, False]], [[True, True]]]))
    array([[1.5, 0.5]])
    """
    D = levels.shape[-3]
    return np.einsum("d,...dhw->...hw", (D - np.arange(D)) / D, levels)


def forest_edges(paths: Ints) -> Floats:
    """The forest's contour map (H, W) in [0, 1].

    `paths` is (T, D + 1, H, W): the node that each pixel is in at each depth of each tree. A pixel
    stays in its leaf, and of two sibling nodes the right one has the higher number. The trees are
    averaged and divided by (D + 1) / 2, the most that eq. 11 can give.
    """
    D = paths.shape[1] - 1
    total = np.zeros(paths.shape[2:])
    for path in paths:
        total += tree_edges(np.array([_level(path[d], path[d + 1]) for d in range(D)]))
    return np.minimum(total / len(paths) / ((D + 1) / 2), 1)


def _level(parents: Ints, children: Ints) -> Bools:
    """Eq. 10 over the nodes, taken one at a time: a level may have thousands."""
    edges = np.zeros(parents.shape, bool)
    for parent in np.flatnonzero(np.bincount(parents.ravel())).tolist():
        node = parents == parent
        right = children == (children * node).max()  # the higher of the node's two children
        edges = level_edges(np.array([edges, node_edges(node, right)]))
    return edges


def _beside(member: Bools) -> Bools:
    """Whether any of a pixel's four neighbours is a member."""
    beside = np.zeros_like(member)
    beside[..., 1:, :] |= member[..., :-1, :]
    beside[..., :-1, :] |= member[..., 1:, :]
    beside[..., 1:] |= member[..., :-1]
    beside[..., :-1] |= member[..., 1:]
    return beside
