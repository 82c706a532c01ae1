"""The formulas of (RF)²."""

FORMULAS = {
    "nearest_words": """
        The colour word or the texton of each pixel, from its F features.

            result[p] = argmin_v ‖values[p] / deviation - centres[v]‖²

        Of words that are equally near but for rounding, take any.
        """,
    "region_descriptor": """
        The 410 values that describe each of N regions.

        `finest` numbers the pixels 0 to n - 1, and region i has the pixels with
        members[i, finest[p]]. Each of the first three parts is scaled to sum to 1, and is uniform
        if its sum is 0.

            0 to 29     how many of its pixels have each value of `colours`
            30 to 279   the same for `textons`
            280 to 407  at 280 + 32 a + 8 b + o: the mean, over all pixels of the cell in row a and
                        column b of a 4 × 4 grid, of contours[p] where p has orientation o, else 0
            408, 409    the mean of (row + ½) / H, and of (column + ½) / W, over its pixels

        The grid divides the region's bounding box. Its lines are top + (bottom - top) · a / 4 for
        a = 0 to 4, with halves rounded to even, where bottom is one past the last row; columns
        likewise. An empty cell gives 0.

            o = round(8 / 2π · atan2(-2 xy, yy - xx)) mod 8

        yy, xy and xx are `contours` convolved along each axis with g, g' = -t g / σ², or
        g'' = (t² / σ⁴ - 1 / σ²) g, as the derivative needs. g(t) ∝ exp(-t² / 2σ²) sums to 1 over
        t = -6 to 6, and σ = 1.5. The border mirrors: rows -1 and -2 are rows 0 and 1. A pixel on
        the edge between two orientations may go to either.
        """,
    "log_count_ratio": """
        How much likelier state B is than state A, from counts that are smoothed above 0.

            result[i] = log(counts_b[i] / counts_a[i])
        """,
    "pair_probability": """
        The probability that regions i and j have the labels y and z.

            result[i, j, y, z] = pair_counts[i, j, y, z] / Σ_t size[t, i] · size[t, j]
            size[t, i] = Σ_k node_counts[t, i, k]

        The products may pass 32 bits.
        """,
    "log_posterior": """
        The unnormalised log posterior of one labelling y = labels of a random field.

            result = Σ_i node[i, y_i] + Σ_{i < j} pair[i, j, y_i, y_j]

        `node` and `pair` are logarithms. In every field, pair[i, j, y, z] = pair[j, i, z, y], and
        pair[i, i] is 0.
        """,
    "acceptance": """
        The Metropolis-Hastings probability that a proposed jump is made.

            α[i] = min(1, exp(log_proposal_ratio[i] + log_posterior_ratio[i]))

        Either ratio alone may overflow, and the second may be -∞.
        """,
    "log_posterior_ratios": """
        What the field gains if the cluster, whose nodes share a label, takes the label k.

            result[k] = log_posterior(labels with k in the cluster) - log_posterior(labels)

        A pair with both ends in the cluster counts once. The cluster's own label gives 0.
        """,
    "log_proposal_ratios": """
        How much likelier the cluster is to form if it has the label k than with its own label a.

            result[k] = cut(k) - cut(a)
            cut(k) = Σ_{i in the cluster} Σ_{j outside it, with labels[j] = k} log(1 - bonds[i, j])

        `bonds` is symmetric and below 1. The cluster is never empty.
        """,
    "clusters": """
        A number for each node, equal for the nodes that a path of ties connects.

            i and j are tied if labels[i] = labels[j] and bond_draws[i, j] < bonds[i, j]

        Both matrices are symmetric. Number the clusters as you like.
        """,
    "jump_probabilities": """
        The chance that each label b is proposed for the cluster, and then accepted.

            w[k] = exp(log_proposal_ratios[k] + log_posterior_ratios[k] / temperature)
            Z(k) = Σ_{l ≠ k} w[l]
            proposal[b] = w[b] / Z(a),   where a is the cluster's label, and proposal[a] = 0
            α[b] = min(1, Z(a) / Z(b))
            result[b] = proposal[b] · α[b]

        That α is eq. 2's, once the choice of the label is counted in the proposal. K is at least
        2. At a low temperature w overflows, and Σ w - w[k] cancels, so find each log Z by itself.
        """,
    "swcut_step": """
        The labels after one Swendsen-Wang cut, given its uniform draws in [0, 1).

            1. The cluster is that of node ⌊draws[0] · N⌋, as `clusters` finds it.
            2. Take `proposal` and α for that cluster, as in `jump_probabilities`.
            3. b is the first label for which proposal[0] + … + proposal[b] > draws[1].
            4. If draws[2] < α[b], the whole cluster takes the label b. Else nothing changes.

        A draw that equals a probability but for rounding may fall on either side of it.
        """,
    "run_chains": """
        Where R independent chains stand after `steps` steps each, from the labels `starts`.

        Use a random generator of your own, and any sampler that leaves the posterior, which is
        proportional to exp(log_posterior), unchanged. `swcut_step` at temperature 1 is one, with
        fresh draws in each step. The chains must move, and their ends must follow the posterior.
        """,
    "error_rate": """
        The share of S samples in which a wrong jump looks no worse than staying.

            result = 1/S · |{s : Π_i node_ratios[s, i] · Π_j pair_ratios[s, j] ≥ 1}|

        m may be 0, and an empty product is 1.
        """,
    "error_probability": """
        That share when the two products are exponentially distributed, with these rates.

            P = λ K₁(λ),   λ = 2 √(node_rate · pair_rate)
            K₁(λ) = ∫ from 0 to ∞ of exp(-λ cosh t) cosh t dt

        K₁ is the modified Bessel function of the second kind. P = 1 at λ = 0, and falls to 0.
        """,
    "node_error_bound": """
        A bound on the chance that a region is mislabelled.

            P = exp(-8 · leaf_size · trees · margin⁴)
        """,
    "pair_error_bound": """
        A bound on the chance that a pair of regions is mislabelled.

            P = exp(-8 · leaf_size² · trees · related⁴ · margin⁸)
        """,
}
