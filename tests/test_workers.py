import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import numpy as np
import pytest

import refimpl
from refimpl import ContextForest, ContourForest, InputError
from refimpl.base import processes
from refimpl.base.workers import Workers
from refimpl.demo.scenes import landscape
from refimpl.files.output import atomic_write
from refimpl.forest.canvas import Canvas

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


def fail_first(ran, item):
    ran.append(item)
    if item == 0:
        raise ZeroDivisionError
    time.sleep(0.2)


def test_a_failed_task_cancels_the_rest_on_any_executor():
    ran = []
    with ThreadPoolExecutor(1) as executor, pytest.raises(ZeroDivisionError):
        Workers(20, executor).map(partial(fail_first, ran), range(20), "items")
    assert len(ran) < 10


def test_a_late_failure_does_not_wait_for_an_early_task():
    released = threading.Event()
    with ThreadPoolExecutor(2) as executor:
        with pytest.raises(ZeroDivisionError):
            Workers(2, executor).map(lambda n: 1 / n and released.wait(), [1, 0], "items")
        released.set()


def script(tmp_path, method, *lines):
    path = tmp_path / "script.py"
    start = f"import multiprocessing; multiprocessing.set_start_method({method!r}, force=True)"
    imports = "import functools, os, time; from refimpl.base.workers import Workers"
    path.write_text("\n".join([start, imports, *lines]))
    environment = os.environ | {"PYTHONPATH": str(Path(refimpl.__file__).parents[1])}
    return subprocess.Popen([sys.executable, path], stdout=PIPE, stderr=PIPE, env=environment)


def test_a_script_with_no_main_guard_fails_and_does_not_hang(tmp_path):
    work = "Workers(2).map(functools.partial(bytes.count, bytes(10**7)), [1, 2], 'items')"
    with script(tmp_path, "spawn", work) as parent:
        try:
            assert b"__main__" in parent.communicate(timeout=60)[1]
        finally:
            parent.kill()
    assert parent.returncode == 1


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_end_when_their_parent_is_killed(method, tmp_path):
    nap = "def nap(seconds): os.write(1, b'.'); time.sleep(seconds)"
    work = "if __name__ == '__main__': Workers(2).map(nap, [90, 90], 'naps')"
    with script(tmp_path, method, nap, work) as parent:
        assert parent.stdout.read(2) == b".."
        parent.kill()
        parent.communicate(timeout=30)  # the pipes close only when the workers have gone


def test_windows_gets_no_more_processes_than_it_can_wait_on(monkeypatch):
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(processes, "ProcessPoolExecutor", lambda jobs, **_: nullcontext(jobs))
    with processes.pool_for(abs, 128) as size:
        assert size == 61


def test_a_record_aligns_the_arrays_that_it_is_sent():
    odd = np.frombuffer(bytes(range(9)), np.int16, offset=1).reshape(2, 2, 1)
    buffers = []
    message = pickle.dumps(Canvas(odd, np.arange(4)), protocol=5, buffer_callback=buffers.append)
    received = pickle.loads(message, buffers=buffers).values
    assert received.flags.aligned and not odd.flags.aligned and (received == odd).all()
