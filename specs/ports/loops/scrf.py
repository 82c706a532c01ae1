"""SCRF, eqs. 5 to 12. `node` marks the pixels S_n of a node, and `right` those that go right."""

import math

import numpy as np

from .forest import descend, sends_right


def covariance(values):
    """Λ(S), the mean of (x - μ)(x - μ)ᵀ over some values x with m channels each."""
    m = len(values[0])
    mean = [sum(x[a] for x in values) / len(values) for a in range(m)]
    spread = np.zeros((m, m))
    for a in range(m):
        for b in range(m):
            spread[a, b] = sum((x[a] - mean[a]) * (x[b] - mean[b]) for x in values) / len(values)
    return spread


def log_det(matrix):
    """log |Λ| of a positive definite matrix: eliminate downwards, and multiply the diagonal."""
    rows = [list(row) for row in matrix]
    for i, pivot in enumerate(rows):
        for row in rows[i + 1 :]:
            factor = row[i] / pivot[i]
            for j in range(len(row)):
                row[j] -= factor * pivot[j]
    return sum(math.log(row[i]) for i, row in enumerate(rows))


def gaussian_entropy(covariance):
    """Eq. 5: H(S) = ½ log((2πe)^m |Λ(S)|)."""
    m = len(covariance)
    return (m * math.log(2 * math.pi * math.e) + log_det(covariance)) / 2


def log_det_gain(values, right, ridge):
    """Eq. 6, with a ridge on every diagonal, without which a flat side would gain infinitely."""
    on_diagonal = ridge * np.eye(len(values[0]))
    gain = log_det(covariance(values) + on_diagonal)
    for a in (False, True):
        side = [x for x, goes in zip(values, right) if goes == a]
        if side:
            gain -= len(side) / len(values) * log_det(covariance(side) + on_diagonal)
    return gain


def window_around(p, side, shape):
    """The pixels of an image of `shape` that lie in the side × side square around p."""
    for row in range(p[0] - side // 2, p[0] + side // 2 + 1):
        for column in range(p[1] - side // 2, p[1] + side // 2 + 1):
            if 0 <= row < shape[0] and 0 <= column < shape[1]:
                yield row, column


def coherency(node, right, window):
    """Eq. 7: the share of the r × r window around p that goes to the same child as p."""
    C = np.zeros(node.shape)
    for p in np.ndindex(node.shape):
        for q in window_around(p, window, node.shape):
            if node[p] and node[q] and right[q] == right[p]:
                C[p] += 1
    return C / window**2


def split_score(gain, coherencies, weight):
    """Eq. 8, with the mean over the node's pixels where the paper prints their sum."""
    mean = sum(coherencies) / len(coherencies)
    return mean if weight == math.inf else gain + weight * mean


def score(layer, node, right, window, weight, ridge):
    """Eqs. 6 to 8 for one split of a node, with the gain on one layer of the image."""
    pixels = [p for p in np.ndindex(node.shape) if node[p]]
    gain = log_det_gain([[layer[p]] for p in pixels], [right[p] for p in pixels], ridge)
    C = coherency(node, right, window)
    return split_score(gain, [C[p] for p in pixels], weight)


def best_split(layer, node, rights, window, weight, ridge):
    scores = [score(layer, node, right, window, weight, ridge) for right in rights]
    return scores.index(max(scores))


def candidate_scores(image, node, window, weight, ridge, *tests):
    """The score of each test, on the layer that it probes."""
    scores = []
    for kind, first, second, bias, threshold in zip(*tests):
        right = np.zeros(node.shape, bool)
        for p in np.ndindex(node.shape):
            right[p] = sends_right(image, p, kind, first, second, bias, threshold)
        scores.append(score(image[:, :, first[2]], node, right, window, weight, ridge))
    return scores


def node_edges(node, right):
    """Eq. 9: p is an edge if one of its four neighbours reached the node and went the other way."""
    E = np.zeros(node.shape, bool)
    for p in np.ndindex(node.shape):
        for q in window_around(p, 3, node.shape):
            if math.dist(p, q) == 1 and node[p] and node[q] and right[q] != right[p]:
                E[p] = True
    return E


def level_edges(edges):
    """Eq. 10: E_d(p) = max E_n(p), over the nodes n of one depth."""
    E = np.zeros(edges.shape[1:], bool)
    for p in np.ndindex(E.shape):
        E[p] = any(E_n[p] for E_n in edges)
    return E


def tree_edges(levels):
    """Eq. 11: E(p) = Σ_d (D - d) / D · E_d(p)."""
    D = len(levels)
    E = np.zeros(levels[0].shape)
    for p in np.ndindex(E.shape):
        E[p] = sum((D - d) / D * levels[d][p] for d in range(D))
    return E


def contour_map(image, depth, *forest):
    """Eqs. 9 to 11 for each tree. Their mean is divided by the most that eq. 11 can give."""
    shape, maps = image.shape[:2], []
    for children, *tests in zip(*forest):
        paths = {p: descend(image, p, children, *tests) for p in np.ndindex(shape)}
        edges = np.zeros((depth, len(children), *shape), bool)  # E_n, by depth and node
        for d, n in {(d, n) for path in paths.values() for d, n in enumerate(path[:-1])}:
            node, right = np.zeros(shape, bool), np.zeros(shape, bool)
            for p, path in paths.items():
                node[p], right[p] = n in path, children[n][1] in path
            edges[d, n] = node_edges(node, right)
        maps.append(tree_edges([level_edges(level) for level in edges]))
    return sum(maps) / len(maps) / ((depth + 1) / 2)


def affinity(first, second):
    """Eq. 12 for each pair of pixels, from their paths in T trees."""
    A = []
    for paths_1, paths_2 in zip(first, second):
        total = 0
        for path_1, path_2 in zip(paths_1, paths_2):
            depth = len(set(path_1) & set(path_2)) - 1  # of the last common ancestor
            total += 1 - 2**-depth
        A.append(total / len(paths_1))
    return A
