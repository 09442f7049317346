"""A callable as a stage."""

import signal
import threading
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import (
    FRAMES,
    TIMEOUT,
    HeldStep,
    hidden_files,
    outcome_of,
    package_threads,
    records_of,
    start_script,
    wait_for,
)

import pulvinar
from pulvinar import Step

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def test_a_step_gets_every_frame_and_its_values_reach_the_records(clip, from_program):
    batches = []

    def first(batch):
        batches.append(batch)
        return [{"n": np.int64(each.frame), "at": np.float32([1, 0.5])} for each in batch.results]

    steps = {
        "first": Step(first, batch=3),
        "second": lambda batch: np.array([each.stages["first"]["n"] for each in batch.results]) * 2,
        "silent": lambda batch: None,
    }
    options = {"stages": "edges", "meta": "a.jsonl", "devices": "cpu"}
    results = list(pulvinar.analyse(clip, steps=steps, pixels=True, **options))
    for n, (result, record) in enumerate(zip(results, records_of("a.jsonl"), strict=True)):
        assert result.stages == record["stages"]
        assert list(result.stages.values())[1:] == [{"n": n, "at": [1, 0.5]}, 2 * n, None]
    assert max(map(len, batches)) <= 3
    assert not batches[0].pictures.flags.owndata
    assert "edges" in batches[0].results[0].stages
    assert_array_equal(np.concatenate([batch.maps for batch in batches]), from_program[0])
    pictures = np.concatenate([batch.pictures for batch in batches])
    assert_array_equal(pictures, [result.pixels for result in results])


@pytest.mark.parametrize("command", [pulvinar.run, pulvinar.reframe, pulvinar.encode])
def test_every_command_takes_steps(clip, command):
    command(clip, steps={"n": HeldStep(at=None)}, output="a.mp4", meta="a.jsonl")
    assert [record["stages"]["n"] for record in records_of("a.jsonl")] == list(range(FRAMES))


def test_an_exception_fails_its_stream_alone_and_is_the_cause(clip):
    def step(batch):
        if batch.results[0].stream == 0:
            raise KeyError("no weights")

    with pytest.raises(pulvinar.RunError, match="'mine' failed: KeyError: 'no weights'") as caught:
        pulvinar.run(clip, clip, steps={"mine": step}, meta="{stream}.jsonl")
    assert [report.status for report in caught.value.reports] == ["failed", "done"]
    assert caught.value.__cause__.__traceback__.tb_next.tb_frame.f_code is step.__code__


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda batch: [np.float32("nan")], "NaN"),
        (lambda batch: [{"a": np.array([np.inf])}], "infinity"),
        (lambda batch: [], "for each frame: 1, not 0"),
        (lambda batch: [1, 2], "for each frame: 1, not 2"),
        (lambda batch: {"a": 1}, "one dict"),
        (lambda batch: np.float32(1), "one float"),
        (lambda batch: [object()], "type object"),
        (lambda batch: exit(3), "SystemExit: 3"),
    ],
)
def test_what_is_wrong_with_a_step_is_told(rgb, step, message):
    with pytest.raises(pulvinar.Error, match=f"'mine' failed: .*{message}"):
        pulvinar.Processor(steps={"mine": step}).process(rgb[0])


@pytest.mark.parametrize(
    "steps",
    [
        len,
        {"a": 1},
        {1: len},
        {"two words": len},
        {"a": Step(len, batch=0)},
        {"a": Step(len, memory="gpu")},
        {"edges": len},
    ],
)
def test_bad_steps_are_refused_and_leave_no_thread(clip, steps):
    with pytest.raises(pulvinar.UsageError):
        pulvinar.Processor(steps=steps, stages="edges")
    with pytest.raises(pulvinar.UsageError):
        pulvinar.run(clip, steps=steps, stages="edges", meta="a.jsonl")
    wait_for(lambda: not package_threads())


def test_a_processor_goes_on_after_an_exception(rgb):
    failures = [ValueError("not yet")]

    def step(batch):
        if failures:
            raise failures.pop()
        return [each.frame for each in batch.results]

    processor = pulvinar.Processor(steps={"n": step})
    with pytest.raises(pulvinar.Error, match="ValueError: not yet") as caught:
        processor.process(rgb[0])
    assert isinstance(caught.value.__cause__, ValueError)
    assert [each.stages["n"] for each in processor.process_all(rgb)] == list(range(FRAMES))


def test_a_step_cannot_wait_for_its_own_processor(rgb):
    processor = pulvinar.Processor(steps={"again": lambda batch: processor.process(rgb[0])})
    with pytest.raises(pulvinar.Error, match="its own Processor"):
        processor.process(rgb[0])


def test_a_step_may_drop_the_iterator_of_its_processor(rgb):
    iterators, dropped = [], threading.Event()

    def step(batch):
        if batch.results[0].frame == 1 and not dropped.is_set() and wait_for(lambda: iterators):
            iterators.clear()
            dropped.set()

    processor = pulvinar.Processor(steps={"drop": Step(step, batch=1)})
    results = processor.process_all(rgb)
    next(results)
    iterators.append(results)
    del results
    assert dropped.wait(TIMEOUT)
    assert processor.process(rgb[0]).stages == {"drop": None}


def test_the_callable_is_released_at_the_end(clip, rgb):
    steps = [HeldStep(at=None) for _ in range(4)]
    references = [weakref.ref(step) for step in steps]
    analysis = pulvinar.analyse(clip, steps={"n": steps.pop()})
    list(analysis)
    with pulvinar.Processor(steps={"n": steps.pop()}) as processor:
        processor.process(rgb[0])
    with pulvinar.Engine(steps={"n": steps.pop()}) as engine:
        engine.add(clip, meta="a.jsonl").wait()
        stream = engine.add(clip, meta="b.jsonl", steps={"n": steps.pop()})
        stream.wait()
        assert references[0]() is None
    assert [reference() for reference in references] == [None] * 4


def with_own_step(clip, **keywords):
    return pulvinar.Engine().add(clip, results=True, **keywords)


def with_engines_step(clip, **keywords):
    return pulvinar.Engine(**keywords).add(clip, results=True)


def with_short_look_ahead(clip, **keywords):
    return pulvinar.crops(clip, look_ahead=0.08, **keywords)


STARTS = [pulvinar.analyse, with_own_step, with_engines_step, with_short_look_ahead]


@pytest.mark.parametrize("start", STARTS)
def test_dropping_a_run_during_its_step_finishes_the_outputs(long_clip, tmp_path, start):
    step = HeldStep(at=5)
    results = start(long_clip, steps={"n": Step(step, batch=1)}, meta="a.jsonl")
    next(results)
    assert step.entered.wait(TIMEOUT)
    del results
    wait_for((tmp_path / "a.jsonl").exists)
    step.released.set()
    found = [record["stages"]["n"] for record in records_of("a.jsonl")]
    assert found == list(range(5))[: len(found)] != []
    assert hidden_files(tmp_path) == []
    wait_for(lambda: not package_threads())


@pytest.mark.parametrize("start", [*STARTS, None])
def test_a_cycle_through_the_callable_is_collected(long_clip, rgb, start):
    owner = HeldStep(at=None)
    if start is None:
        owner.results = pulvinar.Processor(steps={"n": owner}).process_all(rgb)
    else:
        owner.results = start(long_clip, steps={"n": owner})
    next(owner.results)
    reference = weakref.ref(owner)
    del owner
    wait_for(lambda: not package_threads() and reference() is None)


def test_a_finaliser_does_not_wait_for_a_step_that_is_collected_with_it(rgb):
    errors = []

    class Owner(HeldStep):
        def __del__(self):
            try:
                self.processor.process(rgb[0])
            except pulvinar.Error as error:
                errors.append(str(error))

    owner = Owner(at=None)
    owner.processor = pulvinar.Processor(steps={"n": owner})
    del owner
    wait_for(lambda: not package_threads())
    assert errors == ["the stage 'n' failed: it has been garbage-collected"]


@pytest.mark.parametrize("start", STARTS)
def test_a_step_may_drop_its_own_run(long_clip, tmp_path, start):
    runs = []

    def step(batch):
        if batch.results[0].frame == 5 and wait_for(lambda: runs):
            runs.clear()

    results = start(long_clip, steps={"drop": Step(step, batch=1)}, meta="a.jsonl")
    next(results)
    runs.append(results)
    del results
    wait_for((tmp_path / "a.jsonl").exists)
    assert 0 < len(records_of("a.jsonl")) <= 5


def test_ctrl_c_does_not_wait_for_a_step(long_clip, tmp_path):
    script = """
        import os, signal, sys, threading, pulvinar
        signal.signal(signal.SIGINT, signal.default_int_handler)
        released = threading.Event()
        def step(batch):
            if any(result.frame == 300 for result in batch.results):
                os.kill(os.getpid(), signal.SIGINT)
                released.wait()
        try:
            pulvinar.run(sys.argv[1], steps={"held": step}, meta="a.jsonl", size=32)
        finally:
            released.set()
    """
    status, _, err = outcome_of(start_script(script, long_clip))
    assert (status, err.splitlines()[-1]) == (-signal.SIGINT, "KeyboardInterrupt")
    assert 0 < len(records_of("a.jsonl")) <= 300
    assert hidden_files(tmp_path) == []


def test_exit_is_clean_with_steps_that_never_return(long_clip, tmp_path):
    script = """
        import sys, threading, numpy, pulvinar
        entered = threading.Semaphore(0)
        def held_at(frame):
            def step(batch):
                if batch.results[0].frame == frame:
                    entered.release()
                    threading.Event().wait()
            return {"held": pulvinar.Step(step, batch=1)}

        analysis = pulvinar.analyse(sys.argv[1], steps=held_at(3), meta="a.jsonl")
        stream = pulvinar.Engine(steps=held_at(3)).add(sys.argv[1], meta="b.jsonl", results=True)
        next(analysis), next(stream)
        process = pulvinar.Processor(steps=held_at(0)).process
        threading.Thread(target=process, args=[numpy.zeros((8, 8), "u1")], daemon=True).start()
        for _ in range(3):
            entered.acquire()
        sys.exit(7)
    """
    assert outcome_of(start_script(script, long_clip)) == (7, "", "")
    assert records_of("a.jsonl") and records_of("b.jsonl")
    assert hidden_files(tmp_path) == []


def test_a_child_of_a_fork_leaves_the_steps_alone(long_clip):
    script = """
        import os, sys, warnings, pulvinar
        warnings.simplefilter("ignore")
        steps = {"none": lambda batch: None}
        analysis = pulvinar.analyse(sys.argv[1], steps=steps)
        processor = pulvinar.Processor(steps=steps)
        stream = pulvinar.Engine(steps=steps).add(sys.argv[1], on_result=id)
        next(analysis)
        if os.fork() == 0:
            try:
                stream.wait()
            except pulvinar.Error as error:
                print("spawn" in str(error))
            del analysis, processor
            sys.exit()
        print(os.wait()[1], next(analysis).frame)
    """
    assert outcome_of(start_script(script, long_clip)) == (0, "True\n0 1\n", "")
