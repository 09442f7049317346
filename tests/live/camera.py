"""Cameras for the tests, on loopback, which misbehave as they are told to."""

import base64
import functools
import math
import random
import re
import socket
import ssl
import struct
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

SOUND_RATE = 8000
SOUND_PACKET = 320  # Samples.
FLOOD_STEP = 2 / 90_000  # Seconds between the timestamps of a flood's pictures.
IDR, HEVC_VPS = 5, 32  # Types of NAL unit.


def ffmpeg(*arguments: str) -> bytes:
    command = ["ffmpeg", "-nostdin", "-v", "error", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


class Clip:
    """H.264 or H.265, without B-frames. Each picture is a list of NAL units."""

    def __init__(
        self, source: str = "testsrc2=s=160x120:r=10:d=2", key_interval: int = 5, hevc: str = ""
    ) -> None:
        """With `hevc`, it is H.265, and those are parameters of x265."""
        self.is_hevc = bool(hevc)
        self.key_interval = key_interval
        options = f"-preset ultrafast -tune zerolatency -threads 1 -g {key_interval} "
        options += f"-x265-params log-level=none:info=0:{hevc} -f hevc" if hevc else "-f h264"
        stream = ffmpeg("-f", "lavfi", "-i", source, *options.split(), "-")
        units = [unit.rstrip(b"\0") for unit in stream.split(b"\0\0\1")[1:]]
        self.parameter_sets = units[: 3 if hevc else 2]
        self.pictures: list[list[bytes]] = []
        before: list[bytes] = []
        for unit in units:
            before.append(unit)
            if unit[0] >> 1 < HEVC_VPS if hevc else unit[0] & 31 in (1, IDR):
                self.pictures.append(before)
                before = []
        self.jpeg = ffmpeg("-f", "lavfi", "-i", source, "-frames:v", "1", "-f", "mjpeg", "-")


clip = functools.cache(Clip)


@dataclass
class Behaviour:
    """A test may change any of it while the camera runs."""

    rate: float = 10
    first_picture: int = 0  # Of the clip.
    sound: bool = False
    tone_from: float = 0
    picture_clock: float = 1  # How fast the picture's timestamps pass.
    picture_shift: float = 0
    sound_shift: float = 0
    sound_jitter: float = 0
    down: bool = False  # It hangs up on everybody.
    silent: bool = False  # What it would send is lost.
    stalled: bool = False  # What it would send is held back.
    garbled: bool = False  # Its pictures are of no codec.
    flooding: bool = False  # Between its pictures it sends as many more as it can.
    flash: Clip | None = (
        None  # Shown once, with the tone, from the next key frame to the one after.
    )
    refusal: str = ""  # The status with which it answers.


@dataclass
class Packet:
    stamp: float
    units: list[bytes] | None = None  # Of a picture.
    samples: bytes = b""

    @property
    def is_key(self) -> bool:
        return self.units is not None and self.units[-1][0] & 31 == IDR


class Server:
    """Calls `serve` for each connection, on a thread of its own."""

    def __init__(self, certificate: str | None = None) -> None:
        self.connections = 0
        self._tls = None
        if certificate:
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._tls.load_cert_chain(certificate)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def serve(self, connection: socket.socket, reader: BinaryIO) -> None:
        raise NotImplementedError

    def _accept(self) -> None:
        while True:
            connection = self._listener.accept()[0]
            self.connections += 1
            threading.Thread(target=self._answer, args=(connection,), daemon=True).start()

    def _answer(self, plain: socket.socket) -> None:
        with suppress(OSError, EOFError), plain:
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection = self._tls.wrap_socket(plain, server_side=True) if self._tls else plain
            with connection, connection.makefile("rb") as reader:
                self.serve(connection, reader)


def read_request(reader: BinaryIO) -> tuple[str, str, dict[str, str]]:
    """The method, the target and the headers, of HTTP or RTSP."""
    words = reader.readline().decode(errors="replace").split()
    if len(words) != 3:
        raise EOFError
    headers = {}
    while line := reader.readline().decode().strip():
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    return words[0], words[1], headers


class Camera(Server):
    def __init__(
        self, clip: Clip, behaviour: Behaviour | None = None, certificate: str | None = None
    ) -> None:
        self.clip = clip
        self.behaviour = behaviour or Behaviour()
        super().__init__(certificate)

    def packets(self) -> Iterator[Packet]:
        """Yields each packet when it is due, until the camera is down."""
        how, begin = self.behaviour, time.monotonic()
        pictures, sounds, picture_stamp, flood_stamp = 0, 0, 0.0, 0.0
        jitter = random.Random(0)
        flash, flash_end = self.clip, 0.0
        while not how.down:
            picture_due = pictures / how.rate
            sound_due = sounds * SOUND_PACKET / SOUND_RATE if how.sound else math.inf
            due = begin + min(picture_due, sound_due)
            while how.flooding and time.monotonic() < due and flood_stamp < picture_stamp - 0.002:
                # Whole rounds of the clip, so that the next picture still follows.
                for extra in range(len(self.clip.pictures)):
                    flood_stamp += FLOOD_STEP
                    units = self._picture(self.clip, pictures + extra)
                    yield Packet(flood_stamp + how.picture_shift, units)
            time.sleep(max(0, due - time.monotonic()))
            while how.stalled:
                time.sleep(0.01)
            if picture_due <= sound_due:
                if how.flash and (how.first_picture + pictures) % self.clip.key_interval == 0:
                    flash, how.flash = how.flash, None
                    flash_end = (pictures + self.clip.key_interval) / how.rate
                shown = flash if picture_due < flash_end else self.clip
                packet = Packet(picture_stamp + how.picture_shift, self._picture(shown, pictures))
                flood_stamp = picture_stamp
                picture_stamp += how.picture_clock / how.rate
                pictures += 1
            else:
                stamp = sound_due + how.sound_shift + jitter.uniform(0, how.sound_jitter)
                has_tone = sound_due >= how.tone_from or sound_due < flash_end
                # In mu-law: a square wave of 400 Hz, or silence.
                period = b"\xa0" * 10 + b"\x20" * 10 if has_tone else b"\xff" * 20
                packet = Packet(stamp, samples=period * (SOUND_PACKET // 20))
                sounds += 1
            if not how.silent:
                yield packet

    def _picture(self, shown: Clip, number: int) -> list[bytes]:
        if self.behaviour.garbled:
            return [b"\x41\x88\x02" + b"\x55" * 200]  # A slice whose parameter set does not exist.
        pictures = shown.pictures
        return pictures[(self.behaviour.first_picture + number) % len(pictures)]


class RtspCamera(Camera):
    login = ""
    has_udp = False
    describes_video = True  # Whether the SDP has the parameter sets.
    # Or "refuses", "fails", "hangs up", "answers UDP", "is mute" or "sends nothing".
    on_tcp = "sends"
    transport = ""  # Of the latest stream.

    @property
    def url(self) -> str:
        return f"{'rtsps' if self._tls else 'rtsp'}://{self.address}/live"

    def serve(self, connection: socket.socket, reader: BinaryIO) -> None:
        udp_ports: list[int] = []
        while not self.behaviour.down:
            method, _, headers = read_request(reader)
            if self.on_tcp == "is mute" and "TCP" in headers.get("transport", ""):
                continue
            status, extra, body = self._reply(method, headers, udp_ports)
            head = f"RTSP/1.0 {status}\r\nCSeq: {headers['cseq']}\r\nSession: 1\r\n{extra}"
            connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            if method == "PLAY" and (udp_ports or self.on_tcp == "sends"):
                return self._play(connection, udp_ports)

    def _reply(
        self, method: str, headers: dict[str, str], udp_ports: list[int]
    ) -> tuple[str, str, str]:
        credentials = "Basic " + base64.b64encode(self.login.encode()).decode()
        if self.login and headers.get("authorization") != credentials:
            return "401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"\r\n', ""
        if method == "DESCRIBE":
            return self.behaviour.refusal or "200 OK", "", self._description()
        if method != "SETUP":
            return "200 OK", "", ""
        transport = headers["transport"]
        ports = re.search(r"client_port=(\d+)", transport)
        if ports and self.has_udp:
            udp_ports.append(int(ports[1]))
        elif "TCP" not in transport or self.on_tcp == "refuses":
            return "461 Unsupported Transport", "", ""
        elif self.on_tcp == "fails":
            return "500 Internal Server Error", "", ""
        elif self.on_tcp == "hangs up":
            raise EOFError
        elif self.on_tcp == "answers UDP":
            transport = "RTP/AVP;unicast"
        return "200 OK", f"Transport: {transport}\r\n", ""

    def _description(self) -> str:
        codec = "H265" if self.clip.is_hevc else "H264"
        lines = [
            "v=0",
            "s=camera",
            "m=video 0 RTP/AVP 96",
            f"a=rtpmap:96 {codec}/90000",
            "a=control:0",
        ]
        sets = [base64.b64encode(unit).decode() for unit in self.clip.parameter_sets]
        if self.describes_video and self.clip.is_hevc:
            lines.append("a=fmtp:96 sprop-vps={};sprop-sps={};sprop-pps={}".format(*sets))
        elif self.describes_video:
            lines.append(f"a=fmtp:96 packetization-mode=1;sprop-parameter-sets={','.join(sets)}")
        if self.behaviour.sound:
            lines += ["m=audio 0 RTP/AVP 0", "a=control:1"]
        return "\r\n".join([*lines, ""])

    def _play(self, connection: socket.socket, udp_ports: list[int]) -> None:
        self.transport = "udp" if udp_ports else "tcp"
        counts = [0, 0]
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.bind(("127.0.0.1", 0))
            for packet in self.packets():
                track, kind, rate = (0, 96, 90_000) if packet.units else (1, 0, SOUND_RATE)
                ticks = round(1e6 + packet.stamp * rate) % 2**32
                payloads = rtp_payloads(packet.units or [packet.samples], self.clip.is_hevc)
                for payload in payloads:
                    counts[track] += 1
                    header = struct.pack("!BBHII", 0x80, kind, counts[track] % 2**16, ticks, track)
                    if udp_ports:
                        udp.sendto(header + payload, ("127.0.0.1", udp_ports[track]))
                    else:
                        frame = struct.pack("!cBH", b"$", 2 * track, len(header + payload))
                        connection.sendall(frame + header + payload)
                if udp_ports and has_hung_up(connection):
                    return


def has_hung_up(connection: socket.socket) -> bool:
    with suppress(BlockingIOError):
        return not connection.recv(4096, socket.MSG_DONTWAIT)
    return False


def rtp_payloads(units: list[bytes], is_hevc: bool) -> Iterator[bytes]:
    """Each unit whole, or in fragments as RFC 6184 and RFC 7798 have them."""
    size = 1200
    for unit in units:
        if len(unit) <= size:
            yield unit
            continue
        header = bytes([unit[0] & 0x81 | 49 << 1, unit[1]] if is_hevc else [unit[0] & 0xE0 | 28])
        kind = unit[0] >> 1 & 63 if is_hevc else unit[0] & 31
        for begin in range(len(header), len(unit), size):
            marks = 0x80 * (begin == len(header)) | 0x40 * (begin + size >= len(unit))
            yield header + bytes([marks | kind]) + unit[begin : begin + size]


class HttpCamera(Camera):
    """Serves /mjpeg, /h264 (a bare stream) and /flv, whose header always claims sound."""

    def url(self, kind: str) -> str:
        return f"{'https' if self._tls else 'http'}://{self.address}/{kind}"

    def serve(self, connection: socket.socket, reader: BinaryIO) -> None:
        kind = read_request(reader)[1].split("?")[0].split("/")[-1]
        if self.behaviour.down:
            return
        if self.behaviour.refusal:
            return connection.sendall(f"HTTP/1.0 {self.behaviour.refusal}\r\n\r\n".encode())
        forms: dict[str, tuple[str, bytes, Callable[[Packet], bytes]]] = {
            "mjpeg": ("multipart/x-mixed-replace;boundary=next", b"", self._jpeg_part),
            "h264": ("video/h264", b"", self._annex_b),
            "flv": ("video/x-flv", self._flv_header(), self._flv_packet),
        }
        media_type, header, pack = forms[kind]
        connection.sendall(f"HTTP/1.0 200 OK\r\nContent-Type: {media_type}\r\n\r\n".encode())
        connection.sendall(header)
        for packet in self.packets():
            connection.sendall(pack(packet))

    def _jpeg_part(self, _: Packet) -> bytes:
        jpeg = b"\x55" * 999 if self.behaviour.garbled else self.clip.jpeg
        head = f"--next\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
        return head.encode() + jpeg + b"\r\n"

    @staticmethod
    def _annex_b(packet: Packet) -> bytes:
        return b"".join(b"\0\0\0\1" + unit for unit in packet.units or [])

    def _flv_header(self) -> bytes:
        sps, pps = self.clip.parameter_sets
        record = b"\1" + sps[1:4] + b"\xff\xe1" + sized(sps, 2) + b"\1" + sized(pps, 2)
        return b"FLV\1\5\0\0\0\x09\0\0\0\0" + flv_tag(0, b"\x17\0\0\0\0" + record)

    @staticmethod
    def _flv_packet(packet: Packet) -> bytes:
        if packet.samples:
            return flv_tag(packet.stamp, b"\x82" + packet.samples, kind=b"\x08")  # Mu-law, mono.
        units = b"".join(sized(unit, 4) for unit in packet.units or [])
        return flv_tag(packet.stamp, (b"\x17" if packet.is_key else b"\x27") + b"\1\0\0\0" + units)


def sized(data: bytes, width: int) -> bytes:
    return len(data).to_bytes(width, "big") + data


def flv_tag(stamp: float, body: bytes, kind: bytes = b"\x09") -> bytes:
    milliseconds = (round(stamp * 1000) % 2**31).to_bytes(4, "big")
    head = kind + len(body).to_bytes(3, "big") + milliseconds[1:] + milliseconds[:1] + bytes(3)
    return head + body + (len(head) + len(body)).to_bytes(4, "big")


def read_chunk(reader: BinaryIO) -> bytes:
    """Of an HTTP body. It is empty at the end."""
    size = int(reader.readline().strip() or b"0", 16)
    return reader.read(size + 2)[:size] if size else b""


class Recipient(Server):
    """Takes streams that are sent to it by HTTP, and counts their bytes by path."""

    def __init__(self, certificate: str | None = None) -> None:
        self.down: set[str] = set()  # The paths on which it hangs up.
        self.stalled = False
        self.received: dict[str, int] = {}
        self.latest: dict[str, deque[bytes]] = {}  # The last chunks of the latest connection.
        super().__init__(certificate)

    def serve(self, connection: socket.socket, reader: BinaryIO) -> None:
        path = read_request(reader)[1]
        chunks = self.latest[path] = deque(maxlen=200)
        while path not in self.down and (data := read_chunk(reader)):
            chunks.append(data)
            self.received[path] = self.received.get(path, 0) + len(data)
            while self.stalled:
                time.sleep(0.01)
