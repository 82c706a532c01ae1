"""The MSRC-21 data set (Microsoft Research Cambridge), with the split of Shotton et al., 2006."""

from pathlib import Path

from refimpl.arrays import Array, Ints
from refimpl.files.datasets.folders import pair_files
from refimpl.files.images import read_image, require_same_size
from refimpl.files.masks import read_masks
from refimpl.files.masks.classes import MSRC21
from refimpl.files.reading import PathLike

CLASS_NAMES = tuple(MSRC21)


def read_split(root: PathLike, name: str) -> tuple[list[Array], list[Ints]]:
    """The images and masks of "Train", "Validation" or "Test", sorted by stem.

    `root` holds `Images/`, `GroundTruth/` and `<name>.txt`. Masks are int16: an index into
    `CLASS_NAMES`, or -1 where unlabelled.
    """
    pairs = pair_files(Path(root, "Images"), Path(root, "GroundTruth"), Path(root, f"{name}.txt"))
    images = [read_image(image_path) for image_path, _ in pairs]
    masks, _ = read_masks([mask_path for _, mask_path in pairs], "msrc21")
    for (image_path, mask_path), image, mask in zip(pairs, images, masks):
        require_same_size(image_path, image, mask_path, mask)
    return images, masks
