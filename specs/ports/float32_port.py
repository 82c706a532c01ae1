"""An example port of every operation: float32, and other algorithms than the reference's.

Check it with `refimpl check --module specs/ports/float32_port.py`. NumPy adds up in pairs only
along the last axis, so each long sum goes through `total`.
"""

import random
from itertools import count, pairwise

import numpy as np
from scipy import ndimage, special
from scipy.sparse.csgraph import connected_components

f32 = np.float32


def total(values):
    """The sum along the first axis, in pairs."""
    return np.ascontiguousarray(np.moveaxis(f32(values), 0, -1)).sum(-1)


def normalised(weights):
    weights = np.where(weights.any(-1, keepdims=True), f32(weights), f32(1))
    return weights / weights.sum(-1, keepdims=True)


# Features


def lab(image):
    v = f32(image)
    linear = np.where(v > 0.04045, ((v + f32(0.055)) / f32(1.055)) ** f32(2.4), v / f32(12.92))
    x = linear @ f32([0.412453, 0.357580, 0.180423]) / f32(0.950456)
    y = linear @ f32([0.212671, 0.715160, 0.072169])
    z = linear @ f32([0.019334, 0.119193, 0.950227]) / f32(1.088754)
    x, y, z = (np.where(t > 0.008856, t ** f32(1 / 3), 7.787037 * t + 4 / 29) for t in (x, y, z))
    return np.dstack([1.16 * y - 0.16, 5 * (x - y), 2 * (y - z)])


def bilateral(image, spatial, tonal):
    image, radius = f32(image), int(np.ceil(2 * spatial))
    rows, columns = map(np.arange, image.shape[:2])
    weighted = weights = f32(0)
    for dy, dx in np.argwhere(np.ones((2 * radius + 1,) * 2)) - radius:
        if dy * dy + dx * dx <= radius * radius:
            other = image.take(rows + dy, 0, mode="clip").take(columns + dx, 1, mode="clip")
            unlike = np.square((other - image) / f32(tonal)).sum(2, keepdims=True)
            weight = np.exp(-(unlike + f32((dy * dy + dx * dx) / spatial**2)) / 2)
            weighted, weights = weighted + weight * other, weights + weight
    return weighted / weights


def orientation_energy(plane):
    down, across = (ndimage.correlate1d(f32(plane), [-1, 0, 1], a, mode="nearest") for a in (0, 1))
    bins = np.floor(np.arctan2(down, across) % f32(np.pi) * f32(9 / np.pi) + 0.5) % 9
    energy = np.hypot(down, across)[..., None] * (bins[..., None] == range(9))
    energy = np.pad(energy, [(4, 4), (4, 4), (0, 0)], "symmetric")
    height, width = plane.shape
    return sum(energy[y : y + height, x : x + width] for y, x in np.ndindex(9, 9)) / f32(81)


def nearest_words(values, centres, deviation):
    scaled = f32(values) / f32(deviation)
    return np.argmin([np.square(scaled - centre).sum(-1) for centre in f32(centres)], 0)


def region_descriptor(finest, members, colours, textons, contours):
    contours = f32(contours)
    yy, xy, xx = (ndimage.gaussian_filter(contours, 1.5, o) for o in [(2, 0), (1, 1), (0, 2)])
    turn = np.floor(np.arctan2(-2 * xy, yy - xx) * f32(4 / np.pi) + 0.5) % 8
    planes = contours * (turn == np.arange(8)[:, None, None])

    def described(inside):
        y, x = np.nonzero(inside)
        rows, columns = (np.rint(np.linspace(z.min(), z.max() + 1, 5)).astype(int) for z in (y, x))
        cells = [planes[:, a:b, c:d] for a, b in pairwise(rows) for c, d in pairwise(columns)]
        energy = [cell.sum(2).sum(1) / max(cell[0].size, 1) for cell in cells]
        counts = np.bincount(colours[inside], minlength=30), np.bincount(textons[inside], None, 250)
        centroid = [total(z + 0.5) / f32(len(z) * side) for z, side in zip((y, x), inside.shape)]
        return np.concatenate([*map(normalised, [*counts, np.ravel(energy)]), centroid])

    return f32([described(member[finest]) for member in members])


def predict_labels(posterior, height, width):
    for size in height, width:
        old = len(posterior)
        place = ((np.arange(size, dtype=f32) + 0.5) * f32(old / size) - 0.5).clip(0, old - 1)
        before, share = place.astype(int), (place % 1)[:, None, None]
        after = f32(posterior.take(before + 1, 0, mode="clip"))
        posterior = ((1 - share) * f32(posterior[before]) + share * after).swapaxes(0, 1)
    return posterior.argmax(-1)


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
        d = x - total(x) / f32(len(x))
        covariance = total(d[:, :, None] * d[:, None]) / len(x)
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
    is_new = np.diff(first, prepend=-1) != 0
    depths = f32(((first == second).cumprod(-1) * is_new).sum(-1) - 1)
    return (1 - np.exp2(-depths)).mean(1)


# Trees


def sides(image, kind, first, second, bias, threshold):
    """Where each pixel goes, by one test or by a test of its own."""
    rows, columns = np.indices(image.shape[:2])

    def read(probe):
        row = (rows + probe[..., 0]).clip(0, image.shape[0] - 1)
        column = (columns + probe[..., 1]).clip(0, image.shape[1] - 1)
        return image[row, column, probe[..., 2]]

    return goes_right(split_response(kind, read(first), read(second), bias), threshold)


def walk(image, children, *tests):
    """The node of every pixel at each depth of one tree."""
    path = [np.zeros(image.shape[:2], int)]
    while (children[at := path[-1], 0] != at).any():
        path.append(children[at, 1 * sides(image, *(field[at] for field in tests))])
    return path


def route(image, *forest):
    return np.array([walk(image, *tree)[-1] for tree in zip(*forest)])


def forest_average(tables, leaves):
    return np.take_along_axis(f32(tables), leaves[..., None], 1).mean(0)


def contour_map(image, depth, *forest):
    strength = np.zeros(image.shape[:2], f32)
    for tree in zip(*forest):
        path = walk(image, *tree)
        for d, (parent, child) in enumerate(zip(path, path[1:])):
            parents, children = np.pad(parent, 1, "edge"), np.pad(child, 1, "edge")
            around = np.s_[:-2, 1:-1], np.s_[2:, 1:-1], np.s_[1:-1, :-2], np.s_[1:-1, 2:]
            edges = [(parents[q] == parent) & (children[q] != child) for q in around]
            strength += f32(depth - d) * np.any(edges, 0)
    return strength / f32(len(forest[0]) * depth * (depth + 1) / 2)


def score(layer, node, right, window, weight, ridge):
    gain = log_det_gain(layer[node, None], right[node], ridge)
    return split_score(gain, coherency(node, right, window)[node], weight)


def best_split(layer, node, rights, window, weight, ridge):
    scores = [score(layer, node, right, window, weight, ridge) for right in rights]
    return len(scores) - 1 - np.argmax(scores[::-1])  # the last of equals


def candidate_scores(image, node, window, weight, ridge, *tests):
    splits = [(image[..., test[1][2]], node, sides(image, *test)) for test in zip(*tests)]
    return f32([score(*split, window, weight, ridge) for split in splits])


def grow_tree(features, labels, depth, min_leaf):
    """Depth first, sweeping the sorted columns."""
    paths, classes = np.zeros((len(labels), depth + 1), int), np.eye(labels.max() + 1, dtype=int)
    numbers = count()

    def split(rows, level):
        paths[rows, level:] = next(numbers)
        best_gain, parts = 0, []
        for column in features.T if level < depth else []:
            order = rows[column[rows].argsort()]
            below = classes[labels[order]].cumsum(0)
            cuts = np.arange(min_leaf, len(rows) - min_leaf + 1)
            for cut in cuts[column[order[cuts - 1]] < column[order[cuts]]]:
                gain = information_gain(below[cut - 1], below[-1] - below[cut - 1])
                if gain > best_gain:
                    best_gain, parts = gain, (order[:cut], order[cut:])
        for part in parts:
            split(part, level + 1)

    split(np.arange(len(labels)), 0)
    return paths


# The structured forest


def class_variance(targets, labels, right):
    groups = 2 * labels + right
    parts = [f32(targets[groups == group]) for group in np.unique(groups)]
    return total([np.square(x - total(x) / f32(len(x))).sum() for x in parts])


def simple_fusion(patches, classes):
    height, width, area = patches.shape
    side = round(area**0.5)
    row, column, i, j = np.indices((height, width, side, side)).reshape(4, -1)
    votes = np.zeros((height + side, width + side, classes + 1), f32)
    np.add.at(votes, (row + i, column + j, patches.ravel().clip(max=classes)), 1)
    return normalised(votes[side // 2 :, side // 2 :][:height, :width, :classes])


def global_prior(histograms):
    return normalised(total(histograms))


def consensus(likelihood, window):
    if window == 0:
        return normalised(total(likelihood.reshape(-1, likelihood.shape[2])) + 0 * f32(likelihood))
    for _ in "rows", "columns":
        padded = np.pad(f32(likelihood), [(window // 2, window // 2), (0, 0), (0, 0)])
        likelihood = sum(padded[i : i + len(likelihood)] for i in range(window)).swapaxes(0, 1)
    return normalised(likelihood)


def posterior(factors):
    return normalised(f32(factors).prod(0))


def hough_space(likelihood, votes):
    return total(f32(votes)[:, :, None] * f32(likelihood)[:, None])


def hull_prior(voters, likelihood, height, width):
    """The hull by Andrew's monotone chain. A pixel is inside if it is beyond none of its sides."""

    def turn(a, b, y, x):
        return (b[0] - a[0]) * (x - a[1]) - (b[1] - a[1]) * (y - a[0])

    points, (y, x) = np.unique(voters, axis=0).tolist(), np.ogrid[:height, :width]
    (top, left), (bottom, right) = voters.min(0, initial=2**30), voters.max(0, initial=-1)
    inside = (y >= top) & (y <= bottom) & (x >= left) & (x <= right)
    for order in points, points[::-1]:
        chain = []
        for point in order:
            while len(chain) > 1 and turn(*chain[-2:], *point) <= 0:
                chain.pop()
            chain.append(point)
        for a, b in pairwise(chain):
            inside &= turn(a, b, y, x) >= 0
    return normalised(inside[..., None] * total(likelihood))


def mix_hypotheses(priors, strengths):
    return normalised(np.tensordot(f32(strengths), f32(priors), 1))


def ism_prior(voters, masks, likelihood, support, height, width):
    """Voters are added up in blocks, so that no total takes many small terms."""
    r, votes = masks.shape[-1], f32(likelihood) * f32(support)[:, None]
    prior = np.zeros((height + r, width + r, likelihood.shape[1]), f32)
    for start in range(0, len(voters), 512):
        n, i, j = np.nonzero(masks[start : start + 512])
        block, (y, x) = np.zeros_like(prior), voters[start + n].T
        np.add.at(block, (y + i, x + j), votes[start + n])
        prior += block
    return normalised(prior[r // 2 :, r // 2 :][:height, :width])


# (RF)²


def log_posterior(node, pair, labels):
    i, j = np.nonzero(np.tri(len(labels), k=-1))
    return total(np.append(node[range(len(labels)), labels], pair[i, j, labels[i], labels[j]]))


def acceptance(log_proposal_ratio, log_posterior_ratio):
    return np.exp((f32(log_proposal_ratio) + f32(log_posterior_ratio)).clip(max=0))


def log_proposal_ratios(bonds, labels, cluster, classes):
    untied = np.log(1 - f32(bonds[cluster]))
    cuts = f32([untied[:, ~cluster & (labels == y)].sum() for y in range(classes)])
    return cuts - cuts[labels[cluster][0]]


def log_posterior_ratios(node, pair, labels, cluster):
    inside = np.flatnonzero(cluster)[:, None, None]
    others, y = np.arange(len(labels))[:, None], np.arange(node.shape[1])
    terms = f32(pair[inside, others, y, np.where(cluster[:, None], y, labels[:, None])])
    terms[:, cluster] /= 2  # these pairs are met from both ends
    sums = total(terms.reshape(-1, len(y))) + total(node[cluster])
    return sums - sums[labels[cluster][0]]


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
    return np.exp(f32(-8 * leaf_size * trees) * f32(margin) ** 4)


def pair_error_bound(leaf_size, trees, margin, related):
    return np.exp(f32(-8 * leaf_size**2 * trees) * f32(related * margin**2) ** 4)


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
    label = (chance.cumsum() <= draws[1] * chance.cumsum()[-1]).sum()
    return np.where(cluster, label, labels) if draws[2] < alpha[label] else labels


def run_chains(node, pair, bonds, starts, steps):
    """Another right sampler: it proposes labels uniformly, and remembers each α."""
    (nodes, classes), rng, alphas = node.shape, random.Random(), {}
    bonded = [np.flatnonzero(row).tolist() for row in bonds]

    def step(state):
        members = [rng.randrange(nodes)]
        for i in members:
            free = [j for j in bonded[i] if j not in members and state[j] == state[i]]
            members += [j for j in free if rng.random() < bonds[i, j]]
        if (key := (state, *sorted(members))) not in alphas:
            labels, cluster = np.array(state), np.isin(np.arange(nodes), members)
            cut = log_proposal_ratios(bonds, labels, cluster, classes)
            alphas[key] = acceptance(cut, log_posterior_ratios(node, pair, labels, cluster))
        label = rng.randrange(classes)
        after = tuple(label if i in members else y for i, y in enumerate(state))
        return after if rng.random() < alphas[key][label] else state

    states = list(map(tuple, starts.tolist()))
    for _ in range(steps):
        states = list(map(step, states))
    return np.array(states)
