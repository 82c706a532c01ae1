"""The formulas of what the three papers share."""

FORMULAS = {
    "goes_right": """
        Which samples a split test sends to the right child.

            result[i] = response[i] ≥ threshold[i]

        A response that equals its threshold goes right.
        """,
    "split_response": """
        The response of N split tests, each to its two probed values a = first[i], b = second[i].

            kind 0: a    1: a + b    2: a - b    3: |a - b|    4: |a - bias[i]|

        Responses to bytes do not wrap around or saturate.
        """,
    "information_gain": """
        The entropy that a split removes, from the class counts of its two sides L and R.

            I = H(L + R) - |L| / n · H(L) - |R| / n · H(R),    n = |L| + |R|
            H(S) = -Σ_k p_k log p_k,    p_k = S[k] / |S|,    |S| = Σ_k S[k]

        The logarithm is natural, and 0 log 0 = 0. An empty side weighs nothing, and n = 0 gives 0.
        """,
    "route": """
        The node at which each pixel ends in each of T trees.

        Start at node 0. A node m of tree t is a leaf if children[t, m, 0] = m. At any other:

            (dy, dx, c) = first[t, m];  a = image[y + dy, x + dx, c];  b likewise, by second[t, m]
            response = split_response(kind[t, m], a, b, bias[t, m])
            m = children[t, m, 1] if response ≥ threshold[t, m], and else children[t, m, 0]

        A probe beyond the border reads the nearest pixel. Children have higher numbers than their
        parent, but need not be neighbours. A tree may have nodes that nothing leads to.
        """,
    "forest_average": """
        The mean, over the trees, of the rows that each of N samples reached.

            result[i, k] = 1/T Σ_t tables[t, leaves[t, i], k]
        """,
    "grow_tree": """
        Grow one tree by information gain, and give the path of each sample through it.

        A candidate is a column f and a value τ of it; it sends right the node's samples with
        features[i, f] ≥ τ. It is allowed if each side gets at least `min_leaf` samples. A node is
        split by the allowed candidate with the highest information_gain about `labels`; of equals,
        take any. It is a leaf at depth `depth`, where the root has depth 0, or if no candidate is
        allowed. If the best gain is 0, it may be split or not.

        result[i, d] is the node of sample i at depth d, and a path that ends early repeats its
        leaf. Number the nodes as you like, each with a number of its own.
        """,
    "lab": """
        sRGB in [0, 1] as CIE Lab, divided by 100.

            linear = ((v + 0.055) / 1.055)^2.4 if v > 0.04045, and else v / 12.92
            X = (0.412453 R + 0.357580 G + 0.180423 B) / 0.950456      of the linear values
            Y =  0.212671 R + 0.715160 G + 0.072169 B
            Z = (0.019334 R + 0.119193 G + 0.950227 B) / 1.088754
            f(t) = t^(1/3) if t > (6/29)³, and else 841/108 t + 4/29
            result = (1.16 f(Y) - 0.16,  5 (f(X) - f(Y)),  2 (f(Y) - f(Z)))
        """,
}
