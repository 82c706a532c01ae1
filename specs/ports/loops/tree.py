"""A decision tree, grown by recursion, as in section 2.1 of SCRF."""

from dataclasses import dataclass

from .forest import information_gain


@dataclass
class Node:
    counts: list  # how many training samples of each class reached it
    test: tuple | None = None  # (column, threshold); a leaf has none
    left: "Node | None" = None
    right: "Node | None" = None


def candidates(features, samples):
    """Every test, with the samples that it sends left and right. The papers draw a few of these."""
    for column in range(len(features[0])):
        for threshold in sorted({features[i][column] for i in samples}):
            left = [i for i in samples if features[i][column] < threshold]
            right = [i for i in samples if features[i][column] >= threshold]
            yield (column, threshold), left, right


def grow(features, labels, samples, depth, min_leaf):
    """Split the samples by the test that gains most, and do the same to each side."""
    classes = range(max(labels) + 1)

    def counts(subset):
        return [sum(labels[i] == c for i in subset) for c in classes]

    best, best_gain = None, 0
    if depth > 0:
        for test, left, right in candidates(features, samples):
            gain = information_gain(counts(left), counts(right))
            if min(len(left), len(right)) >= min_leaf and gain > best_gain:
                best, best_gain = (test, left, right), gain
    if best is None:
        return Node(counts(samples))
    test, left, right = best
    left_child = grow(features, labels, left, depth - 1, min_leaf)
    right_child = grow(features, labels, right, depth - 1, min_leaf)
    return Node(counts(samples), test, left_child, right_child)


def path(node, x, number=0):
    """The numbers of the nodes that the sample x visits. Node n has children 2n + 1 and 2n + 2."""
    if node.test is None:
        return [number]
    column, threshold = node.test
    if x[column] < threshold:
        return [number, *path(node.left, x, 2 * number + 1)]
    return [number, *path(node.right, x, 2 * number + 2)]


def grow_tree(features, labels, depth, min_leaf):
    """Each sample's node at depths 0 to `depth`. A path that ends early repeats its leaf."""
    root = grow(features, labels, range(len(labels)), depth, min_leaf)
    paths = [path(root, x) for x in features]
    return [nodes + nodes[-1:] * (depth + 1 - len(nodes)) for nodes in paths]
