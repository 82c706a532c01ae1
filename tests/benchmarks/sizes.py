"""Every command on small and large inputs: python -m tests.benchmarks.sizes MSRC [METHOD...]

Prints CPU seconds, start-up included, and peak memory. Large photos are an MSRC test image,
enlarged, with added noise.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from refimpl.files.datasets.folders import pair_files

SIZES = {"320 x 213": (320, 213), "x 10": (1012, 674), "12 MP": (4243, 2828)}


def measure(*words):
    command = [sys.executable, "-m", "refimpl", *map(str, words), "--jobs", "1", "--overwrite"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1e3:.0f} MB"


def photos(source, folder):
    for index, size in enumerate(SIZES.values()):
        pixels = np.array(Image.open(source).resize(size), np.int16)
        pixels += np.random.default_rng(0).integers(-3, 4, pixels.shape, np.int16)
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / f"{index}.jpg")
    return sorted(folder.glob("*.jpg"))


def linked(pairs, copies, folder):
    for side, paths in zip(("images", "masks"), zip(*pairs)):
        (folder / side).mkdir(parents=True)
        for index, path in enumerate(paths * copies):
            (folder / side / f"{index}{path.suffix}").symlink_to(path.resolve())
    return folder / "images", folder / "masks"


def main(root, *methods):
    training, test = (
        pair_files(Path(root, "Images"), Path(root, "GroundTruth"), Path(root, f"{split}.txt"))
        for split in ("Train", "Test")
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1) as pool:  # or each command would inherit this peak of memory
            inputs = pool.submit(photos, test[0][0], folder).result()
        out, model = folder / "out", folder / "model.npz"
        print("command |", " | ".join(SIZES))
        for method in methods or ("scrf", "refined", "context", "structured", "rf2", "combined"):
            if method in ("scrf", "refined"):
                for command in "contours", "regions":
                    cells = [measure(command, x, "-o", out, "--method", method) for x in inputs]
                    print(command, method, "|", " | ".join(cells), flush=True)
                continue
            sets = [(training[::70], 1), (training[::7], 1)]
            sets += [(training, 10), (training, 1)] if method == "context" else []
            for pairs, copies in sets:
                data = linked(pairs, copies, folder / f"{method}{len(pairs) * copies}")
                cost = measure("train", *data, "-o", model, "--classes=msrc21", "--method", method)
                print(f"train {method}, {len(pairs) * copies} images | {cost}", flush=True)
            cells = [measure("predict", model, x, "-o", out, "--scale=fit") for x in inputs]
            print("predict", method, "|", " | ".join(cells), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
