"""Two jobs beside one, by the clock, best of several: python -m tests.benchmarks.jobs MSRC"""

import sys
import timeit

from distributed import Client

from refimpl import ContextForest, ContourForest
from refimpl.files.datasets.msrc import read_split


def main(root):
    training, (images, _) = read_split(root, "Train"), read_split(root, "Test")
    model = ContextForest()
    work = {
        "ContextForest.fit": lambda **where: model.fit(*training, **where),
        "predict_many": lambda **where: model.predict_many(images, **where),
        "contours": lambda **where: ContourForest().contours(images[0], **where),
    }

    def seconds(name, **where):
        repeat = 6 if name == "contours" else 2  # one image is over in a second
        return min(timeit.repeat(lambda: work[name](**where), number=1, repeat=repeat))

    alone = {name: seconds(name) for name in work}
    for name in work:
        print(f"{name}: {alone[name]:.1f} s; two jobs {alone[name] / seconds(name, jobs=2):.2f}x")
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        executor = client.get_executor(pure=False)
        for name in work:
            print(f"{name}: Dask {alone[name] / seconds(name, jobs=2, executor=executor):.2f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
