"""The formulas of the structured forest."""

FORMULAS = {
    "orientation_energy": """
        The nine HOG-like channels of a plane.

            down = plane[y + 1, x] - plane[y - 1, x];  across = plane[y, x + 1] - plane[y, x - 1]
            bin = round(9 / π · atan2(down, across)) mod 9
            energy[y, x, bin] = √(down² + across²), and 0 in the other bins
            result = the mean of energy over the 9 × 9 window around each pixel

        The differences read the nearest pixel beyond the border. The window mirrors there, as
        often as it needs: rows -1 and -2 are rows 0 and 1. A gradient that lies on the edge
        between two bins, as an upright one does, may go to either.
        """,
    "class_variance": """
        The scatter of regression targets that a split leaves.

            V = Σ_sides Σ_classes Σ_{i of that side and class} ‖targets[i] - mean‖²

        Each side and class has its own mean. V is a sum, and is divided by nothing.
        """,
    "simple_fusion": """
        Let the label patches that cover a pixel vote on its class.

            patches[y, x, i r + j] votes at the pixel (y + i - r // 2, x + j - r // 2)
            result[p, k] = the votes for k at p / all the votes at p

        r is odd. The label 255 abstains, votes beyond the border are lost, and a pixel with no
        votes gets 1 / classes for every class.
        """,
    "hough_space": """
        The evidence for an object of class k that is centred in cell v, from N voters.

            H[v, k] = Σ_i votes[i, v] · likelihood[i, k]
        """,
    "hull_prior": """
        One hypothesis's prior, from the convex hull of its voters, which are (row, column).

            result[p] = 1/N Σ_i likelihood[i]   if p is inside the hull or exactly on it
            result[p] = 1/K for every class      elsewhere, and everywhere if N = 0

        The hull of one point is that point, and the hull of points in a line is the segment
        between its ends. A voter that is repeated counts again in the mean. Cross products in
        integers decide exactly.
        """,
    "mix_hypotheses": """
        The large-scale prior, from the priors of L hypotheses.

            result[p, k] = Σ_l strengths[l] · priors[l, p, k] / Σ_l strengths[l]

        If L = 0, or all strengths are 0, every class gets 1/K.
        """,
    "ism_prior": """
        One hypothesis's prior, from the masks that its voters carry.

            masks[n, i, j] covers the pixel voters[n] + (i - r // 2, j - r // 2)
            result[p, k] ∝ Σ_{n whose mask covers p} support[n] · likelihood[n, k]

        r is odd, and a mask ends at the border. Each pixel is scaled to sum to 1 over k, and one
        whose sum is 0 gets 1/K for every class.
        """,
    "global_prior": """
        Which classes an image holds, from N predicted histograms that each sum to 1.

            result[k] = 1/N Σ_i histograms[i, k]

        If N = 0, every class gets 1/K.
        """,
    "consensus": """
        The mean distribution around each pixel.

            result[p, k] = 1/|r| Σ_{q in r} likelihood[q, k]

        r is the part of the square of odd side `window` around p that lies in the image. If the
        window is 0, r is the whole image.
        """,
    "posterior": """
        The product of F distributions at each of N pixels.

            result[i, k] ∝ Π_f factors[f, i, k]

        Each pixel is scaled to sum to 1 over k, and one whose sum is 0 gets 1/K for every class.
        A tiny product is not 0, so add no epsilon.
        """,
    "predict_labels": """
        The final prediction: enlarge the posterior to the image, and take each pixel's best class.

            place(y) = (y + ½) · h / height - ½, kept within 0 and h - 1; columns likewise
            result[y, x] = argmax_k of posterior[:, :, k], interpolated bilinearly at that place

        The image is at least as large as the posterior. Of classes that are equal but for
        rounding, take any. The result is a position k; a model's `classes` has its id.
        """,
}
