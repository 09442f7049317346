"""Streams that come and go."""

import json
import os
import queue
import socket
import time
import weakref
from urllib.request import urlopen

import pytest
from support import (
    FRAMES,
    TIMEOUT,
    HeldStep,
    hidden_files,
    make_clip,
    outcome_of,
    records_of,
    start_script,
    wait_for,
)

import pulvinar

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture
def engine():
    with pulvinar.Engine(devices="cpu") as made:
        yield made


def test_streams_come_and_go_while_another_waits(engine, clip, from_program):
    held, seen = engine.add(clip, results=True), []
    assert engine.add(clip, meta="{stream}.jsonl").wait().meta == "1.jsonl"
    called = engine.add(clip, on_result=seen.append)
    assert (called.wait().frames, called.number, called.ended) == (FRAMES, 2, True)
    assert [(each.stream, each.frame) for each in seen] == [(2, n) for n in range(FRAMES)]
    assert (engine.streams, held.ended, held.report) == ([held], False, None)
    with pytest.raises(TimeoutError):
        held.wait(timeout=0.01)
    assert [result.json() for result in held] == from_program[1]
    assert (held.wait(timeout=0).status, engine.streams) == ("done", [])
    assert os.listdir() == ["1.jsonl"]


def test_a_streams_keywords_win_over_the_engines(clip):
    with pulvinar.Engine(size=48, pixels=True, steps={"a": HeldStep(at=None)}) as engine:
        plain = next(engine.add(clip, results=True, size=None))
        own = next(
            engine.add(clip, results=True, size=96, pixels=False, steps={"b": HeldStep(at=None)})
        )
        cropped = next(engine.reframe(clip, results=True, aspect="1:1"))
    assert (plain.map.shape, plain.stages, plain.pixels.shape) == ((32, 48), {"a": 0}, (64, 96, 3))
    assert (own.map.shape, own.stages) == ((64, 96), {"b": 0})
    assert (cropped.map.shape, cropped.stages, cropped.crop.width) == ((32, 48), {"a": 0}, 64)
    with pytest.raises(pulvinar.UsageError, match="no pixels"):
        _ = own.pixels


@pytest.mark.parametrize("mix_streams", [False, True])
def test_streams_share_the_engines_step(clip, mix_streams):
    batches = []
    step = pulvinar.Step(lambda batch: batches.append(batch.results), mix_streams=mix_streams)
    with pulvinar.Engine(steps={"seen": step}, meta="{stream}.jsonl") as engine:
        for stream in [engine.add(clip) for _ in range(3)]:
            stream.wait()
    for number in range(3):
        frames = [each.frame for batch in batches for each in batch if each.stream == number]
        assert frames == list(range(FRAMES))
    assert mix_streams or all(len({each.stream for each in batch}) == 1 for batch in batches)


def test_a_mixed_batch_has_maps_of_one_size(clip):
    shapes = set()

    def step(batch):
        time.sleep(0.02)  # So that both streams are waiting.
        shapes.add(batch.maps.shape[2])

    with pulvinar.Engine(steps={"maps": pulvinar.Step(step, mix_streams=True)}) as engine:
        for stream in [engine.add(clip, size=size, meta=f"{size}.jsonl") for size in (48, 64)]:
            stream.wait()
    assert shapes == {48, 64}


def test_a_stopped_camera_leaves_the_metrics(long_clip):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def cameras():
        with urlopen(f"http://{address}/metrics", timeout=TIMEOUT) as answer:
            return answer.read().count(b"pulvinar_stream_up{")

    with pulvinar.Engine(serve=address) as engine:
        camera = engine.add(long_clip, realtime=True, results=True)
        next(camera)
        assert cameras() == 1
        camera.stop()
        camera.wait()
        assert cameras() == 0


def test_stop_and_close_finish_the_outputs(engine, long_clip, tmp_path):
    first, second = (engine.add(long_clip, results=True, meta="{stream}.jsonl") for _ in range(2))
    next(first), next(second)
    first.stop()
    assert (first.wait().status, list(first), second.ended) == ("interrupted", [], False)
    engine.close()
    for report in (first.report, second.report):
        assert 0 < report.frames == len(records_of(report.meta))
    assert hidden_files(tmp_path) == []
    with pytest.raises(pulvinar.UsageError, match="closed"):
        engine.add(long_clip)


def test_a_failure_is_raised_by_its_stream_alone(engine, clip):
    missing = engine.add("missing.mp4", results=True)
    broken = engine.add(clip, meta="a.jsonl", steps={"mine": lambda batch: 1 / 0})
    with pytest.raises(pulvinar.RunError, match="missing.mp4"):
        next(missing)
    with pytest.raises(pulvinar.RunError, match="'mine' failed: ZeroDivisionError") as caught:
        broken.wait()
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert broken.report.status == "failed"
    assert engine.add(clip, meta="a.jsonl").wait().status == "done"


def test_a_callback_may_add_a_stream_but_not_wait_for_its_own(engine, clip, long_clip):
    own, added = queue.Queue(), []

    def on_result(_):
        added.append(engine.add(clip, meta="a.jsonl"))
        own.get().wait()

    own.put(stream := engine.add(long_clip, on_result=on_result))
    with pytest.raises(pulvinar.UsageError, match="cannot wait"):
        stream.wait()
    assert stream.report.status == "interrupted"
    assert [each.wait().frames for each in added] == [FRAMES]


def test_a_callback_may_close_the_engine(engine, long_clip):
    stream = engine.add(long_clip, on_result=lambda _: engine.close())
    assert stream.wait(TIMEOUT).status == "interrupted"


def test_a_dropped_stream_runs_to_its_end_and_releases_its_callback(engine, clip):
    frames = []

    def on_result(result):
        frames.append(json.loads(result.json())["frame"])

    reference = weakref.ref(on_result)
    engine.add(clip, on_result=on_result)
    del on_result
    wait_for(lambda: reference() is None)
    assert frames == list(range(FRAMES))


def test_bad_requests_start_nothing(engine, clip):
    for keywords in ({"opactiy": 1}, {"devices": "cpu,cpu"}, {"on_result": 1}, {"pixels": "gpu"}):
        with pytest.raises(pulvinar.UsageError):
            engine.add(clip, **keywords)
    stream = engine.add(clip, meta="a.jsonl")
    assert stream.number == 0
    with pytest.raises(pulvinar.UsageError, match="results=True"):
        next(stream)
    with pytest.raises(pulvinar.UsageError, match="recognize"):
        _ = stream.recogniser


def test_messages_go_to_logging_while_nobody_waits(engine, caplog):
    whole = make_clip("whole.mkv", frames=50)
    os.truncate(whole, os.path.getsize(whole) * 2 // 3)
    engine.add(whole, meta="a.jsonl")
    assert wait_for(lambda: "truncated" in caplog.text)


def test_ctrl_c_ends_a_wait_and_exit_finishes_the_outputs(long_clip, tmp_path):
    script = """
        import os, signal, sys, threading, pulvinar
        signal.signal(signal.SIGINT, signal.default_int_handler)
        engine = pulvinar.Engine(trace="trace.json")
        stream = engine.add(sys.argv[1], meta="a.jsonl", results=True)
        next(stream)
        try:
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
            stream.wait()
        except KeyboardInterrupt:
            print(stream.ended)
    """
    assert outcome_of(start_script(script, long_clip)) == (0, "False\n", "")
    assert records_of("a.jsonl") and json.loads((tmp_path / "trace.json").read_text())
    assert hidden_files(tmp_path) == []
