import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from distributed import LocalCluster
from naive_masks import save

from betastar import InputError, rank_maps, rank_masks, render, spelling
from betastar.core import threads
from betastar.counting.images import workers


@pytest.fixture
def folders(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.chdir(tmp_path)
    for side in ("truth", "a", "b", "c"):
        save(tmp_path / side, {f"{number}.png": rng.random((12, 12)) < 0.2 for number in range(12)})
    return "truth", ["a", "b", "c"]


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(workers, "ALONE_SECONDS", 0)


def processes(jobs):
    with workers.Workers(jobs) as pool:
        return set(pool.map(lambda _: os.getpid(), range(9), 9, "")) - {os.getpid()}


def test_a_short_job_starts_no_process():
    assert not processes(2)


def test_a_long_job_does_unless_told_not_to(eager):
    assert processes(2)
    assert not processes(1)


@pytest.mark.parametrize(("jobs", "in_memory"), [(None, True), (1, True), (1, False), (2, False)])
def test_threads_are_used_only_here_and_if_the_cores_are_not_limited(eager, jobs, in_memory):
    with workers.Workers(jobs, in_memory=in_memory) as pool:
        used = set(pool.map(lambda _: threads.threads(), range(4), 4, ""))
    assert used == {threads.THREADS if jobs is None else 1}
    assert threads.threads() == threads.THREADS


@pytest.mark.parametrize("rank", [rank_masks, rank_maps])
def test_processes_give_the_same_result(folders, eager, rank):
    assert render(rank(*folders, jobs=2, progress=True), "json") == render(rank(*folders, jobs=1), "json")


def test_an_error_in_a_process_names_the_file(folders, eager, tmp_path):
    (tmp_path / "b" / "7.png").write_text("not an image")
    with pytest.raises(InputError, match=r"7\.png"):
        rank_masks(*folders, jobs=2)


def test_a_stop_in_a_process_keeps_its_answers(cli, folders, eager, tmp_path):
    (tmp_path / "b" / "7.png").unlink()
    save(tmp_path / "b", {"7.jpg": np.full((12, 12), 100, np.uint8)})
    with pytest.raises(InputError) as stop:
        rank_masks(*folders, jobs=2)
    assert stop.value.answers == [{"positive": ["b=100-255"]}]
    assert cli.answers("masks", "truth", "a", "b", "--jobs", 2) == [["--positive", "b=100-255"]]


def test_a_dask_cluster_gives_the_same_result(folders, tmp_path):
    quiet = {
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", **quiet) as cluster:
        for rank in (rank_masks, rank_maps):
            found = rank(*folders, scheduler=cluster.scheduler_address)
            assert render(found, "json") == render(rank(*folders), "json")
        for options in ({"each_class": True, "match": "cover"}, {"instances": True, "roi": "c"}):
            found = rank_masks(*folders, scheduler=cluster.scheduler_address, **options)
            assert render(found, "json") == render(rank_masks(*folders, **options), "json")
        chosen = rank_maps(*folders, resamples=20, scheduler=cluster.scheduler_address)
        assert render(chosen, "json") == render(rank_maps(*folders, resamples=20), "json")
        applied = rank_maps(*folders, thresholds=chosen, scheduler=cluster.scheduler_address)
        assert [each.counts for each in applied.scorers] == [each.counts for each in chosen.scorers]
        assert cluster.scheduler.n_tasks >= 12
        (tmp_path / "b" / "7.png").write_text("not an image")
        with pytest.raises(InputError, match=r"7\.png"):
            rank_masks(*folders, scheduler=cluster.scheduler_address)


def test_a_worker_spells_options_as_its_parent_does(eager):
    with spelling.for_shell(), workers.Workers(2) as pool:
        assert set(pool.map(spelling.option, ["min_area"] * 4, 4, "")) == {"--min-area"}


def test_a_killed_worker_is_told_in_words(eager):
    with pytest.raises(ChildProcessError, match=r"killed.*jobs=1"), workers.Workers(2) as pool:
        list(pool.map(os._exit, [1] * 4, 4, ""))


BUSY = """
import time
from betastar.core import threads
from betastar.counting.images import workers

def work(number):
    print("started", flush=True)
    time.sleep(60)

workers.ALONE_SECONDS = 0
with workers.Workers(3) as pool:
    list(pool.map(work, range(2), 2, ""))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs orphans to be adopted")
def test_busy_and_idle_workers_end_with_a_killed_parent():
    with subprocess.Popen([sys.executable, "-c", BUSY], stdout=-1, stderr=subprocess.DEVNULL) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(children) >= 3
    for _ in range(300):
        if not any(map(is_alive, children)):
            return
        time.sleep(0.1)
    pytest.fail("A worker outlived its parent.")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
