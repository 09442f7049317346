import json
import logging
import os
import pickle
import re
import shutil
from typing import get_args, get_type_hints

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import FRAMES, HEIGHT, WIDTH, hidden_files, make_clip, program

import pulvinar
from pulvinar._options import TABLE

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def test_results_are_the_command_lines_and_nothing_is_written(clip, from_program):
    analysis = pulvinar.analyse(clip, devices="cpu")
    results = list(analysis)
    assert_array_equal([result.map for result in results], from_program[0])
    assert [result.json() for result in results] == from_program[1]
    assert [(report.status, report.frames) for report in analysis.reports] == [("done", FRAMES)]
    assert os.listdir() == []


def test_run_writes_its_outputs_once(clip, from_program, tmp_path):
    options = {"output": "{name}.mkv", "maps": tmp_path / "maps.npy", "devices": ["cpu"]}
    [report] = pulvinar.run(clip, **options)
    assert (report.input, report.output, report.meta) == (str(clip), "clip.mkv", None)
    assert_array_equal(np.load(report.maps), from_program[0])
    with pytest.raises(pulvinar.Error, match="already exists"):
        pulvinar.run(clip, **options)
    assert pulvinar.run(clip, **options, skip_existing=True)[0].status == "skipped"


def test_a_bad_input_stops_no_other(clip, tmp_path):
    (tmp_path / "bad.mp4").write_text("no video")
    seen = []
    with pytest.raises(pulvinar.RunError, match="bad.mp4") as caught:
        seen.extend(result.stream for result in pulvinar.analyse("bad.mp4", clip))
    assert seen == [1] * FRAMES
    sent = pickle.loads(pickle.dumps(caught.value))
    assert [report.status for report in sent.reports] == ["failed", "done"]


def test_leaving_early_finishes_the_outputs(tmp_path):
    with pulvinar.analyse(make_clip("long.mp4", frames=500), maps="maps.npy") as analysis:
        next(analysis)
    [report] = analysis.reports
    assert report.status == "interrupted"
    assert len(np.load("maps.npy")) == report.frames < 500
    assert list(analysis) == hidden_files(tmp_path) == []


def test_names_need_not_be_utf8(clip):
    name = os.fsdecode(b"caf\xe9 \xc3\xa9.mp4")
    shutil.copy(clip, name)
    [report] = pulvinar.run(name, meta="{name}.jsonl")
    assert report.input == name
    assert os.path.exists(report.meta)
    with pytest.raises(pulvinar.Error, match="already exists"):
        pulvinar.run(name, meta="{name}.jsonl")


def test_keywords_win_over_the_config(clip, tmp_path):
    (tmp_path / "a.toml").write_text(f"inputs = ['{clip}']\nsize = 48\nduration = 0.1\n")
    shapes = [result.map.shape for result in pulvinar.analyse(config="a.toml", size=(64, 40))]
    assert shapes == [(40, 64)] * 3
    assert next(pulvinar.analyse(config="a.toml", size=None)).map.shape == (32, 48)


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"opactiy": 1}, pulvinar.UsageError, "opacity"),
        ({"opactiy": None}, pulvinar.UsageError, "opacity"),
        ({"opacity": 2}, ValueError, "opacity"),
        ({"model": "gaze\0x"}, pulvinar.UsageError, "zero byte"),
        ({"config": "missing.toml"}, pulvinar.Error, "missing.toml"),
        ({"devices": "cuda:63"}, pulvinar.DeviceError, "cuda|driver"),
    ],
)
def test_bad_options_raise(clip, options, kind, message):
    with pytest.raises(kind, match=message):
        pulvinar.Processor(**options)
    with pytest.raises(kind, match=message):
        pulvinar.run(clip, **options)


def test_a_processor_refuses_options_that_it_would_ignore():
    with pytest.raises(pulvinar.UsageError, match="not of a Processor"):
        pulvinar.Processor(output="out.mp4")


def test_messages_go_to_logging(caplog, capfd):
    whole = make_clip("whole.mkv", frames=50)
    os.truncate(whole, os.path.getsize(whole) * 2 // 3)
    [report] = pulvinar.run(whole, meta="meta.jsonl")
    assert report.incomplete
    assert {(r.name, r.levelno) for r in caplog.records} == {("pulvinar", logging.WARNING)}
    assert "truncated" in caplog.text
    assert capfd.readouterr() == ("", "")


def test_the_typed_keywords_are_the_tables():
    hints = get_type_hints(pulvinar.Options)
    assert hints.keys() == {*TABLE, "config"}
    of_processors = {keyword for keyword, option in TABLE.items() if option.for_processors}
    assert get_type_hints(pulvinar.ProcessorOptions).keys() == {*of_processors, "config"}
    for keyword, option in TABLE.items():
        assert option.is_flag == (bool in get_args(hints[keyword]))
        if option.choices and keyword != "model":
            assert list(get_args(get_args(hints[keyword])[0])) == option.choices


def test_the_version_and_the_devices_are_the_programs():
    assert pulvinar.__version__ in program("--version", capture_output=True, text=True).stdout
    assert pulvinar.usable_devices()[-1] == "cpu"


@pytest.mark.parametrize("pixels", [True, "host", "device"])
def test_results_have_their_pixels_if_asked(clip, rgb, pixels):
    frames = [result.pixels for result in pulvinar.analyse(clip, pixels=pixels, devices="cpu")]
    assert {(each.shape, each.dtype.name) for each in frames} == {((HEIGHT, WIDTH, 3), "uint8")}
    assert np.abs(np.subtract(frames, rgb, dtype=int)).mean() < 8
    own = pulvinar.Processor(pixels=pixels, devices="cpu").process(rgb[0]).pixels
    np.testing.assert_allclose(own.astype(int), rgb[0], atol=2)


def test_pixels_must_be_asked_for_properly(clip):
    with pytest.raises(pulvinar.UsageError, match="pixels=True"):
        _ = next(pulvinar.analyse(clip)).pixels
    with pytest.raises(pulvinar.UsageError, match="'host' or 'device'"):
        pulvinar.analyse(clip, pixels="gpu")


@pytest.mark.parametrize(
    ("command", "keywords", "flags"),
    [
        ("reframe", {"aspect": (1, 1), "look_ahead": 0.2}, ["--aspect=1:1", "--look-ahead=0.2"]),
        ("encode", {"strength": 1}, ["--strength=1"]),
    ],
)
def test_reframe_and_encode_are_the_commands(clip, tmp_path, command, keywords, flags):
    program(command, clip, *flags, "--devices=cpu", "-o", "cli.mp4", check=True)
    [report] = getattr(pulvinar, command)(clip, output="own.mp4", devices="cpu", **keywords)
    with pulvinar.Engine(devices="cpu", view="map") as engine:
        assert (
            getattr(engine, command)(clip, output="added.mp4", **keywords).wait().frames == FRAMES
        )
    assert report.frames == FRAMES
    assert len({(tmp_path / f"{name}.mp4").read_bytes() for name in ("cli", "own", "added")}) == 1
    with pytest.raises(pulvinar.UsageError, match="unknown option"):
        pulvinar.run(clip, **keywords)


def test_crops_are_the_records_and_nothing_is_written(clip):
    results = list(pulvinar.crops(clip, aspect="1:1", look_ahead=None))
    assert [result.crop[2:] for result in results] == [(HEIGHT, HEIGHT)] * FRAMES
    for result in results:
        assert result.crop._asdict() == pytest.approx(json.loads(result.json())["crop"], abs=0.01)
    assert next(pulvinar.analyse(clip)).crop is None
    assert os.listdir() == []


def test_a_saved_path_keeps_its_layout(clip):
    (report,) = pulvinar.reframe(clip, layout="fit", output_size=(36, 64), save_path="{name}.toml")
    result = next(pulvinar.crops(clip, path=report.path))
    assert (result.layout, result.crop[3], result.second_crop) == ("fit", HEIGHT, None)
    assert next(pulvinar.analyse(clip)).layout is None


@pytest.mark.parametrize(
    ("command", "typed"), [("reframe", pulvinar.ReframeOptions), ("encode", pulvinar.EncodeOptions)]
)
def test_the_typed_keywords_of_a_command_are_its_flags(command, typed):
    def flags_of(name):
        manual = program(name, "--help", capture_output=True, text=True).stdout
        return {flag.replace("-", "_") for flag in re.findall(r"^ .{5}--([\w-]+)", manual, re.M)}

    not_options = flags_of("run") - get_type_hints(pulvinar.Options).keys()
    assert get_type_hints(typed).keys() == flags_of(command) - not_options
