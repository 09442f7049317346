#!/usr/bin/env python3
"""Sends events to a real Mosquitto on loopback: mosquitto.py PREFIX

PREFIX holds sbin/mosquitto, and its clients in bin.
"""

import getpass
import json
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from camera import Behaviour, RtspCamera, clip, ffmpeg
from program import PROGRAM, QUICK, Run, enter_own_network, make_certificate, wait_until
from rig import SHAPES, Watch, crossing_camera, section

enter_own_network()
PREFIX = Path(sys.argv.pop(1)).resolve()
PASSWORD = "S3C/RET@#"
BLINKING = (
    "color=gray:s=160x120:r=10:d=4,drawbox=x=20:y=20:w=30:h=30:t=fill:enable='gte(mod(t,2),1)'"
)
EACH_BLINK = ("--event-delay", "0", "--event-gap", "0")


class Broker:
    """It needs a login, and keeps its subscriber's messages through a restart."""

    def __init__(self, folder: Path, certificate: str = "") -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._config, self._received = folder / "broker.conf", folder / "received"
        logins = folder / "logins"
        add_login = [str(PREFIX / "bin/mosquitto_passwd"), "-c", "-b", str(logins), "me", PASSWORD]
        subprocess.run(add_login, check=True)
        lines = [f"user {getpass.getuser()}", "log_dest none", f"password_file {logins}"]
        lines += ["persistence true", f"persistence_location {folder}/"]
        lines += [f"listener {self.port} 127.0.0.1"]
        lines += [f"certfile {certificate}", f"keyfile {certificate}"] * bool(certificate)
        self._config.write_text("\n".join([*lines, ""]))
        self.start()
        subscribe = f"-h 127.0.0.1 -p {self.port} -u me -P {PASSWORD} -t site/# -q 1 -c -i test -v"
        trust = ["--cafile", certificate] * bool(certificate)
        command = [str(PREFIX / "bin/mosquitto_sub"), *subscribe.split(), *trust]
        subprocess.run([*command, "-E"], check=True)
        with self._received.open("w") as received:
            self._subscriber = subprocess.Popen(command, stdout=received)

    def address(self, scheme: str = "mqtt", password: str = PASSWORD) -> str:
        return f"{scheme}://me:{password}@127.0.0.1:{self.port}/site/events"

    def start(self) -> None:
        def is_listening() -> bool:
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", self.port)) == 0

        self._process = subprocess.Popen([PREFIX / "sbin/mosquitto", "-c", self._config])
        assert wait_until(is_listening)

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()

    def close(self) -> None:
        self._subscriber.kill()
        self._subscriber.wait()
        self.stop()

    def messages(self, topic: str = "site/events") -> list[str]:
        pairs = (line.partition(" ") for line in self._received.read_text().split("\n")[:-1])
        return [message for name, _, message in pairs if name == topic]

    def events(self) -> list[tuple[int, str]]:
        """Without the repeats that a lost acknowledgement causes."""
        events = map(json.loads, self.messages())
        return list(dict.fromkeys((event["id"], event["event"]) for event in events))


class Mqtt(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def broker(self, certificate: str = "") -> Broker:
        broker = Broker(self.folder, certificate)
        self.addCleanup(broker.close)
        return broker

    def watch(self, broker: Broker) -> Run:
        camera = RtspCamera(clip(BLINKING), Behaviour(rate=20))
        run = Run(self.folder, camera.url, "--events", broker.address(), *EACH_BLINK)
        self.addCleanup(run.kill)
        return run

    def run_file(self, *options: str) -> "subprocess.CompletedProcess[str]":
        ffmpeg("-y", "-f", "lavfi", "-i", BLINKING, str(self.folder / "in.mp4"))
        command = [PROGRAM, "run", "in.mp4", *QUICK, *EACH_BLINK, "--open-timeout", "3", *options]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_every_event_arrives_through_a_restart(self) -> None:
        broker = self.broker()
        run = self.watch(broker)
        run.expect(lambda: len(broker.events()) > 3, "events arrive")
        broker.stop()
        run.expect_frames(60)
        broker.start()
        run.expect(lambda: "connected again" in run.log, "it reconnects")
        self.assertEqual(run.stop(), 0)

        occupied = "".join("x" if record["regions"] else " " for record in run.records())
        visits = range(1, len(occupied.split()) + 1)
        wanted = [(visit, kind) for visit in visits for kind in ("start", "end")]
        wait_until(lambda: broker.events() == wanted, 20)
        self.assertEqual(broker.events(), wanted)
        self.assertEqual(run.log.count("keeping its events"), 1)
        self.assertNotIn("S3C", run.log)

    def test_a_rig_sends_every_event_through_a_restart_and_a_reload(self) -> None:
        broker = self.broker()
        config = f'events = "events.jsonl"\nstore = "store"\nmqtt = "{broker.address()}/{{name}}"\n'
        config += "event-gap = 0.2" + section("a/#", crossing_camera().url, SHAPES)
        run = Watch(self.folder, config)
        self.addCleanup(run.kill)
        topic = "site/events/a%2F%23"
        run.expect(lambda: broker.messages(topic), "events arrive")
        broker.stop()
        run.expect_frames(60)
        run.reload(config + "hold = 30")
        broker.start()
        run.expect_frames(20)
        self.assertEqual(run.stop(), 0)

        def received() -> list[str]:
            return list(dict.fromkeys(broker.messages(topic)))

        written = (self.folder / "events.jsonl").read_text().splitlines()
        wait_until(lambda: received() == written, 20)
        self.assertEqual(received(), written)
        self.assertGreater(len(written), 5)

    def test_a_corrected_password_sends_what_had_waited(self) -> None:
        broker = self.broker()
        config = 'events = "events.jsonl"' + section("door", crossing_camera().url, 'mqtt = "{}"')
        run = Watch(self.folder, config.format(broker.address(password="wrong")))
        self.addCleanup(run.kill)
        run.expect_frames(25)
        for address in (broker.address(), broker.address().replace("127.0.0.1", "localhost")):
            run.reload(config.format(address))
            run.expect(lambda: (1, "start") in broker.events(), "the first event arrives")
        statuses = ["online", "offline", "online"]
        run.expect(lambda: broker.messages("site/events/status")[-3:] == statuses, "it is online")

    def test_the_will_tells_of_a_kill(self) -> None:
        broker = self.broker()
        run = self.watch(broker)
        run.expect(lambda: broker.messages("site/events/status") == ["online"], "it is online")
        run.kill()
        self.assertTrue(wait_until(lambda: broker.messages("site/events/status")[-1] == "offline"))

    def test_a_file_fails_with_the_cause_if_its_events_are_not_taken(self) -> None:
        broker = self.broker()
        done = self.run_file("--events", broker.address(password="wrong"))
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "error: .* has not taken .*not authorised")
        broker.stop()
        self.assertIn("refused", self.run_file("--events", broker.address()).stderr)

    def test_the_certificate_is_checked(self) -> None:
        certificate = make_certificate(self.folder)
        broker = self.broker(certificate)
        events = ("--events", broker.address("mqtts"))
        self.assertRegex(self.run_file(*events).stderr, "error: .*certificate")
        self.assertEqual(broker.messages(), [])
        for options in (("--tls-ca", certificate), ("--tls-verify", "off")):
            self.assertEqual(self.run_file(*events, *options).returncode, 0, options)
        self.assertTrue(wait_until(broker.events))


if __name__ == "__main__":
    unittest.main()
