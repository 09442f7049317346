import numpy as np
import pytest
from support import HEIGHT, WIDTH, decode, make_clip, program


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return make_clip(tmp_path_factory.mktemp("clip") / "clip.mp4")


@pytest.fixture(scope="session")
def long_clip(tmp_path_factory):
    return make_clip(tmp_path_factory.mktemp("long") / "long.mp4", frames=3000)


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def rgb(clip):
    return decode(clip, "rgb24", (HEIGHT, WIDTH, 3))


@pytest.fixture(scope="session")
def i420(clip):
    return decode(clip, "yuv420p", (HEIGHT * 3 // 2, WIDTH))


@pytest.fixture(scope="session")
def from_program(clip, tmp_path_factory):
    """The maps and the records of the command line."""
    folder = tmp_path_factory.mktemp("expected")
    maps, meta = folder / "maps.npy", folder / "meta.jsonl"
    program("run", clip, "--devices", "cpu", "--maps", maps, "--meta", meta, check=True)
    return np.load(maps), meta.read_text().splitlines()
