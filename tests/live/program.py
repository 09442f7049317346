"""Runs the program on live inputs, and reads its status page and its records."""

import fcntl
import json
import os
import re
import signal
import socket
import struct
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("PULVINAR_PROGRAM", ROOT / "build/bin/pulvinar")).resolve())
QUICK = ["--devices", "cpu", "--model", "classic", "--size", "64"]


def enter_own_network() -> bool:
    """Starts this script again on a network that has only loopback, if the system allows that.

    libav listens for UDP on every interface.
    """
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    if "PULVINAR_OWN_NETWORK" in os.environ:
        set_flags, up = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP.
        with socket.socket() as any_socket:
            fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))
        return True
    unshare = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*unshare, "true"], check=False, stderr=subprocess.DEVNULL).returncode != 0:
        return False
    os.environ["PULVINAR_OWN_NETWORK"] = "1"
    os.execvp("unshare", [*unshare, sys.executable, "-B", *sys.argv])


def wait_until(condition: Callable[[], object], limit: float = 90) -> bool:
    deadline = time.monotonic() + limit
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def make_certificate(folder: Path, name: str = "IP:127.0.0.1") -> str:
    """A file with a self-signed certificate and its key."""
    path = str(folder / f"{name.replace(':', '-')}.pem")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", f"subjectAltName={name}", "-keyout", "-", "-out", "-"]
    Path(path).write_bytes(
        subprocess.run([*command.split(), *names], check=True, capture_output=True).stdout
    )
    return path


class Run:
    """`pulvinar run` in `folder`, with a status page, and with records unless told where."""

    def __init__(self, folder: Path, *arguments: str, wrapper: tuple[str, ...] = ()) -> None:
        records = [] if "--meta" in arguments else ["--meta", "records.jsonl"]
        command = [PROGRAM, "run", *arguments, *QUICK, *records, "--serve", "0", "-y"]
        self._start(folder, [*wrapper, *command])

    def _start(self, folder: Path, command: list[str]) -> None:
        self.folder = folder
        self._log = folder / "log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)

    @property
    def log(self) -> str:
        return self._log.read_text()

    @property
    def address(self) -> str:
        wait_until(lambda: "serving http" in self.log or self.process.poll() is not None)
        address = re.search(r"serving (http\S+)", self.log)
        if not address or self.process.poll() is not None:
            raise AssertionError(f"the run has ended:\n{self.log}")
        return address[1]

    def request(
        self, method: str, route: str, body: bytes | None = None, **headers: str
    ) -> tuple[int, bytes]:
        request = urllib.request.Request(self.address + route, body, headers, method=method)
        try:
            with urllib.request.urlopen(request) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read()

    def get(self, route: str) -> tuple[int, str]:
        status, body = self.request("GET", route)
        return status, body.decode()

    def streams(self) -> list[dict[str, Any]]:
        return list(json.loads(self.get("status")[1])["streams"])

    def stream(self, number: int = 0) -> dict[str, Any]:
        wait_until(lambda: any(each["stream"] == number for each in self.streams()))
        return next(each for each in self.streams() if each["stream"] == number)

    def expect(self, condition: Callable[[], object], what: str) -> None:
        if not wait_until(condition):
            raise AssertionError(f"no sign that {what}:\n{self.streams()}\n{self.log[-4000:]}")

    def expect_frames(self, count: int = 3, number: int = 0) -> None:
        goal = self.stream(number)["frames_out"] + count
        self.expect(lambda: self.stream(number)["frames_out"] >= goal, f"stream {number} goes on")

    def records(self, name: str = "records.jsonl") -> list[dict[str, Any]]:
        lines = (self.folder / name).read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]

    def times(self) -> list[float]:
        return [record["time"] for record in self.records()]

    def wait(self) -> int:
        return self.process.wait(timeout=120)

    def stop(self) -> int:
        self.process.send_signal(signal.SIGINT)
        return self.wait()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
