"""What the papers share: split tests, the information gain, and a pixel's way down a tree."""

import math

import numpy as np


def goes_right(response, threshold):
    """SCRF eqs. 2 and 3, and Structured eq. 2, for each of N samples."""
    return [phi >= tau for phi, tau in zip(response, threshold)]


def respond(kind, a, b, bias):
    """The five kinds of test in SCRF's section 4. The fourth is Structured eq. 3."""
    a, b, bias = float(a), float(b), float(bias)  # bytes would wrap around
    return [a, a + b, a - b, abs(a - b), abs(a - bias)][kind]


def split_response(kind, first, second, bias):
    return [respond(*test) for test in zip(kind, first, second, bias)]


def entropy(counts):
    """H(S) = -Σ_c p_c log p_c, from the number of samples of each class."""
    H, size = 0.0, sum(counts)
    for count in counts:
        if count > 0:
            p = count / size
            H -= p * math.log(p)
    return H


def information_gain(left, right):
    """SCRF eq. 4 and Structured eq. 4, from the class counts of the two sides."""
    both = [a + b for a, b in zip(left, right)]
    gain = entropy(both)
    for side in (left, right):
        if sum(side) > 0:
            gain -= sum(side) / sum(both) * entropy(side)
    return gain


def nearest(image, row, column):
    """The pixel at (row, column), or the nearest one if that is beyond the border."""
    H, W = image.shape[:2]
    return image[min(max(row, 0), H - 1), min(max(column, 0), W - 1)]


def sends_right(image, p, kind, first, second, bias, threshold):
    """Whether one test sends the pixel p right. A probe is (rows down, columns across, channel)."""
    a = nearest(image, p[0] + first[0], p[1] + first[1])[first[2]]
    b = nearest(image, p[0] + second[0], p[1] + second[1])[second[2]]
    return respond(kind, a, b, bias) >= threshold


def descend(image, p, children, kind, first, second, bias, threshold):
    """The nodes that the pixel p visits in one tree, from the root to a leaf."""
    n, visited = 0, [0]
    while children[n][0] != n:  # a leaf is its own child
        left, right = children[n]
        test = kind[n], first[n], second[n], bias[n], threshold[n]
        n = right if sends_right(image, p, *test) else left
        visited.append(n)
    return visited


def route(image, *forest):
    """The leaf of each pixel in each tree. `forest` is the six arrays that `descend` takes."""
    H, W, _ = image.shape
    leaves = np.zeros((len(forest[0]), H, W), int)
    for t, tree in enumerate(zip(*forest)):
        for p in np.ndindex(H, W):
            leaves[t][p] = descend(image, p, *tree)[-1]
    return leaves


def forest_average(tables, leaves):
    """SCRF eq. 1: P(c | L) = 1/T Σ_t P(c | l_t), for each of N samples."""
    T, N, K = len(leaves), len(leaves[0]), len(tables[0][0])
    P = np.zeros((N, K))
    for i in range(N):
        for c in range(K):
            P[i, c] = sum(tables[t][leaves[t][i]][c] for t in range(T)) / T
    return P


def normalised(weights):
    """Weights scaled to sum to 1. With no weight at all, every class is as likely."""
    total = sum(weights)
    return [weight / total if total > 0 else 1 / len(weights) for weight in weights]
