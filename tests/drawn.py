"""Random inputs that several packages' properties share."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from refimpl.forest.splits import SplitTests
from refimpl.forest.tree import Tree

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def given_few(*strategies):
    """`given` with a fifth of the profile's examples, for a property whose loops are slow."""
    return lambda test: settings(max_examples=settings().max_examples // 5)(
        given(*strategies)(test)
    )


def random_tree(rng, splits, channels, kinds=range(5), highest=8):
    """A tree of any shape, whose tests probe up to two pixels away. Its leaves have tests too."""
    count = 2 * splits + 1
    children, leaves = np.tile(np.arange(count)[:, None], 2), [0]
    for new in range(1, count, 2):
        children[leaves.pop(rng.integers(len(leaves)))] = new, new + 1
        leaves += [new, new + 1]
    probes = rng.integers([-2, -2, 0], [3, 3, channels], (2, count, 3))
    tests = SplitTests(rng.choice(kinds, count), *probes, *rng.integers(highest, size=(2, count)))
    return Tree(tests, children)


def fields_of(tests):
    return tests.kind, tests.first, tests.second, tests.bias, tests.threshold


def as_arrays(trees):
    """Trees as the loops take them: six arguments, each with an entry for each tree."""
    return list(zip(*((tree.children, *fields_of(tree.tests)) for tree in trees)))


def spy(patch, owner, name):
    """Let `owner.name` work as before, and list the (arguments, result) of each call."""
    function, calls = getattr(owner, name), []

    def watched(*arguments, **keywords):
        calls.append(((*arguments, *keywords.values()), function(*arguments, **keywords)))
        return calls[-1][1]

    patch.setattr(owner, name, watched)
    return calls
