#!/usr/bin/env python3
"""Reads from MediaMTX and publishes to it by every protocol, through a restart of the server.

Usage: mediamtx.py PATH_OF_MEDIAMTX
"""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from camera import Behaviour, Clip, RtspCamera
from program import Run, enter_own_network, wait_until

# Left to itself, it listens on every interface.
CONFIG = """
rtspAddress: 127.0.0.1:8554
rtspTransports: [tcp, udp]
rtpAddress: 127.0.0.1:8000
rtcpAddress: 127.0.0.1:8001
rtmpAddress: 127.0.0.1:1935
hlsAddress: 127.0.0.1:8888
srtAddress: 127.0.0.1:8890
webrtc: false
api: false
metrics: false
pprof: false
playback: false
paths:
  all_others:
"""
OUTPUTS = {
    "RTSP": "rtsp://127.0.0.1:8554/rtsp",
    "RTMP": "rtmp://127.0.0.1:1935/rtmp",
    "SRT": "srt://127.0.0.1:8890?streamid=publish:srt&pkt_size=1316",
}
INPUTS = {
    "RTSP over TCP": "rtsp://127.0.0.1:8554/camera --rtsp-transport tcp",
    "RTSP over UDP": "rtsp://127.0.0.1:8554/camera --rtsp-transport udp",
    "RTMP": "rtmp://127.0.0.1:1935/camera",
    "SRT": "srt://127.0.0.1:8890?streamid=read:camera",
    "HLS": "http://127.0.0.1:8888/camera/index.m3u8",
}
SOURCE = (
    "ffmpeg -nostdin -v error -re -f lavfi -i testsrc2=s=320x180:r=10 -re -f lavfi -i sine "
    "-c:v libx264 -preset ultrafast -tune zerolatency -g 10 -c:a aac "
    "-f rtsp -rtsp_transport tcp rtsp://127.0.0.1:8554/camera"
)


def start_server(program: str, folder: Path, stack: ExitStack) -> None:
    """Starts MediaMTX and a stream in it, both of which `stack` kills."""
    log = folder / "server.log"
    output = stack.enter_context(log.open("w"))
    for command in ([program, "mediamtx.yml"], SOURCE.split()):
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        stack.callback(process.wait)
        stack.callback(process.kill)
        if not wait_until(lambda: "[SRT]" in log.read_text(), 20):
            sys.exit(f"MediaMTX has not started:\n{log.read_text()}")


def plays(path: str) -> bool:
    """Whether FFmpeg gets pictures and sound from a stream in the server."""
    command = (
        f"ffmpeg -nostdin -rtsp_transport tcp -timeout 5000000 -i rtsp://127.0.0.1:8554/{path}"
    )
    # A player joins between key frames, so it must stay for longer than they are apart.
    tracks = "-map 0:v -map 0:a -t 3 -abort_on empty_output_stream -xerror -f null -"
    played = subprocess.run(f"{command} {tracks}".split(), check=False, capture_output=True)
    return played.returncode == 0


def check_reader(name: str, run: Run, reconnects: int) -> None:
    run.expect(lambda: run.stream()["reconnects"] >= reconnects, f"{name} is back")
    run.expect_frames(20)
    status = run.stream()
    print(f"reads by {name}: {status['frames_out']} frames, {status['frames_dropped']} dropped")


def check_writer(name: str, run: Run) -> None:
    run.expect(lambda: plays(name.lower()), f"{name} is published")
    print(f"publishes by {name}")


def check(readers: dict[str, Run], writers: dict[str, Run], reconnects: int) -> None:
    for name, run in readers.items():
        check_reader(name, run, reconnects)
    for name, run in writers.items():
        check_writer(name, run)


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    if not enter_own_network():
        sys.exit("this needs a network of its own; allow user namespaces")
    camera = RtspCamera(Clip(), Behaviour(sound=True))
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as runs:
        folder = Path(scratch)
        (folder / "mediamtx.yml").write_text(CONFIG)

        def start(*arguments: str) -> Run:
            run = Run(Path(tempfile.mkdtemp(dir=folder)), *arguments, "--reconnects", "1000")
            runs.callback(run.kill)
            return run

        with ExitStack() as server:
            start_server(program, folder, server)
            readers = {name: start(*each.split(), "-o", "out.mkv") for name, each in INPUTS.items()}
            writers = {name: start(camera.url, "-o", url) for name, url in OUTPUTS.items()}
            check(readers, writers, 0)
        print("the server is killed, and started again")
        with ExitStack() as server:
            start_server(program, folder, server)
            check(readers, writers, 1)
            for name, run in [*readers.items(), *writers.items()]:
                status = run.stop()
                times = run.times()
                if status != 0 or times != sorted(set(times)):
                    sys.exit(f"{name}: exit status {status}, or times that do not rise\n{run.log}")
    print(f"all {len(INPUTS)} inputs and {len(OUTPUTS)} outputs came through the restart")


if __name__ == "__main__":
    main()
