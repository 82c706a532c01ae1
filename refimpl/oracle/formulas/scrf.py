"""The formulas of SCRF."""

FORMULAS = {
    "bilateral": """
        Smooth an image within its edges.

            result[p] = Σ_q w(p, q) image[q] / Σ_q w(p, q)
            w(p, q) = exp(-‖p - q‖² / (2 spatial²) - ‖image[p] - image[q]‖² / (2 tonal²))

        q runs over the disc ‖p - q‖ ≤ ⌈2 spatial⌉, and beyond the border it reads the nearest
        pixel. The second norm is over all channels, so they share one weight.
        """,
    "gaussian_entropy": """
        The differential entropy of a Gaussian whose covariance Λ is positive definite.

            H = ½ (m log(2πe) + log det Λ)

        The determinant itself may underflow or overflow, so add up logarithms.
        """,
    "log_det_gain": """
        The gain of a split of N values into L, where `right` is false, and R.

            I = D(all) - |L| / N · D(L) - |R| / N · D(R)
            D(S) = log det(Λ(S) + ridge · identity)
            Λ(S) = 1/|S| Σ_{x in S} (x - mean(S)) (x - mean(S))ᵀ

        The divisor is |S|, and not |S| - 1. An empty side weighs nothing.
        """,
    "coherency": """
        The share of each pixel's window that the node sends the same way as that pixel.

            C[p] = |{q in the window of p : node[q] and right[q] = right[p]}| / window²

        The window is a square of odd side, centred on p, and p itself counts. Places beyond the
        border do not count, but the divisor stays window². C[p] = 0 where node[p] is false, and
        `right` means nothing there.
        """,
    "split_score": """
        What a node maximises: its gain, and the mean coherency of its N pixels.

            G = gain + weight · 1/N Σ_p coherencies[p]

        If the weight is infinite, G is the mean coherency alone. The gain may be -∞.
        """,
    "best_split": """
        The index of the best of C splits of a node, where rights[c] says who goes right.

            gain = log_det_gain(layer at the node's pixels, rights[c] at the same, ridge)
            score[c] = split_score(gain, coherency(node, rights[c], window) at the same, weight)

        The values have one channel. Of scores that are equal but for rounding, take any.
        """,
    "candidate_scores": """
        The score of each of C split tests at one node: the inner loop of SCRF.

        Test c sends pixels right as a node of `route` does, from kind[c], the probes first[c] and
        second[c], bias[c] and threshold[c]. Its score is that of `best_split`, on the layer that
        its first probe reads, image[:, :, first[c, 2]], taken at the pixels themselves.
        """,
    "node_edges": """
        The pixels at which a node's two sides touch.

            E[p] = node[p], and some neighbour q has node[q] and right[q] ≠ right[p]

        The neighbours are the four pixels above, below, left and right, as far as they exist.
        """,
    "level_edges": """
        The edges of one depth of a tree, from those of its M nodes.

            E[p] = whether edges[m, p] for any m

        M may be 0.
        """,
    "tree_edges": """
        A tree's contour map, from the edges of its depths 0 to D - 1.

            E[p] = Σ_d (D - d) / D · levels[d, p]
        """,
    "contour_map": """
        The contours, in [0, 1], that T trees draw on an image. Pixels descend as in `route`.

            E_td[p] = whether p and a four-neighbour are in one node at depth d of tree t, and
                      go to different children
            result[p] = 1/T Σ_t Σ_{d < D} (D - d) / D · E_td[p]  /  ((D + 1) / 2)

        D is `depth`. No tree is deeper, but all may be shallower.
        """,
    "affinity": """
        How alike the forest finds each of P pairs of pixels, from their paths in T trees.

            A[p] = 1 - 1/T Σ_t 2^-depth(p, t)

        depth(p, t) is that of the last node which the paths first[p, t] and second[p, t] share.
        The root has depth 0. A path that ends early repeats its leaf, and repeats add no depth.
        """,
}
