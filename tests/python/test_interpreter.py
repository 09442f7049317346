"""The GIL, signals, forks and the end of the process."""

import signal
import sys
import threading

import numpy as np
from support import hidden_files, outcome_of, start_script, wait_for

import pulvinar


def test_other_threads_run_during_a_call(rgb):
    each, turn, seen = pulvinar.Processor(), threading.Lock(), []
    turn.acquire()
    other = threading.Thread(target=lambda: seen.append(turn.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # So the other thread runs only if this one gives the GIL up.
    try:
        other.start()
        turn.release()
        for _ in range(5000):
            each.process(rgb[0])
            if seen:
                break
        assert seen
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_ctrl_c_finishes_the_outputs_and_is_raised(long_clip, tmp_path):
    script = """
        import signal, sys, pulvinar
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pulvinar.run(sys.argv[1], meta="meta.jsonl", maps="maps.npy")
    """
    process = start_script(script, long_clip, cwd=tmp_path)
    wait_for(lambda: any(part.stat().st_size > 10_000 for part in tmp_path.glob(".maps*")))
    process.send_signal(signal.SIGINT)
    status, _, err = outcome_of(process)
    assert (status, err.splitlines()[-1]) == (-signal.SIGINT, "KeyboardInterrupt")
    records = (tmp_path / "meta.jsonl").read_text().splitlines()
    assert 0 < len(records) == len(np.load(tmp_path / "maps.npy")) < 3000
    assert hidden_files(tmp_path) == []


def test_ctrl_c_ends_the_wait_for_a_silent_input():
    script = """
        import os, signal, threading, pulvinar
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.dup2(os.pipe()[0], 0)
        try:
            with pulvinar.analyse("-") as analysis:
                threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
                next(analysis)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert outcome_of(start_script(script)) == (0, "interrupted\n", "")


def test_exit_is_clean_with_threads_at_work(long_clip, tmp_path):
    script = """
        import atexit, itertools, sys, threading, numpy
        atexit.register(lambda: print(pulvinar.Processor().process(frame).frame))
        import pulvinar

        unread = pulvinar.analyse(sys.argv[1], maps="unread.npy")
        tensor = numpy.from_dlpack(next(unread))
        frame, busy = numpy.zeros((360, 640, 3), numpy.uint8), threading.Semaphore(0)
        def work(results):
            next(results)
            busy.release()
            for _ in results:
                pass
        forever = lambda: itertools.repeat(frame)
        sources = [
            map(pulvinar.Processor().process, forever()),
            pulvinar.Processor().process_all(forever()),
            pulvinar.analyse(sys.argv[1], maps="read.npy"),
        ]
        for source in sources:
            threading.Thread(target=work, args=[source], daemon=True).start()
            busy.acquire()
        sys.exit(7)
    """
    assert outcome_of(start_script(script, long_clip, cwd=tmp_path)) == (7, "0\n", "")
    assert all(len(np.load(tmp_path / name)) > 0 for name in ("read.npy", "unread.npy"))
    assert hidden_files(tmp_path) == []


def test_a_fork_works_before_the_first_use_and_is_refused_after(long_clip):
    script = """
        import os, sys, warnings, numpy, pulvinar
        warnings.simplefilter("ignore")

        def in_child():
            if os.fork() == 0:
                try:
                    print(pulvinar.Processor().process(numpy.zeros((8, 8), "u1")).frame)
                except pulvinar.Error as error:
                    print("spawn" in str(error))
                sys.exit()
            assert os.wait()[1] == 0

        in_child()
        analysis, processor = pulvinar.analyse(sys.argv[1]), pulvinar.Processor()
        next(analysis)
        in_child()
    """
    assert outcome_of(start_script(script, long_clip)) == (0, "0\nTrue\n", "")
