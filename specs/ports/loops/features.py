"""What the papers name and do not define: Lab, the filters, and a region's descriptor."""

import math

import numpy as np

from .forest import nearest, normalised


def lab(image):
    """sRGB in [0, 1] as CIE Lab under the D65 white, divided by 100."""

    def linear(v):
        return ((v + 0.055) / 1.055) ** 2.4 if v > 0.04045 else v / 12.92

    def f(t):
        return t ** (1 / 3) if t > (6 / 29) ** 3 else 841 / 108 * t + 4 / 29

    result = np.zeros(image.shape, np.float32)  # the constants have no more digits than that
    for p in np.ndindex(image.shape[:2]):
        R, G, B = map(linear, image[p])
        X = (0.412453 * R + 0.357580 * G + 0.180423 * B) / 0.950456
        Y = 0.212671 * R + 0.715160 * G + 0.072169 * B
        Z = (0.019334 * R + 0.119193 * G + 0.950227 * B) / 1.088754
        result[p] = 1.16 * f(Y) - 0.16, 5 * (f(X) - f(Y)), 2 * (f(Y) - f(Z))
    return result


def offsets(radius):
    """The steps (down, across) to each place of the square that reaches `radius` each way."""
    steps = range(-radius, radius + 1)
    return [(down, across) for down in steps for across in steps]


def mirrored(image, row, column):
    """The pixel at (row, column). Beyond the border, rows -1 and -2 are rows 0 and 1."""
    H, W = image.shape[:2]
    row, column = row % (2 * H), column % (2 * W)
    return image[min(row, 2 * H - 1 - row), min(column, 2 * W - 1 - column)]


def bilateral(image, spatial, tonal):
    """Each pixel becomes the mean of those that are near it, both in place and in value."""
    result, radius = np.zeros(image.shape), math.ceil(2 * spatial)
    for p in np.ndindex(image.shape[:2]):
        total = 0
        for down, across in offsets(radius):
            if (distance := math.hypot(down, across)) <= radius:
                value = nearest(image, p[0] + down, p[1] + across)
                contrast = math.dist(value, image[p])
                weight = math.exp(-((distance / spatial) ** 2 + (contrast / tonal) ** 2) / 2)
                result[p] += weight * value
                total += weight
        result[p] /= total
    return result


def orientation_energy(plane):
    """The nine HOG-like channels: gradient magnitude by orientation, averaged over 9 × 9."""
    energy, pooled = np.zeros((2, *plane.shape, 9), np.float32)
    for y, x in np.ndindex(plane.shape):
        down = nearest(plane, y + 1, x) - nearest(plane, y - 1, x)
        across = nearest(plane, y, x + 1) - nearest(plane, y, x - 1)
        energy[y, x, round(9 * math.atan2(down, across) / math.pi) % 9] = math.hypot(down, across)
    for y, x in np.ndindex(plane.shape):
        pooled[y, x] = sum(mirrored(energy, y + i, x + j) for i, j in offsets(4)) / 81
    return pooled


def nearest_words(values, centres, deviation):
    """The colour word or texton of each pixel: the nearest of the centres that k-means found."""
    words = np.zeros(values.shape[:2], int)
    for p in np.ndindex(words.shape):
        distances = [math.dist(values[p] / deviation, centre) for centre in centres]
        words[p] = distances.index(min(distances))
    return words


def contour_orientation(contours, p):
    """The direction, 0 to 7, across the contour at p, from a Gaussian's second derivatives."""
    variance, yy, xy, xx = 1.5**2, 0, 0, 0
    for y, x in offsets(6):
        weighted = math.exp(-(y * y + x * x) / (2 * variance)) * mirrored(
            contours, p[0] + y, p[1] + x
        )
        yy += (y * y - variance) * weighted
        xy += y * x * weighted
        xx += (x * x - variance) * weighted
    return round(8 * math.atan2(-2 * xy, yy - xx) / (2 * math.pi)) % 8


def contour_energy(contours, pixels):
    """The mean contour strength at 8 orientations, in a 4 × 4 grid over the box of some pixels."""
    rows, columns = (
        [round(min(along) + (max(along) + 1 - min(along)) * k / 4) for k in range(5)]
        for along in zip(*pixels)
    )
    energy = np.zeros((4, 4, 8))
    for a, b in np.ndindex(4, 4):
        cell = [(y, x) for y in range(*rows[a : a + 2]) for x in range(*columns[b : b + 2])]
        for p in cell:
            energy[a, b, contour_orientation(contours, p)] += contours[p] / len(cell)
    return energy.ravel()


def region_descriptor(finest, members, colours, textons, contours):
    """The 30 + 250 + 128 + 2 values of (RF)²'s section 5, for each region."""
    (H, W), descriptors = finest.shape, []
    for has in members:
        pixels = [p for p in np.ndindex(H, W) if has[finest[p]]]
        colour_counts, texton_counts = [0] * 30, [0] * 250
        for p in pixels:
            colour_counts[colours[p]] += 1
            texton_counts[textons[p]] += 1
        descriptors.append(
            [
                *normalised(colour_counts),
                *normalised(texton_counts),
                *normalised(list(contour_energy(contours, pixels))),
                sum((y + 0.5) / H for y, _ in pixels) / len(pixels),
                sum((x + 0.5) / W for _, x in pixels) / len(pixels),
            ]
        )
    return np.array(descriptors, np.float32)


def predict_labels(posterior, height, width):
    """The likeliest class of each pixel, once the posterior is enlarged bilinearly."""
    h, w, _ = posterior.shape
    labels = np.zeros((height, width), int)
    for row, column in np.ndindex(height, width):
        y, x = (row + 0.5) * h / height - 0.5, (column + 0.5) * w / width - 0.5
        mixed = 0
        for i in (math.floor(y), math.floor(y) + 1):
            for j in (math.floor(x), math.floor(x) + 1):
                mixed += (1 - abs(y - i)) * (1 - abs(x - j)) * nearest(posterior, i, j)
        labels[row, column] = list(mixed).index(max(mixed))
    return labels
