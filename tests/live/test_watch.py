"""`pulvinar watch` on cameras on loopback. Each test waits for a state, and never for a time."""

import itertools
import json
import os
import random
import re
import shutil
import socket
import sqlite3
import subprocess
import time
import unittest
import urllib.parse
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from camera import Behaviour, HttpCamera, RtspCamera, clip, ffmpeg
from program import PROGRAM, ROOT, enter_own_network, wait_until
from rig import CROSSING, SHAPES, TOKEN, WatchTest, crossing_camera, frame_hashes, probe, section

OWN_NETWORK = enter_own_network()
RECORD = 'record = "footage/{name}/{utc}.mp4"\nrecord-length = 0.5\n'
STORE = 'store = "store"\nevents = "events.jsonl"\nevent-gap = 0.2\nclip-after = 0\n'
API = f'api-token = "{TOKEN}"\n'


def luma_at(picture: Path, x: int, y: int) -> int:
    return ffmpeg(
        "-i", str(picture), "-vf", f"format=gray,crop=1:1:{x}:{y}", "-f", "rawvideo", "-"
    )[0]


class Events(WatchTest):
    def test_an_event_has_a_line_a_row_a_snapshot_and_a_clip(self) -> None:
        run = self.watch(
            STORE + "clip-before = 0.5" + section("door", crossing_camera().url, SHAPES)
        )
        shown = run.expect_event(lambda event: event["line"] and event["clip"])
        self.assertEqual((shown["to"], shown["counts"]), ("right", {"left": 0, "right": 1}))
        status, part = run.request("GET", shown["clip"], Range="bytes=4-7")
        self.assertEqual((status, part), (206, b"ftyp"))
        self.assertEqual(run.request("GET", shown["snapshot"])[1][:2], b"\xff\xd8")
        self.assertEqual(run.events("?camera=other"), [])
        self.assertEqual([event["number"] for event in run.events("?before=2")], [1])
        for route in ("events/0.jpg", "events/9999.jpg", "events/1.db", "events/..%2Frig.toml"):
            self.assertEqual(run.get(route)[0], 404, route)
        self.stop(run)

        lines = run.records("events.jsonl")
        self.assertEqual(
            [(line["event"], line.get("zone", "")) for line in lines[:3]],
            [("start", None), ("cross", ""), ("start", "right")],
        )
        begun = [line for line in lines if line["event"] != "end"]
        rows = run.query("SELECT camera, id, utc, 'store/' || snapshot, state FROM events")
        self.assertEqual(
            rows, [("door", line["id"], line["utc"], line["snapshot"], "ended") for line in begun]
        )
        (box,) = shown["boxes"]
        middle = (box["x"] + box["width"] // 2, box["y"] + box["height"] // 2)
        self.assertGreater(luma_at(self.folder / lines[1]["snapshot"], *middle), 230)
        # The first event starts with a sliver of the box, and its snapshot is replaced.
        self.assertGreaterEqual(run.query("SELECT width FROM boxes WHERE event = 1")[0][0], 20)
        frames = frame_hashes(self.folder / lines[0]["clip"])
        self.assertGreater(len(frames), 10 + 18)
        self.assertEqual(luma_at(self.folder / lines[0]["clip"], 4, 80) // 16, 8, "starts empty")

    def test_a_clip_of_another_codec_is_converted_for_browsers(self) -> None:
        camera = crossing_camera(hevc="bframes=0")
        run = self.watch(STORE + "clip-length = 1" + section("door", camera.url))
        run.expect(lambda: run.files("store/door/*/2*.mkv"), "a clip is begun")
        run.kill()
        run = self.watch(STORE + "clip-length = 1" + section("door", camera.url))
        for number in (1, 2):
            run.expect_event(lambda event, own=number: event["number"] == own and event["clip"])  # type: ignore[misc]
        self.stop(run)
        self.assertEqual(probe(run.files("store/door/*/*.mp4")[0], "stream=codec_name"), ["h264"])
        self.assertEqual(run.files("store/door/*/*.mkv"), [])

    def test_a_name_stays_text_in_paths_sql_and_json(self) -> None:
        name = "../<b>{utc}'); DROP TABLE events;-- \"é%"
        run = self.watch(
            STORE + RECORD + 'meta = "meta/{name}.jsonl"' + section(name, crossing_camera().url)
        )
        run.expect_event(lambda event: event["snapshot"])
        self.assertEqual(run.events(f"?camera={urllib.parse.quote(name)}")[-1]["name"], name)
        self.stop(run)
        self.assertEqual(run.query("SELECT DISTINCT camera FROM events"), [(name,)])
        (folder,) = run.files("footage/[!.]*")
        self.assertEqual(urllib.parse.unquote(folder.name), name)
        self.assertEqual(run.records(f"meta/{folder.name}.jsonl")[0]["name"], name)

    def test_a_thing_stays_new_through_a_reconnection(self) -> None:
        empty, occupied = "color=gray:s=160x120:r=10:d=1", ",drawbox=60:50:30:40:white:fill"
        camera = RtspCamera(clip(empty), Behaviour(rate=20))
        run = self.watch(STORE + 'meta = "records.jsonl"' + section("door", camera.url))
        run.expect_frames(15)
        camera.clip = clip(empty + occupied)
        run.expect_event(lambda event: event["state"] == "open")
        camera.behaviour.down = True
        run.expect(lambda: camera.connections > 2, "it tries again")
        camera.behaviour.down = False
        run.expect_frames(20)
        self.assertEqual([event["state"] for event in run.events()], ["open"])
        self.assertEqual([region["id"] for region in run.records()[-1]["regions"]], [1])

    def test_a_mask_hides_and_fps_thins_only_its_own_camera(self) -> None:
        ffmpeg("-f", "lavfi", "-i", CROSSING, "-t", "3", str(self.folder / "in.mp4"))
        mask = "masks.all = [[0, 0.3], [1, 0.3], [1, 1], [0, 1]]"
        config = 'meta = "records.jsonl"\nevents = "events.jsonl"\nrecord = "{name}/{utc}.mkv"'
        config += section("masked", "in.mp4", mask) + section("thin", "in.mp4", "fps = 5")
        run = self.watch(config)
        self.assertEqual(run.wait(), 0, run.log)
        self.assertEqual({event["name"] for event in run.records("events.jsonl")}, {"thin"})
        times = [record["time"] for record in run.records() if record["name"] == "thin"]
        self.assertLessEqual(set(times), {step / 5 for step in range(15)})
        (recording,) = run.files("thin/*")
        self.assertEqual(frame_hashes(recording), frame_hashes(self.folder / "in.mp4"))

    def test_a_store_of_version_1_goes_on_and_gives_crops(self) -> None:
        (self.folder / "store").mkdir()
        with closing(sqlite3.connect(self.folder / "store/events.db")) as database:
            database.executescript((ROOT / "tests/fixtures/store_v1.sql").read_text())
        run = self.watch(STORE + section("door", crossing_camera().url, SHAPES))
        run.expect_event(lambda event: event["line"] and event["number"] > 3)
        self.stop(run)
        rows = run.query("SELECT id, state, line FROM events LIMIT 4")
        self.assertEqual(
            rows,
            [
                (1, "ended", None),
                (2, "ended", "gate"),
                (3, "interrupted", None),
                (4, "ended", None),
            ],
        )

        self.assertEqual(self.pulvinar("crops", "store", "-o", "things").returncode, 0)
        crops = run.files("things/*.jpg")
        width, height = map(int, probe(crops[0], "stream=width,height")[0].split(","))
        self.assertEqual(width, height)
        self.assertTrue(any(luma_at(crop, width // 2, height // 2) > 230 for crop in crops))
        (self.folder / "things/box").mkdir()
        for crop in crops:
            shutil.move(crop, self.folder / "things/box")
        self.assertIn("wrote 0 crops", self.pulvinar("crops", "store", "-o", "things").stderr)
        self.assertIn("no events.db", self.pulvinar("crops", "things", "-o", "more").stderr)

        run.query("PRAGMA user_version = 2")
        self.assertIn("upgrade", self.pulvinar("watch", "--config", "rig.toml").stderr)


class Recording(WatchTest):
    def test_files_follow_one_another_without_a_lost_frame(self) -> None:
        source = "testsrc2=s=160x120:r=10:d=2"
        camera = RtspCamera(clip(source), Behaviour(rate=20, sound=True))
        config = RECORD + "fps = 2" + section("mp4", camera.url)
        for kind in ("mkv", "ts"):
            config += section(kind, camera.url, f'record = "footage/{kind}/{{utc}}.{kind}"')
        run = self.watch(config)
        run.expect(lambda: len(run.files("footage/*/[!.]*")) > 15, "files rotate")
        self.stop(run)

        sent = self.folder / "sent.h264"
        sent.write_bytes(
            b"".join(b"\0\0\1" + unit for each in camera.clip.pictures for unit in each)
        )
        cycle = frame_hashes(sent)
        for kind in ("mp4", "mkv", "ts"):
            files = run.files(f"footage/{kind}/[!.]*")
            places = [cycle.index(frame) for file in files for frame in frame_hashes(file)]
            steps = {
                (later - earlier) % len(cycle) for earlier, later in itertools.pairwise(places)
            }
            self.assertEqual(steps, {1}, kind)
            self.assertIn("audio", "".join(probe(files[1], "stream=codec_type")), kind)

    def test_open_groups_of_pictures_lose_no_frame_either(self) -> None:
        source = "-f lavfi -i testsrc2=s=160x120:r=25:d=1.8 -g 12 -bf 4 -x264-params"
        ffmpeg(*source.split(), "open-gop=1:b-adapt=0", str(self.folder / "in.mp4"))
        kinds = ("mp4", "ts")
        cameras = [section(kind, "in.mp4", f'record = "{kind}/{{utc}}.{kind}"') for kind in kinds]
        run = self.watch("record-length = 0.1" + "".join(cameras))
        self.assertEqual(run.wait(), 0, run.log)
        for kind in kinds:
            files = run.files(f"{kind}/[!.]*")
            recorded = {frame for file in files for frame in frame_hashes(file, strict=False)}
            self.assertGreater(len(files), 3)
            self.assertLessEqual(set(frame_hashes(self.folder / "in.mp4")), recorded, kind)

    def test_a_removed_camera_keeps_its_days_and_a_deleted_folder_its_index(self) -> None:
        url = RtspCamera(clip(), Behaviour(rate=20)).url
        config = RECORD + "keep-days = 0.00001" + section("door", url)
        run = self.watch(config + section("vault", url, "keep-days = 365"))
        run.expect(lambda: len(run.files("footage/vault/2*")) > 2, "files rotate")
        run.reload(config)
        kept, latest = run.files("footage/vault/2*"), run.files("footage/door/2*")[-1]
        run.expect(lambda: not latest.exists(), "later files are deleted")
        self.assertEqual(run.files("footage/vault/2*"), kept)
        (self.folder / "footage").rename(self.folder / "moved")
        run.expect(lambda: run.files("footage/.pulvinar-files.db"), "there is a new index")

    def test_only_its_own_files_are_deleted_and_only_if_asked(self) -> None:
        config = RECORD + section("door", RtspCamera(clip(), Behaviour(rate=20)).url)
        run = self.watch(config)
        run.expect(lambda: len(run.files("footage/door/[!.]*")) > 4, "files rotate")
        self.assertIn(
            "another 'pulvinar watch'", self.pulvinar("watch", "--config", "rig.toml").stderr
        )
        self.stop(run)
        edited, *others = run.files("footage/door/*")
        foreign = shutil.copy(edited, edited.with_name("2001-01-01T00-00-00.000Z.mp4"))
        os.utime(foreign, (0, 0))
        edited.write_bytes(b"mine now")

        run = self.watch(config)
        run.expect_frames(40)
        self.assertTrue(all(map(Path.exists, others)))
        for limit in ("keep-gigabytes = 0.0001\n", "keep-days = 0.00001\n"):
            old = run.files("footage/door/2*")[-1]
            run.reload(limit + config)
            self.assertTrue(wait_until(lambda old=old: not old.exists()), limit)  # type: ignore[misc]
        self.assertFalse(any(map(Path.exists, others)))
        self.assertTrue(edited.exists() and Path(foreign).exists())
        self.assertNotIn("changed", run.log)

    def test_an_index_of_version_1_is_read(self) -> None:
        old = self.folder / "footage/door/2026-01-31T08-15-02.100Z.mp4"
        old.parent.mkdir(parents=True)
        old.write_bytes(bytes(1000))
        os.utime(old, (1769847362, 1769847362))
        with closing(sqlite3.connect(self.folder / "footage/.pulvinar-files.db")) as database:
            database.executescript((ROOT / "tests/fixtures/footage_index_v1.sql").read_text())
        run = self.watch(RECORD + "keep-days = 1" + section("door", RtspCamera(clip()).url))
        run.expect(lambda: not old.exists(), "the old file is deleted")

    @unittest.skipUnless(OWN_NETWORK, "a small disk is mounted only in a namespace of our own")
    def test_a_full_disk_stops_the_recording_and_not_the_analysis(self) -> None:
        (self.folder / "disk").mkdir()
        mount = (
            "unshare",
            "--mount",
            "sh",
            "-c",
            'mount -t tmpfs -o size=4m none disk && exec "$@"',
        )
        config = 'record = "disk/footage/{utc}.mp4"\nrecord-length = 0.5\nstore = "disk/store"\n'
        config += 'events = "events.jsonl"\noutput = "disk/view.mkv"'
        run = self.watch(config + section("door", crossing_camera().url), wrapper=(*mount, "sh"))
        run.expect_frames()
        disk = Path(f"/proc/{run.process.pid}/cwd/disk")
        with suppress(OSError):
            (disk / "filler").write_bytes(bytes(5 << 20))
        run.expect(lambda: "recording has stopped" in run.log, "it warns")
        self.assertRegex(run.stream()["output_error"], "full|space")
        events = len(run.records("events.jsonl"))
        run.expect(lambda: len(run.records("events.jsonl")) > events + 1, "events go on")
        (disk / "filler").unlink()
        run.expect(lambda: "recording goes on" in run.log, "it records again")
        self.assertEqual(run.log.count("recording has stopped"), 1)
        self.assertNotIn("starting again", run.log)

    def test_a_kill_damages_nothing(self) -> None:
        chance = random.Random(os.environ.get("PULVINAR_SEED", "0"))
        config = STORE + RECORD + section("door", crossing_camera().url, SHAPES)
        config += section("yard", HttpCamera(clip(), Behaviour(sound=True)).url("flv"))
        seen: list[Path] = []
        for _ in range(int(os.environ.get("PULVINAR_KILLS", "2"))):
            run = self.watch(config)
            run.expect(lambda: len(run.files("footage/*/[!.]*")) > len(seen), "it records")  # noqa: B023
            time.sleep(chance.uniform(0, 3))
            run.kill()
            self.assertEqual(run.query("PRAGMA integrity_check"), [("ok",)])
            self.assertTrue(all(map(Path.exists, seen)))
            seen = run.files("footage/*/[!.]*")
        for file in seen + run.files("store/*/*/[!.]*"):
            self.assertTrue(frame_hashes(file), file)
        ids = [
            (event["name"], event["id"], event["event"]) for event in run.records("events.jsonl")
        ]
        self.assertEqual(len(ids), len(set(ids)))


class Changes(WatchTest):
    def test_a_reload_touches_only_the_cameras_that_have_changed(self) -> None:
        steady, other = RtspCamera(clip()), RtspCamera(clip())
        config = RECORD + 'meta = "records.jsonl"' + section("steady", steady.url)
        run = self.watch(config + section("leaves", other.url) + section("changes", other.url))
        for number in range(3):
            run.expect_frames(2, number)
        config += section("comes", other.url) + section("changes", other.url, SHAPES)
        run.reload(config)
        self.assertEqual(run.numbers(), {"steady": 0, "changes": 2, "comes": 3})
        for number in (0, 2, 3):
            run.expect_frames(2, number)
        self.assertEqual(len(run.streams()), 3)

        line = config.count("\n") + 1
        for bad, words in (
            (config + "fsp = 5", f"rig.toml:{line}: .*fps"),
            (config + "hold = [", f"rig.toml:{line}"),
            (config + 'recognize = "none.safetensors"', "rig.toml:.*none.safetensors"),
            (config + "[cameras.blank]", f"rig.toml:{line}: .*no input"),
            ("", "no camera"),
            ('store = "new"\n' + config, "'store' changes only with a restart"),
        ):
            run.reload(bad)
            self.assertRegex(run.log.splitlines()[-1], f"the old config runs on: .*{words}")
        run.expect_frames(2, 2)
        self.assertEqual((steady.connections, other.connections), (1, 4))
        self.stop(run)
        frames = [record["frame"] for record in run.records() if record["name"] == "steady"]
        self.assertEqual(frames, list(range(len(frames))))

    def test_ids_go_on_and_a_pipe_that_nobody_reads_holds_nothing_up(self) -> None:
        os.mkfifo(self.folder / "pipe")
        config = 'events = "events.jsonl"\nmeta = "pipe"' + section("door", crossing_camera().url)
        run = self.watch(config)
        run.expect_frames(25)
        run.reload(config + "hold = 30")
        run.expect_frames(25)
        self.stop(run)
        ids = [event["id"] for event in run.records("events.jsonl") if event["event"] == "start"]
        self.assertEqual(ids[:2], [1, 2])

    def test_the_api_adds_changes_and_removes_and_a_restart_keeps_that(self) -> None:
        camera = RtspCamera(clip())
        camera.login = "me:S3CRET"
        config = API + 'api-state = "api.json"'
        run = self.watch(config)
        status, reply = run.api("PUT", "door", input=camera.url.replace("//", "//me:S3CRET@"))
        self.assertEqual((status, reply["stream"]), (201, 0))
        run.expect_frames()
        porch = {"porch": [[0, 0], [1, 0], [1, 1]]}
        self.assertEqual(run.api("PATCH", "door", zones=porch, fps=5)[0], 200)
        self.assertEqual(run.api("PUT", "brief", input=camera.url)[0], 201)
        self.assertEqual([run.api("DELETE", "brief")[0] for _ in range(2)], [200, 404])
        run.reload(config)
        self.stop(run)
        self.assertEqual((self.folder / "api.json").stat().st_mode & 0o077, 0)

        run = self.watch(config)
        run.expect_frames()
        (door,) = run.api("GET")[1]["cameras"]
        self.assertEqual((door["name"], door["config"]["fps"]), ("door", "5"))
        self.assertEqual(run.api("PUT", "door", **door["config"])[0], 400)
        self.assertNotIn("S3CRET", json.dumps(door) + run.log)
        zones = json.loads(run.get("cameras")[1])["cameras"][0]["zones"]
        self.assertEqual(zones, [{"name": "porch", "points": porch["porch"]}])

    def test_files_of_version_1_are_read(self) -> None:
        shutil.copy(ROOT / "tests/fixtures/api_state_v1.json", self.folder / "api.json")
        ffmpeg("-f", "lavfi", "-i", CROSSING, str(self.folder / "door.mp4"))
        state = self.folder / "api.json"
        state.write_text(state.read_text().replace("yard.example", RtspCamera(clip()).address))
        run = self.watch((ROOT / "tests/fixtures/rig_v1.toml").read_text())
        door, yard = json.loads(run.get("cameras")[1])["cameras"]
        self.assertEqual([len(door[key]) for key in ("zones", "lines", "masks")], [1, 1, 1])
        self.assertEqual((yard["name"], yard["zones"][0]["name"]), ("yard", "lawn"))

    def test_the_api_refuses_strangers_and_local_names(self) -> None:
        camera = RtspCamera(clip())
        run = self.watch(section("door", camera.url))
        self.assertEqual(run.api("DELETE", "door")[0], 404)
        run.reload(API + section("door", camera.url))
        bearer = f"Bearer {TOKEN}"
        for headers, status in (
            ({}, 401),
            ({"Authorization": "Bearer "}, 401),
            ({"Authorization": bearer[:-1]}, 401),
            ({"Authorization": bearer + TOKEN}, 401),
            ({"Authorization": bearer, "Origin": "http://site.example"}, 403),
            ({"Authorization": bearer, "Host": "site.example"}, 403),
        ):
            self.assertEqual(run.request("DELETE", "api/cameras/door", None, **headers)[0], status)
        for name in ("rig.toml", "file:rig.toml", "file://rig.toml", "concat:rig.toml", "-", ""):
            self.assertEqual(run.api("PUT", "new", input=name)[0], 400, name)
        for key in ("record", "meta", "output", "events", "model", "recognize", "tls-ca", "stages"):
            self.assertEqual(run.api("PATCH", "door", **{key: "{utc}.mp4"})[0], 400, key)
        for body in (b"", b"[]", b"{", b'{"fps": -1}', b"[" * 9999):
            status = run.request("PATCH", "api/cameras/door", body, Authorization=bearer)[0]
            self.assertEqual(status, 400, body[:9])
        self.assertEqual(run.api("PUT", "x" * 65, input=camera.url)[0], 400)
        run.expect_frames()
        self.assertEqual((run.numbers(), camera.connections), ({"door": 0}, 1))


class Service(WatchTest):
    def test_it_tells_systemd_and_starves_the_watchdog_when_stuck(self) -> None:
        manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(str(self.folder / "notify"))
        os.mkfifo(self.folder / "pipe.ts")
        pipe = os.open(self.folder / "pipe.ts", os.O_RDWR)
        self.addCleanup(os.close, pipe)
        environment = ("env", f"NOTIFY_SOCKET={self.folder}/notify", "WATCHDOG_USEC=1000000")
        config = 'output = "pipe.ts"' + section("door", RtspCamera(clip(), Behaviour(rate=50)).url)
        self.watch(config, wrapper=environment)
        manager.settimeout(90)
        self.assertEqual(manager.recv(99), b"READY=1\nSTATUS=watching 1 camera")
        self.assertEqual(manager.recv(99), b"WATCHDOG=1")

        os.set_blocking(pipe, False)
        with suppress(BlockingIOError):
            while os.write(pipe, bytes(4096)):
                pass
        manager.settimeout(1.5)
        with self.assertRaises(TimeoutError):
            for _ in range(400):
                manager.recv(99)
        os.read(pipe, 1 << 20)
        manager.settimeout(90)
        self.assertEqual(manager.recv(99), b"WATCHDOG=1")

    def test_a_reader_that_has_gone_is_a_failure(self) -> None:
        camera = crossing_camera()
        for option in ("--meta", "--events", "--output"):
            command = [PROGRAM, "watch", camera.url, "--devices", "cpu", option, "-"]
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as run:
                assert run.stdout
                run.stdout.read(1)
                run.stdout.close()
                self.assertEqual(run.wait(90), 1, option)

    def test_a_restart_keeps_every_output_and_a_late_camera_joins(self) -> None:
        camera = RtspCamera(clip(), Behaviour(down=True))
        config = 'meta = "records.jsonl"\noutput = "out/{name}.mkv"\noverwrite = true'
        for _ in range(2):
            run = self.watch(config + section("door", camera.url))
            run.expect(lambda: camera.connections, "it calls the camera")
            camera.behaviour.down = False
            run.expect_frames()
            self.stop(run)
        self.assertEqual([file.name for file in run.files("out/*")], ["door.2.mkv", "door.mkv"])
        self.assertEqual([record["frame"] for record in run.records()].count(0), 2)
        age = time.time() - datetime.fromisoformat(run.records()[0]["utc"]).timestamp()
        self.assertTrue(0 < age < 600)

    def test_mistakes_are_refused_at_the_start(self) -> None:
        door = section("door", RtspCamera(clip()).url)
        (self.folder / "text.mp4").write_text("no video")
        for config, status, words in (
            ("", 2, "no camera"),
            ('record = "all.mp4"' + door, 2, "rig.toml:1: .*{utc}"),
            ('record = "{utc}.mp4"' + door + door.replace("door", "yard"), 2, "put {name}"),
            ('api-token = "short"' + door, 2, "16 characters"),
            ('store = "~/store"' + door, 2, "in full"),
            ('events = "mqtt:/me:S3CRET@127.0.0.1/t"' + door, 2, r"me:\*\*\*@.*slash"),
            (door + "store = 'own'", 2, "rig.toml:5"),
            ('store = "text.mp4/store"' + door, 1, "text.mp4/store"),
            (section("door", "none.mp4"), 2, "rig.toml:2: .*no input none.mp4"),
            (section("door", "text.mp4"), 1, "1 camera failed"),
        ):
            run = self.watch(config)
            self.assertEqual(run.wait(), status, run.log)
            self.assertRegex(run.log, f"error: .*{words}")

    def test_the_example_rig_runs(self) -> None:
        example = (ROOT / "configs/rig.toml").read_text()
        ffmpeg(
            "-f", "lavfi", "-i", CROSSING, "-ss", "0.7", "-t", "2.6", str(self.folder / "in.mp4")
        )
        run = self.watch(re.sub('input = ".*"', 'input = "in.mp4"', example), "--loop")
        run.expect_event(lambda event: event["zone"] == "porch" and event["clip"])
        run.expect_event(lambda event: event["counts"] == {"left": 0, "right": 2})
        self.assertTrue(run.files("footage/yard/*/*.mp4"))
        self.stop(run)


if __name__ == "__main__":
    unittest.main()
