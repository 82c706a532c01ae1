"""An example port of every operation: float32, and other algorithms than the reference's.

Check it with `refimpl check --module specs/ports/float32_port.py`.
"""

import random
from itertools import combinations

import numpy as np
from scipy import ndimage, signal, special
from scipy.sparse.csgraph import connected_components

f32 = np.float32


def normalised(weights):
    weights = np.where(weights.any(-1, keepdims=True), f32(weights), f32(1))
    return weights / weights.sum(-1, keepdims=True)


# Splits


def split_response(kind, first, second, bias):
    a, b = f32(first), f32(second)
    return np.choose(kind, [a, a + b, a - b, abs(a - b), abs(a - f32(bias))])


def goes_right(response, threshold):
    return ~(f32(response) < f32(threshold))


def information_gain(left, right):
    """The mutual information of side and class."""
    joint = f32([left, right]) / f32(max(left.sum() + right.sum(), 1))
    return special.rel_entr(joint, np.outer(joint.sum(1), joint.sum(0))).sum()


def log_det(matrix):
    return 2 * np.log(np.linalg.cholesky(f32(matrix)).diagonal()).sum()


def gaussian_entropy(covariance):
    return f32(0.5 * (log_det(covariance) + len(covariance) * np.log(f32(2 * np.pi * np.e))))


def log_det_gain(values, right, ridge):
    def term(x):
        d = x - x.mean(0)
        covariance = d.T @ d / len(x)
        return f32(len(x) / len(values)) * log_det(covariance + ridge * np.eye(x.shape[1]))

    x = f32(values)
    return f32(term(x) - sum(term(side) for side in (x[~right], x[right]) if len(side)))


# Contours


def box_sums(image, window):
    table = np.pad(image, (window // 2 + 1, window // 2)).cumsum(0, f32).cumsum(1, f32)
    rows = table[window:] - table[:-window]
    return rows[:, window:] - rows[:, :-window]


def coherency(node, right, window):
    same = sum(side * box_sums(side, window) for side in (node & right, node & ~right))
    return same / f32(window * window)


def split_score(gain, coherencies, weight):
    coherent = f32(coherencies).mean()
    return coherent if weight == np.inf else f32(gain) + f32(weight) * coherent


def node_edges(node, right):
    cross = ndimage.generate_binary_structure(2, 1)
    near = [ndimage.binary_dilation(side, cross) for side in (node & right, node & ~right)]
    return node & near[0] & near[1]


def level_edges(edges):
    return edges.sum(0) > 0


def tree_edges(levels):
    return levels.cumsum(0, f32).mean(0)


def affinity(first, second):
    def depth(a, b):
        return len(set(a) & set(b)) - 1

    depths = f32([list(map(depth, a, b)) for a, b in zip(first, second)])
    return (1 - np.exp2(-depths)).mean(1)


# Trees


def walk(image, children, kind, first, second, bias, threshold):
    """The node of every pixel at each depth of one tree."""
    rows, columns = np.indices(image.shape[:2])

    def read(probe):
        row = (rows + probe[..., 0]).clip(0, image.shape[0] - 1)
        column = (columns + probe[..., 1]).clip(0, image.shape[1] - 1)
        return image[row, column, probe[..., 2]]

    path = [np.zeros_like(rows)]
    while (children[at := path[-1], 0] != at).any():
        response = split_response(kind[at], read(first[at]), read(second[at]), bias[at])
        path.append(children[at, 1 * goes_right(response, threshold[at])])
    return path


def route(image, *forest):
    return np.array([walk(image, *tree)[-1] for tree in zip(*forest)])


def forest_average(tables, leaves):
    return np.take_along_axis(f32(tables), leaves[..., None], 1).mean(0)


def contour_map(image, depth, *forest):
    total = np.zeros(image.shape[:2], f32)
    for tree in zip(*forest):
        path = walk(image, *tree)
        for d, (parent, child) in enumerate(zip(path, path[1:])):
            edges = [node_edges(parent == n, child == tree[0][n, 1]) for n in np.unique(parent)]
            total += f32(depth - d) * np.any(edges, 0)
    return total / f32(len(forest[0]) * depth * (depth + 1) / 2)


def best_split(layer, node, rights, window, weight, ridge):
    def score(index):
        gain = log_det_gain(layer[node, None], rights[index][node], ridge)
        return split_score(gain, coherency(node, rights[index], window)[node], weight)

    return max(reversed(range(len(rights))), key=score)  # the last of equals


def grow_tree(features, labels, depth, min_leaf):
    """Depth first, sweeping the sorted columns."""
    paths, classes = np.zeros((len(labels), depth + 1), int), np.eye(labels.max() + 1, dtype=int)

    def split(rows, node, level):
        paths[rows, level:] = node
        best_gain, sides = 0, None
        for column in features.T if level < depth else []:
            order = rows[column[rows].argsort()]
            below = classes[labels[order]].cumsum(0)
            for cut in range(min_leaf, len(rows) - min_leaf + 1):
                if column[order[cut - 1]] < column[order[cut]]:
                    gain = information_gain(below[cut - 1], below[-1] - below[cut - 1])
                    if gain > best_gain:
                        best_gain, sides = gain, (order[:cut], order[cut:])
        for child, side in enumerate(sides or [], start=2 * node + 1):
            split(side, child, level + 1)

    split(np.arange(len(labels)), 0, 0)
    return paths


# The structured forest


def class_variance(targets, labels, right):
    """Scatter about a mean is the sum of the squared distances of all pairs, over the size."""
    group = 2 * labels + right
    together = group[:, None] == group
    distances = np.square(f32(targets)[:, None] - f32(targets)).sum(-1)
    return ((distances * together).sum(1) / together.sum(1, f32)).sum() / f32(2)


def simple_fusion(patches, classes):
    height, width, area = patches.shape
    side = round(area**0.5)
    row, column, i, j = np.indices((height, width, side, side)).reshape(4, -1)
    votes = np.zeros((height + side, width + side, 256), f32)
    np.add.at(votes, (row + i, column + j, patches.ravel()), 1)
    return normalised(votes[side // 2 :, side // 2 :][:height, :width, :classes])


def global_prior(histograms):
    return normalised(f32(histograms).sum(0))


def consensus(likelihood, window):
    box = np.ones((window or 2 * max(likelihood.shape) + 1,) * 2, f32)
    sums = [signal.convolve2d(plane, box, "same") for plane in f32(likelihood).transpose(2, 0, 1)]
    return normalised(np.dstack(sums))


def posterior(factors):
    return normalised(f32(factors).prod(0))


def hough_space(likelihood, votes):
    return (f32(votes)[:, :, None] * f32(likelihood)[:, None]).sum(0)


def hull_prior(voters, likelihood, height, width):
    """A pixel is outside if some line through two voters, or along an axis, parts it from all."""
    pixels = np.indices((height, width)).transpose(1, 2, 0)
    along = np.vstack(
        [(voters[:, None] - voters).reshape(-1, 2), [[0, 1], [1, 0], [0, -1], [-1, 0]]]
    )
    normals = (along[:, ::-1] * [1, -1]).T
    inside = (pixels @ normals <= (voters @ normals).max(0, initial=-(2**30))).all(-1)
    return normalised(inside[..., None] * f32(likelihood).sum(0))


def mix_hypotheses(priors, strengths):
    return normalised(np.tensordot(f32(strengths), f32(priors), 1))


def ism_prior(voters, masks, likelihood, support, height, width):
    r = masks.shape[-1]
    total = np.zeros((height + r, width + r, likelihood.shape[1]), f32)
    for (y, x), mask, vote in zip(voters, masks, f32(likelihood) * f32(support)[:, None]):
        total[y : y + r, x : x + r][mask] += vote
    return normalised(total[r // 2 :, r // 2 :][:height, :width])


# (RF)²


def log_posterior(node, pair, labels):
    terms = [node[i, y] for i, y in enumerate(labels)]
    terms += [pair[i, j, labels[i], labels[j]] for i, j in combinations(range(len(labels)), 2)]
    return f32(terms).sum()


def acceptance(log_proposal_ratio, log_posterior_ratio):
    return np.exp((f32(log_proposal_ratio) + f32(log_posterior_ratio)).clip(max=0))


def log_proposal_ratios(bonds, labels, cluster, classes):
    untied = np.log(1 - f32(bonds[cluster]))
    cuts = f32([untied[:, ~cluster & (labels == y)].sum() for y in range(classes)])
    return cuts - cuts[labels[cluster][0]]


def log_posterior_ratios(node, pair, labels, cluster):
    states = [np.where(cluster, y, labels) for y in range(node.shape[1])]
    return f32([log_posterior(node, pair, y) for y in states]) - log_posterior(node, pair, labels)


def log_count_ratio(counts_b, counts_a):
    return np.log(f32(counts_b)) - np.log(f32(counts_a))


def pair_probability(pair_counts, node_counts):
    pairs = sum(np.outer(sizes, sizes) for sizes in node_counts.sum(2))
    return f32(pair_counts) / f32(pairs)[..., None, None]


def error_rate(node_ratios, pair_ratios):
    return (f32(np.hstack([node_ratios, pair_ratios])).prod(1) >= 1).mean(dtype=f32)


def error_probability(node_rate, pair_rate):
    """λ K₁(λ) = λ ∫ exp(-λ cosh t) cosh t dt, by the trapezoid rule."""
    lam, cosh = f32(2 * (node_rate * pair_rate) ** 0.5), np.cosh(np.arange(-20, 20, 1 / 16, f32))
    return lam * (np.exp(-lam * cosh) * cosh).sum() / f32(32) if lam else f32(1)


def node_error_bound(leaf_size, trees, margin):
    return np.exp(f32(-8 * leaf_size * trees * f32(margin) ** 4))


def pair_error_bound(leaf_size, trees, margin, related):
    return np.exp(f32(-8 * leaf_size**2 * trees * f32(related * margin**2) ** 4))


def clusters(bonds, labels, bond_draws):
    return connected_components((bond_draws < bonds) & (labels[:, None] == labels))[1]


def proposals(node, pair, bonds, labels, cluster, temperature):
    """Each label's chance and α. With labels proposed by weight, α is a ratio of two sums."""
    weights = log_proposal_ratios(bonds, labels, cluster, node.shape[1])
    weights += log_posterior_ratios(node, pair, labels, cluster) / f32(temperature)
    others = np.where(np.eye(len(weights), dtype=bool), f32(-np.inf), weights)
    totals, now = np.logaddexp.reduce(others, 1), labels[cluster][0]
    return np.exp(others[now] - totals[now]), np.exp((totals[now] - totals).clip(max=0))


def jump_probabilities(node, pair, bonds, labels, cluster, temperature):
    return np.multiply(*proposals(node, pair, bonds, labels, cluster, temperature))


def swcut_step(node, pair, bonds, labels, bond_draws, draws, temperature):
    component = clusters(bonds, labels, bond_draws)
    cluster = component == component[int(draws[0] * len(labels))]
    chance, alpha = proposals(node, pair, bonds, labels, cluster, temperature)
    label = (chance.cumsum() <= draws[1]).sum()
    return np.where(cluster, label, labels) if draws[2] < alpha[label] else labels


def run_chains(node, pair, bonds, starts, steps):
    """Another right sampler: it proposes labels uniformly, and remembers each α."""
    (count, classes), rng, alphas = node.shape, random.Random(), {}

    def step(state):
        members = [rng.randrange(count)]
        for i in members:
            free = [j for j in range(count) if j not in members and state[j] == state[i]]
            members += [j for j in free if rng.random() < bonds[i, j]]
        if (key := (state, *sorted(members))) not in alphas:
            labels, cluster = np.array(state), np.isin(range(count), members)
            cut = log_proposal_ratios(bonds, labels, cluster, classes)
            alphas[key] = acceptance(cut, log_posterior_ratios(node, pair, labels, cluster))
        label = rng.randrange(classes)
        after = tuple(label if i in members else y for i, y in enumerate(state))
        return after if rng.random() < alphas[key][label] else state

    states = list(map(tuple, starts.tolist()))
    for _ in range(steps):
        states = list(map(step, states))
    return np.array(states)
