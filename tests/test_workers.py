import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from refimpl import ContextForest, ContourForest, InputError
from refimpl.base.workers import Workers
from refimpl.demo.scenes import landscape
from refimpl.files.output import atomic_write

IMAGES, MASKS = zip(*(landscape(np.random.default_rng(seed), (40, 56)) for seed in range(4)))


@pytest.mark.parametrize("jobs", [None, 2])
def test_results_keep_their_order_and_progress_is_told(jobs):
    heard = []
    workers = Workers(jobs, progress=lambda *news: heard.append(news))
    assert workers.map(abs, [-3, 1, -2], "numbers") == [3, 1, 2]
    assert heard == [("numbers", done, 3) for done in range(4)]


def write_slowly_or_fail(path):
    if path.name == "fail":
        while not any(path.parent.iterdir()):
            time.sleep(0.01)
        time.sleep(0.1)
        raise KeyboardInterrupt
    with atomic_write(path):
        time.sleep(60)


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot be stopped gently there")
def test_a_stopped_worker_leaves_no_half_written_file(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        Workers(2).map(write_slowly_or_fail, [tmp_path / "fail", tmp_path / "slow"], "files")
    assert not any(tmp_path.iterdir())


def test_a_senseless_number_of_jobs_is_refused():
    with pytest.raises(InputError, match="1 or more"):
        Workers(jobs=0)


def test_the_training_set_does_not_travel_once_for_each_tree():
    class Weighing(ThreadPoolExecutor):
        sent = 0

        def submit(self, *task):
            self.sent += len(pickle.dumps(task))
            return super().submit(*task)

    def bytes_sent(trees):
        with Weighing(1) as executor:
            ContextForest(trees=trees, samples=50).fit(IMAGES, MASKS, jobs=2, executor=executor)
        return executor.sent

    assert bytes_sent(12) < 1.01 * bytes_sent(2)


def test_a_dask_cluster_gives_the_results_of_one_process():
    distributed = pytest.importorskip("distributed")
    alone, forest = ContextForest(trees=4).fit(IMAGES, MASKS), ContourForest(trees=2)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        executor = client.get_executor(pure=False)
        model = ContextForest(trees=4).fit(IMAGES, MASKS, executor=executor)
        labels = model.predict_many(IMAGES, executor=executor)
        contours = forest.contours(IMAGES[0], executor=executor)
    assert (model.predict_proba(IMAGES[0]) == alone.predict_proba(IMAGES[0])).all()
    assert np.array_equal(labels, [alone.predict(image) for image in IMAGES])
    assert (contours == forest.contours(IMAGES[0])).all()
