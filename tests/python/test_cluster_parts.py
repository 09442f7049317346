"""What can be shown of the cluster without starting Ray."""

import os
import shutil
import subprocess
import sys
import threading
import time

import pytest
from support import FRAMES, hidden_files, outcome_of, start_script

import pulvinar
from pulvinar._options import native_options
from pulvinar.cluster._claim import Claim
from pulvinar.cluster._connection import WorkerGroup, worker_group_for
from pulvinar.cluster._tasks import list_tasks
from pulvinar.cluster._worker import Worker, reserve_cores


@pytest.fixture
def task(clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(clip, "clip.mp4")
    return list_tasks(["clip.mp4"], native_options({"meta": "a.jsonl", "maps": "a.npy"}))[0]


def work_on(task):
    return Worker({}, cores=0).run(task)


def die_after_the_first_output():
    script = """
        import os, pathlib
        from pulvinar.cluster._claim import Claim
        from pulvinar.cluster._tasks import Task
        with Claim(Task(None, "", {"meta": "a.jsonl", "maps": "a.npy"})).held():
            pathlib.Path("a.jsonl").write_text("first")
            pathlib.Path(".a.npy.12-0.part").touch()
            os._exit(9)
    """
    assert outcome_of(start_script(script))[0] == 9


def test_a_task_is_done_once(task):
    assert [work_on(task).status for _ in range(2)] == ["done", "skipped"]


def test_a_worker_killed_between_two_outputs_is_made_good(task, tmp_path):
    die_after_the_first_output()
    (tmp_path / ".a.npy.old.12-0.part").touch()  # That of another output.
    assert work_on(task).status == "done"
    assert len((tmp_path / "a.jsonl").read_text().splitlines()) == FRAMES
    assert hidden_files(tmp_path) == [".a.npy.old.12-0.part"]


def test_half_of_the_outputs_stay_unfinished_after_cleaning_up(task, tmp_path):
    (tmp_path / "a.npy").write_text("of an earlier run")
    Claim(task).give_up_outputs()
    die_after_the_first_output()
    Claim(task).clean_up(time.monotonic() + 60)
    assert hidden_files(tmp_path) == [Claim(task).marker.name]
    assert not Claim(task).is_finished()


def test_a_file_of_the_users_is_replaced_only_when_asked(task, tmp_path):
    (tmp_path / "a.npy").write_text("mine")
    assert "already exists" in work_on(task).error
    assert (tmp_path / "a.npy").read_text() == "mine"
    Claim(task).give_up_outputs()
    assert work_on(task).status == "done"


def test_what_an_interrupted_run_cut_short_is_made_again(task):
    work_on(task)
    try:
        for name in ("a.jsonl", "a.npy"):
            os.setxattr(name, "user.pulvinar.unfinished", b"1")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    assert [work_on(task).status for _ in range(2)] == ["done", "skipped"]


def test_of_workers_with_one_task_only_one_does_it(task):
    statuses = []
    threads = [
        threading.Thread(target=lambda: statuses.append(work_on(task).status)) for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(statuses) == ["done", "skipped", "skipped", "skipped"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-", "--meta", "a.jsonl"], "takes files"),
        (["clip.mp4", "--meta", "-"], "one file for each"),
        (["clip.mp4", "-o", "f%04d.png"], "one file for each"),
        (["clip.mp4", "other.mp4", "--meta", "all.jsonl"], "cannot share --meta"),
        (["clip.mp4", "-o", "clip.mp4"], "input"),
        (["clip.mp4", "--opacity", "2"], "opacity"),
        (["clip.mp4", "--config", "a.toml"], "for one machine"),
        (["clip.mp4", "--workers", "0"], "from 1"),
    ],
)
def test_wrong_usage_is_refused_before_ray_starts(task, tmp_path, arguments, message):
    (tmp_path / "a.toml").write_text("devices = ['cpu']")
    command = [sys.executable, "-m", "pulvinar.cluster", "--address", "local", *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_there_is_a_worker_for_each_gpu_or_group_of_cores():
    nodes = [{"CPU": 16, "GPU": 2}, {"CPU": 10}, {"CPU": 0}]
    assert worker_group_for(nodes, False, None, None) == WorkerGroup(2, gpus_each=1, cores_each=1)
    assert worker_group_for(nodes, True, None, None) == WorkerGroup(6, gpus_each=0, cores_each=4)
    assert worker_group_for([{"CPU": 2}], False, None, None) == WorkerGroup(
        1, gpus_each=0, cores_each=2
    )
    assert worker_group_for([{}], False, None, 9) == WorkerGroup(9, gpus_each=0, cores_each=4)
    with pytest.raises(pulvinar.UsageError, match="lower --cores"):
        worker_group_for(nodes, True, 32, None)


def test_no_core_is_reserved_twice(monkeypatch):
    first = 10**6 + 10 * os.getpid()  # No other test's workers have these.
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(first, first + 5)))
    groups = [reserve_cores(count) for count in (2, 2, 2, 1)]
    assert [[core - first for core in group] for group in groups] == [[0, 1], [2, 3], [], [4]]
    for group in groups:
        for name in group.values():
            name.close()
