"""The README's picture. The photo is by Rachel Michetti, under CC0, and scikit-image ships it."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from refimpl import ContextForest, RefinedContours
from refimpl.imaging.drawing import dark_lines, outlined, overlay, paint, panels
from refimpl.imaging.hierarchy import region_hierarchy
from refimpl.imaging.resizing import resize_bytes, resize_labels

CLASSES = {
    "table": (70, 165, 75),
    "cup and saucer": (110, 170, 240),
    "coffee": (250, 215, 70),
    "spoon": (190, 70, 220),
}
STROKES = [  # a class, and the (x, y) of a line through it, in the photo's 600 × 400 pixels
    (0, [(20, 380), (40, 150), (130, 30)]),
    (0, [(450, 30), (560, 130), (540, 330), (430, 385)]),
    (0, [(70, 330), (130, 375), (200, 394)]),
    (0, [(15, 70), (60, 15)]),
    (0, [(380, 8), (430, 20)]),
    (1, [(195, 150), (205, 175)]),
    (1, [(120, 170), (100, 250), (160, 330), (280, 365), (400, 335), (455, 250), (440, 160)]),
    (1, [(185, 110), (230, 45), (320, 35), (385, 80), (395, 130)]),
    (1, [(200, 190), (240, 240), (210, 275), (280, 300)]),
    (1, [(300, 255), (300, 290), (250, 325), (330, 335)]),
    (0, [(290, 6), (350, 12)]),
    (0, [(440, 392), (490, 340)]),
    (1, [(250, 75), (330, 75)]),
    (2, [(215, 135), (280, 108), (355, 135), (290, 170)]),
    (3, [(385, 225), (345, 260), (340, 300), (375, 310), (392, 275)]),
]
STROKE_WIDTH, SHRINK, REGIONS = 9, 2, 12


def photo_figure() -> Image.Image:
    from skimage.data import coffee  # only this picture needs the `peers` extra

    photo = coffee()
    sheet = Image.new("I", photo.shape[1::-1], -1)
    for label, points in STROKES:
        ImageDraw.Draw(sheet).line(points, label, STROKE_WIDTH, joint="curve")
    strokes, colours = np.array(sheet), np.array(list(CLASSES.values()))
    contours = RefinedContours().contours(photo)
    labels = ContextForest().fit([photo], [strokes]).predict(photo)

    shape = len(photo) // SHRINK, photo.shape[1] // SHRINK
    small, regions = resize_bytes(photo, shape), region_hierarchy(contours).cut(REGIONS)
    strokes, labels, regions = (resize_labels(each, shape) for each in (strokes, labels, regions))
    lines = resize_labels(ndimage.maximum_filter(contours, SHRINK), shape)  # so that none is lost
    pictures = {
        "a photo": small,
        "its contours, with no training": dark_lines(lines),
        "its main regions": outlined(small, regions),
        "a few strokes": np.where(strokes[..., None] < 0, small, paint(strokes, colours)),
        "labels, learned from the strokes": paint(labels, colours),
        "the labels over the photo": overlay(small, paint(labels, colours)),
    }
    return Image.fromarray(panels(pictures, 3, shape[1], CLASSES))
