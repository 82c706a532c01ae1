"""The SW-cut of (RF)² to the letter. Its chain converges to the wrong distribution.

`label_bonds[i, j, y]` is p_ij(y, y). The oracle has no operation for this step.
"""

import math

from .rf2 import relabelled


def printed_step(node, pair, label_bonds, labels, bond_draws, draws):
    """Section 3. The three `draws` pick a component, any label, and the verdict."""
    A, nodes = list(labels), range(len(labels))
    component = list(nodes)  # each is named after its first node
    for i in nodes:
        for j in nodes[i + 1 :]:
            if A[i] == A[j] and bond_draws[i, j] < label_bonds[i, j, A[i]]:
                joined = component[i], component[j]
                component = [min(joined) if c in joined else c for c in component]
    names = sorted(set(component))
    CC = [c == names[int(draws[0] * len(names))] for c in component]
    B = relabelled(A, CC, int(draws[1] * node.shape[1]))

    proposal_ratio = posterior_ratio = 1  # eq. 3
    for i in nodes:
        if CC[i]:
            posterior_ratio *= math.exp(node[i, B[i]] - node[i, A[i]])
            for j in nodes:
                posterior_ratio *= math.exp(pair[i, j, B[i], B[j]] - pair[i, j, A[i], A[j]])
                if not CC[j] and B[j] == B[i]:  # in Cut_B
                    proposal_ratio *= 1 - label_bonds[i, j, B[i]]
                if not CC[j] and A[j] == A[i]:  # in Cut_A
                    proposal_ratio /= 1 - label_bonds[i, j, A[i]]
    return B if draws[2] < min(1, proposal_ratio * posterior_ratio) else A  # eq. 2
