"""Textons: filter responses at each pixel, and a codebook that names them."""

from typing import Self

import numpy as np
from scipy import fft
from scipy.cluster.vq import kmeans, vq

from refimpl.arrays import Floats, Ints, record

SCALES = (1, 2, 4)  # deviations across an edge or a bar; along it they are three times as large
ORIENTATIONS = 6  # as in the MR8 bank of Varma and Zisserman
FAINT = 0.006  # contrasts above this count by their logarithm, as in Weber's law
_MARGIN = 24  # two deviations of the longest filter, so that the FFT does not wrap around


def filter_responses(brightness: Floats, layers: Floats) -> Floats:
    """The MR8 bank and Laplacians of Gaussians: (H, W) and (H, W, C) to (H, W, 6 + 4 C).

    On the brightness, the strongest response over six orientations of an edge and a bar filter, at
    three scales. On each layer, a Gaussian, and its Laplacian at the three scales. All but the
    Gaussians are given as asinh(response / FAINT), or strong edges would take all the words.
    """
    height, width = brightness.shape
    shape = [fft.next_fast_len(side + 2 * _MARGIN, real=True) for side in (height, width)]
    padding = [(_MARGIN, size - side - _MARGIN) for size, side in zip(shape, (height, width))]
    down = 2 * np.pi * fft.fftfreq(shape[0]).astype(np.float32)[:, None]
    right = 2 * np.pi * fft.rfftfreq(shape[1]).astype(np.float32)

    def spectrum(plane: Floats) -> Floats:
        return fft.rfft2(np.pad(plane.astype(np.float32), padding, mode="symmetric"))

    def plane(spectrum: Floats) -> Floats:
        return fft.irfft2(spectrum, shape)[_MARGIN : _MARGIN + height, _MARGIN : _MARGIN + width]

    # Among frequencies, a Gaussian is a Gaussian and a derivative is a factor of i·frequency.
    responses, light = [], spectrum(brightness)
    for scale in SCALES:
        edge = bar = np.zeros((height, width), np.float32)
        for angle in np.arange(ORIENTATIONS, dtype=np.float32) * np.pi / ORIENTATIONS:
            across = scale * (down * np.cos(angle) + right * np.sin(angle))
            along = 3 * scale * (right * np.cos(angle) - down * np.sin(angle))
            blurred = light * _gaussian(across**2 + along**2)
            edge = np.maximum(edge, abs(plane(blurred * (1j * across))))
            bar = np.maximum(bar, abs(plane(blurred * across**2)))
        responses += [np.arcsinh(edge / FAINT), np.arcsinh(bar / FAINT)]
    radial = down**2 + right**2
    for layer in map(spectrum, np.moveaxis(layers, -1, 0)):
        responses.append(plane(layer * _gaussian(radial)))
        for scale in SCALES:
            laplacian = -(scale**2) * radial * _gaussian(scale**2 * radial)
            responses.append(np.arcsinh(plane(layer * laplacian) / FAINT))
    return np.stack(responses, axis=-1)


def _gaussian(square: Floats) -> Floats:
    return np.exp(-np.minimum(square, 60) / 2)  # the cap avoids denormal numbers, which are slow


@record
class Codebook:
    """Centres found by k-means, (words, F), in units of each feature's `deviation`, (F,)."""

    words: Floats
    deviation: Floats

    @classmethod
    def learn(cls, samples: Floats, size: int, rng: np.random.Generator) -> Self:
        """At most `size` words for samples (S, F); fewer if the samples are too much alike."""
        deviation = np.maximum(samples.std(axis=0), np.float32(1e-3))  # not to magnify rounding
        scaled = samples / deviation
        start = rng.choice(scaled, min(size, len(scaled)), replace=False)
        return cls(kmeans(scaled, start, thresh=1e-3)[0], deviation)

    def nearest(self, values: Floats) -> Ints:
        """The word of each pixel: (H, W, F) to (H, W)."""
        return np.array([vq(row / self.deviation, self.words, False)[0] for row in values])
