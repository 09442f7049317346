import argparse
import logging
import os
import signal
import sys
from contextlib import closing, redirect_stdout
from dataclasses import replace

from pulvinar import _log, _native
from pulvinar._errors import Error, UsageError
from pulvinar._log import logger
from pulvinar.cluster._arguments import for_workers, options_of, parser
from pulvinar.cluster._claim import Claim
from pulvinar.cluster._connection import connected, worker_group_for
from pulvinar.cluster._summary import Summary
from pulvinar.cluster._tasks import Task, list_tasks


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        text = "".join(c if c.isprintable() else "?" for c in record.getMessage())
        return level + text


def _unfinished(tasks: list[Task], options: _native.Options, summary: Summary) -> list[Task]:
    redo_all = options.get("overwrite") == "true" and options.get("skip-existing") != "true"
    wanted = []
    for task in tasks:
        if not redo_all and Claim(task).is_finished():
            summary.add(task.report("skipped"), quietly=True)
        else:
            wanted.append(task)
    return wanted


def _bytes_of(task: Task) -> int:
    return os.path.getsize(task.input) if os.path.isfile(task.input) else 0


def _work(
    tasks: list[Task], options: _native.Options, arguments: argparse.Namespace, summary: Summary
) -> None:
    # A worker that cannot see this folder would write its outputs where nobody finds them.
    folder = Claim(tasks[0]).marker.parent
    folder.mkdir(parents=True, exist_ok=True)
    # Ray prints its workers' lines on standard output, which is for the summary.
    with redirect_stdout(sys.stderr), connected(arguments.address) as nodes:
        from pulvinar.cluster._pool import Pool

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        group = worker_group_for(nodes, arguments.cpu, arguments.cores, arguments.workers)
        group = replace(group, workers=min(group.workers, len(tasks)))
        each = "a GPU" if group.gpus_each else f"{group.cores_each} of the cores"
        logger.info("workers: %d, each with %s", group.workers, each)
        if options.get("overwrite") == "true":
            for task in tasks:
                Claim(task).give_up_outputs()
        with closing(Pool(group, for_workers(options), arguments.retries, str(folder))) as pool:
            # The longest first, so that the workers end together.
            for report in pool.run(sorted(tasks, key=_bytes_of, reverse=True)):
                summary.add(report)


def _run(arguments: argparse.Namespace) -> int:
    options = options_of(arguments)
    _log.follow_level()
    tasks = list_tasks(arguments.inputs, options)
    _log.forward()
    summary = Summary(tasks)
    try:
        if wanted := _unfinished(tasks, options, summary):
            _work(wanted, options, arguments, summary)
    except KeyboardInterrupt:
        logger.warning("interrupted; to go on, run this again without --overwrite")
    except UsageError:
        raise
    except Error as error:
        logger.error("%s", error)
    logger.info("%s", summary.line())
    if arguments.json:
        print(summary.json())
    return 0 if summary.is_complete() else 1


def main() -> int:
    arguments = parser().parse_intermixed_args()
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger.addHandler(handler)
    logger.setLevel(logging.WARNING if arguments.quiet else logging.INFO)
    logger.propagate = False
    try:
        return _run(arguments)
    except (Error, OSError) as error:
        logger.error("%s", error)
        return 2 if isinstance(error, UsageError) else 1


if __name__ == "__main__":
    sys.exit(main())
