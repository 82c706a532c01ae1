"""Generated scenes with known labels. Each function returns a float image and its mask."""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Bools, Floats, Ints

SKY, HILL, GRASS, BALL = range(4)

# Each scene's classes by increasing id, with the colours that figures give them.
BLUE, BROWN, GREEN, RED = (110, 170, 240), (140, 100, 70), (70, 165, 75), (225, 60, 50)
YELLOW, SLATE = (250, 215, 70), (85, 90, 105)
LANDSCAPE = {"sky": BLUE, "hill": BROWN, "grass": GREEN, "ball": RED}
LOOK_ALIKES = {"water": BLUE, "grass": GREEN, "boat": RED, "sheep": YELLOW}
MEMBRANES = {"cell": (235, 225, 205), "membrane": (120, 60, 160), "organelle": GREEN}
STREET = {"sky": BLUE, "house": BROWN, "road": SLATE, "car": RED, "pole": YELLOW}


def interleaved_mixtures(rng: np.random.Generator, side: int = 128) -> tuple[Floats, Ints]:
    """Fig. 2 of SCRF: a disc of greys 0 and 3 on a ground of greys 1 and 2."""
    inside = disc((side, side), (side / 2, side / 2), radius=0.38 * side)  # 45% of the area
    coin = rng.integers(2, size=inside.shape)
    grey = np.where(inside, 3 * coin, 1 + coin) + rng.normal(0, 0.1, inside.shape)
    return (grey - grey.min()) / np.ptp(grey), inside.astype(int)


def landscape(rng: np.random.Generator, shape: tuple[int, int] = (120, 160)) -> tuple[Floats, Ints]:
    """Sky, hills, grass and two balls, each with its own texture, under an uneven light."""
    height, width = shape
    y, x = np.indices(shape) / np.reshape(shape, (2, 1, 1))
    mask = np.full(shape, SKY)
    mask[y > 0.35 + 0.1 * np.sin(7 * x + rng.uniform(0, 6))] = HILL
    mask[y > 0.62 + 0.04 * np.sin(4 * x + rng.uniform(0, 6))] = GRASS
    for left in (0.15, 0.6):
        centre = height * rng.uniform(0.55, 0.8), width * rng.uniform(left, left + 0.25)
        mask[disc(shape, centre, height * rng.uniform(0.1, 0.16))] = BALL

    colours = np.array([[0.55, 0.7, 0.9], [0.45, 0.42, 0.38], [0.3, 0.55, 0.25], [0.8, 0.35, 0.25]])
    grains = [(0.03, (4, 9)), (0.07, (1.5, 1.5)), (0.09, (1.5, 0.5)), (0.04, (1, 1))]
    textures = np.array([strength * noise(rng, shape, blur) for strength, blur in grains])
    shade = np.choose(mask, textures) + 0.03 * noise(rng, shape, (20, 20))
    image = colours[mask] + shade[..., None] + rng.normal(0, 0.015, (*shape, 3))
    return image.clip(0, 1), mask


def disc(shape: tuple[int, ...], centre: tuple[float, float] | Floats, radius: float) -> Bools:
    rows, columns = np.indices(shape)
    return np.hypot(rows - centre[0], columns - centre[1]) < radius


def noise(rng: np.random.Generator, shape: tuple[int, int], blur: tuple[float, float]) -> Floats:
    """Smooth noise with deviation 1."""
    field = ndimage.gaussian_filter(rng.normal(size=shape), blur)
    return (field - field.mean()) / field.std()


def look_alikes(rng: np.random.Generator, at_sea: bool, side: int = 96) -> tuple[Floats, Ints]:
    """A pale disc on water is a boat (class 2); the very same disc on grass is a sheep (3)."""
    shape = side, side
    inside = disc(shape, side * rng.uniform(0.4, 0.6, 2), 0.3 * side)
    ground = (0.2, 0.4, 0.7) if at_sea else (0.3, 0.55, 0.25)
    image = np.where(inside[..., None], 0.8, ground) + 0.04 * noise(rng, shape, (1, 1))[..., None]
    return image.clip(0, 1), 2 * inside + (0 if at_sea else 1)


def membranes(rng: np.random.Generator, side: int = 256) -> tuple[Floats, Ints]:
    """A noisy grey micrograph: cells (0), thin dark membranes (1), and dark organelles (2)."""
    shape = side, side
    seeds = rng.random(shape) < 1 / 900
    _, nearest = ndimage.distance_transform_edt(~seeds, return_indices=True)
    warp = np.indices(shape) + [2 * noise(rng, shape, (6, 6)) for _ in range(2)]
    cells = ndimage.map_coordinates(nearest[0] * side + nearest[1], warp, order=0, mode="nearest")
    mask = 2 * (noise(rng, shape, (3, 3)) > 1.6)
    mask[ndimage.maximum_filter(cells, 4) != ndimage.minimum_filter(cells, 4)] = 1
    grey = ndimage.gaussian_filter(np.where(mask > 0, 0.35, 0.6), 1)
    grey += 0.05 * noise(rng, shape, (15, 15)) + 0.08 * noise(rng, shape, (0.6, 0.6))
    return grey.clip(0, 1), mask


def street(rng: np.random.Generator, shape: tuple[int, int] = (240, 320)) -> tuple[Floats, Ints]:
    """Sky, houses, road, cars and thin poles (0 to 4). Houses, road and poles are all greyish."""
    height, width = shape
    y, x = np.indices(shape) / np.reshape(shape, (2, 1, 1))
    horizon, roofs = rng.uniform(0.5, 0.65), rng.uniform(0.1, 0.45, 6)
    mask = (y > roofs[(6 * x).astype(int)]).astype(int) + (y > horizon)
    colours = np.array([[0.7, 0.78, 0.9], [0.5, 0.46, 0.43], [0.45, 0.45, 0.45]])
    image = colours[mask] + np.choose(mask, rng.normal(0, 0.06, 3))[..., None]
    image[(mask == 1) & (y * 14 % 1 < 0.4) & (x * 24 % 1 < 0.4)] *= 0.7
    for kind, tall, wide in [(3, 0.1, 0.16)] * 2 + [(4, 0.4, 0.012)] * 3:
        foot, left = horizon + rng.uniform(0.05, 0.25), rng.uniform(0, 1 - wide)
        box = (y < foot) & (y > foot - tall) & (x > left) & (x < left + wide)
        mask[box], image[box] = (
            kind,
            rng.uniform(0.1, 0.8, 3) if kind == 3 else rng.uniform(0.2, 0.4),
        )
    image += 0.03 * noise(rng, shape, (1, 1))[..., None] + rng.normal(0, 0.02, (height, width, 3))
    return image.clip(0, 1), mask


def scribbled(mask: Ints, rng: np.random.Generator, strokes: int = 3) -> Ints:
    """A few short strokes in each class, well inside it. The rest is unlabelled."""
    drawn = np.full(mask.shape, -1)
    rows, columns = np.indices(mask.shape)
    for label in np.unique(mask):
        depth = ndimage.distance_transform_edt(mask == label)
        inner = depth >= min(depth.max(), 3)
        for centre in rng.choice(np.argwhere(inner), strokes):
            angle = rng.uniform(0, np.pi)
            aside = (rows - centre[0]) * np.cos(angle) - (columns - centre[1]) * np.sin(angle)
            drawn[inner & (np.abs(aside) < 1.5) & disc(mask.shape, centre, len(mask) / 6)] = label
    return drawn
