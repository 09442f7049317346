import numpy as np
import pytest

import pulvinar


@pytest.fixture(scope="module")
def vision():
    return pulvinar.Vision()


@pytest.fixture(scope="module")
def scene():
    blocks = np.random.default_rng(1).integers(0, 256, (16, 32), np.uint8)
    return blocks.repeat(6, 0).repeat(6, 1)


def test_filter_gives_new_pixels_or_fills_out(vision, scene, rgb):
    np.testing.assert_array_equal(vision.filter(scene, "invert"), 255 - scene)
    out = np.zeros_like(rgb[0])
    assert vision.filter(rgb[0], "1, 0, 0", out=out) is out
    np.testing.assert_allclose(out, np.broadcast_to((255, 0, 0), out.shape), atol=1)
    result = pulvinar.Processor().process(rgb[0])
    assert vision.filter(rgb[0], "dim", saliency=result).mean() < rgb[0].mean()
    with pytest.raises(pulvinar.UsageError, match="at character 4"):
        vision.filter(scene, "v +")


def test_edges_and_lines_of_a_step(vision):
    step = np.zeros((40, 60), np.uint8)
    step[:, 25:] = 200
    assert vision.edges(step, sharp=True, low=None).nonzero()[1].tolist() == [24] * 40
    (line,) = vision.lines(step)
    assert (line.start.x, line.end.x) == pytest.approx((25, 25), abs=0.6)
    with pytest.raises(pulvinar.UsageError, match="not an option of lines"):
        vision.lines(step, colour=3)


def test_two_views_of_a_scene(vision, scene):
    left, right = scene[:, :160], scene[:, 12:172]
    corners = vision.features(left, count=50)
    assert 0 < len(corners) <= 50
    np.testing.assert_allclose(np.linalg.norm(corners.descriptors, axis=1), 1, atol=1e-4)
    matches = vision.match(left, right)
    np.testing.assert_allclose(np.median(matches[:, 0] - matches[:, 1], 0), (12, 0), atol=0.01)
    moved = [[1, 0, -12], [0, 1, 0], [0, 0, 1]]
    np.testing.assert_allclose(vision.register(left, right).homography, moved, atol=0.05)
    np.testing.assert_allclose(vision.stitch([left, right])[..., 1], scene[:, :172], atol=4)
    assert np.median(vision.stereo(left, right, max_disparity=20)) == pytest.approx(12, abs=0.2)


def test_chirplet_recovers_a_rate(vision):
    time = np.arange(800) / 8000
    best = vision.chirplet(np.sin(2 * np.pi * (500 + 10_000 * time) * time), 8000)[0]
    assert best.rate == pytest.approx(20_000, rel=0.02)
    with pytest.raises(pulvinar.UsageError, match="one channel"):
        vision.chirplet(np.zeros((2, 100)))


def test_stages_follow_a_stream(clip, rgb):
    stages = ["edges", "features count=10"]
    last = list(pulvinar.analyse(clip, stages=stages))[-1]
    assert last.stages["edges"]["pixels"] > 0
    assert max(corner["age"] for corner in last.stages["features"]) > 0
    assert set(pulvinar.Processor(stages=stages).process(rgb[0]).stages) == {"edges", "features"}
    assert pulvinar.Processor().process(rgb[0]).stages == {}
