import gc
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import FRAMES, HEIGHT, WIDTH, Tensor

import pulvinar
from pulvinar import Frame, UsageError


def processor(**options):
    return pulvinar.Processor(devices="cpu", **options)


def map_of(frame):
    return processor().process(frame).map


def planes_of(stacked):
    chroma = stacked[HEIGHT:].reshape(2, HEIGHT // 2, WIDTH // 2)
    return stacked[:HEIGHT], chroma[0], chroma[1]


def padded(array):
    wider = np.pad(array, [(0, 0), (3, 4)] + [(0, 0)] * (array.ndim - 2), constant_values=255)
    return wider[:, 3:-4]


def with_alpha(rgb, place):
    return np.insert(rgb, place, 77, axis=2)


@pytest.mark.parametrize("batched", [False, True])
def test_maps_and_records_are_the_command_lines(i420, from_program, batched):
    frames = [Frame(pixels, "i420", time=index / 25) for index, pixels in enumerate(i420)]
    each = processor()
    results = list(each.process_all(frames) if batched else map(each.process, frames))
    assert_array_equal([result.map for result in results], from_program[0])
    assert [result.json() for result in results] == from_program[1]


def test_fields_are_those_of_the_record(rgb):
    results = list(processor().process_all(rgb))
    assert any(result.regions for result in results)
    for result in results:
        record = json.loads(result.json())
        for name in ("stream", "frame", "time", "width", "height", "cut"):
            assert getattr(result, name) == pytest.approx(record[name])
        assert result.peak._asdict() == pytest.approx(record["peak"], abs=0.06)
        for region, written in zip(result.regions, record["regions"], strict=True):
            unnamed = {"label": None, "confidence": None}
            assert vars(region) == pytest.approx(unnamed | written, abs=0.006)


def test_the_peak_is_on_what_stands_out():
    picture = np.full((120, 200), 90, np.uint8)
    picture[20:32, 150:162] = 255
    peak = processor(model="classic").process(picture).peak
    assert peak == pytest.approx((156, 26), abs=10)


RGB_FORMS = {
    "bgr": lambda rgb: Frame(rgb[..., ::-1].copy(), "bgr"),
    "bgr as a view": lambda rgb: Frame(rgb[..., ::-1], "bgr"),
    "rgba": lambda rgb: with_alpha(rgb, 3),
    "bgra": lambda rgb: Frame(with_alpha(rgb[..., ::-1], 3), "bgra"),
    "argb": lambda rgb: Frame(with_alpha(rgb, 0), "argb"),
    "abgr": lambda rgb: Frame(with_alpha(rgb[..., ::-1], 0), "abgr"),
    "padded": padded,
    "rgb of rgba": lambda rgb: with_alpha(rgb, 3)[..., :3],
    "bottom up": lambda rgb: rgb[::-1].copy()[::-1],
    "by columns": np.asfortranarray,
    "planar": lambda rgb: rgb.transpose(2, 0, 1).copy(),
    "planar bgr": lambda rgb: Frame(rgb.transpose(2, 0, 1)[::-1].copy(), "bgr"),
    "planar as a view": lambda rgb: rgb.transpose(2, 0, 1),
    "packed as a view": lambda rgb: rgb.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    "memoryview": memoryview,
    "tensor": lambda rgb: Tensor(rgb.copy()),
    "padded tensor": lambda rgb: Tensor(padded(rgb)),
    "planar tensor": lambda rgb: Tensor(rgb.transpose(2, 0, 1).copy()),
    "scattered tensor": lambda rgb: Tensor(np.asfortranarray(rgb)),
}
YCBCR_FORMS = {
    "planes": lambda y, u, v: Frame((padded(y), u, padded(v)), "i420"),
    "nv12 planes": lambda y, u, v: Frame((y, np.dstack([u, v])), "nv12"),
    "nv12": lambda y, u, v: Frame(
        padded(np.vstack([y, np.dstack([u, v]).reshape(-1, WIDTH)])), "nv12"
    ),
    "padded": lambda *planes: Frame(
        padded(np.concatenate([plane.ravel() for plane in planes]).reshape(-1, WIDTH)), "i420"
    ),
}


@pytest.mark.parametrize("form", RGB_FORMS)
def test_every_form_of_rgb_gives_one_map(rgb, form):
    assert_array_equal(map_of(RGB_FORMS[form](rgb[0])), map_of(rgb[0]))


@pytest.mark.parametrize("form", YCBCR_FORMS)
def test_every_form_of_ycbcr_gives_one_map(i420, form):
    assert_array_equal(
        map_of(YCBCR_FORMS[form](*planes_of(i420[0]))), map_of(Frame(i420[0], "i420"))
    )


def test_every_form_of_i444_gives_one_map(rgb):
    planar = rgb[0].transpose(2, 0, 1).copy()
    expected = map_of(Frame(tuple(planar), "i444"))
    for pixels in (planar, rgb[0], rgb[0].transpose(2, 0, 1)):
        frame = Frame(pixels, "i444")
        assert_array_equal(map_of(frame), expected)
        each = processor()
        assert each.draw(each.process(frame), frame).shape == pixels.shape


@pytest.mark.parametrize(
    "detail",
    [{"matrix": "bt2020"}, {"full_range": True}, {"pixel_aspect": (2, 1)}, {"dropped_before": 3}],
)
def test_details_of_a_frame_reach_the_library(i420, detail):
    def last_drawing(**given):
        each, frames = processor(), [Frame(pixels, "i420", **given) for pixels in i420[:3]]
        return each.draw(list(each.process_all(frames))[-1], frames[-1]).tobytes()

    assert last_drawing() != last_drawing(**detail)


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_floats_are_read_as_the_levels_that_they_stand_for(rgb, kind):
    planes = (rgb[0] / 255).astype(kind).transpose(2, 0, 1)
    assert_array_equal(map_of(planes), map_of(rgb[0]))


def test_each_of_a_batch_of_stills_gets_the_map_that_it_gets_alone(rgb):
    each = processor()
    each.process(rgb[0])
    for stills in (rgb[1:7] / 255, [rgb[1], rgb[2][:40], rgb[3]]):
        for result, still in zip(each.process_stills(stills), stills, strict=True):
            assert_array_equal(result.map, map_of(still))
    assert_array_equal(each.process(rgb[4]).map, map_of(rgb[4]))


def zeros(*shape):
    return np.zeros(shape, np.uint8)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (np.full((8, 8, 3), 200, np.float32), "from 0 to 1, not from 200 to 200"),
        (np.full((8, 8), np.nan), "from 0 to 1, not from nan"),
        (Tensor(np.zeros((8, 8), np.int8)), "must be uint8"),
        (Tensor(zeros(8, 8), device=(10, 0)), "move them to the host"),
        (zeros(2, 8, 8, 3), "is not one"),
        (zeros(8), "is not one"),
        (zeros(), "is not one"),
        (zeros(8, 8, 2), "is not one"),
        (zeros(0, 8, 3), "no pixels"),
        ((), "no pixels"),
        (zeros(1, 20000), "16384"),
        (np.broadcast_to(zeros(1), (10**6, 10**6)), "16384"),
        (Frame(zeros(8, 3), "rgb"), "is not one rgb"),
        (Frame(zeros(8, 8, 3), "yuv"), "no format 'yuv'"),
        (Frame(zeros(8, 8), "i420"), "is not one i420"),
        (Frame((zeros(8, 8), zeros(4, 4), zeros(3, 4)), "i420"), "must be"),
        ((zeros(8, 8), zeros(8, 8)), "a tuple is"),
        (Frame(zeros(8, 8), matrix="srgb"), "no matrix"),
        (Frame(zeros(8, 8), pixel_aspect=(1, 0)), "aspect"),
        (Frame(zeros(8, 8), dropped_before=2**40), "too large"),
    ],
)
def test_a_bad_frame_is_refused_and_changes_nothing(rgb, frame, message):
    each = processor()
    with pytest.raises(UsageError, match=message):
        each.process(frame)
    assert each.process(rgb[0]).frame == 0


@pytest.mark.parametrize("thing", [None, "clip.mp4", [[1, 2], [3, 4]]])
def test_what_is_no_array_is_a_type_error(thing):
    with pytest.raises(TypeError, match="an array or a tensor"):
        processor().process(thing)


def test_a_tensor_is_given_back(rgb):
    array = rgb[0].copy()
    references = sys.getrefcount(array)
    processor().process(Tensor(array))
    assert sys.getrefcount(array) == references


def test_a_gpu_tensor_is_asked_for_on_the_default_stream(rgb):
    tensor = Tensor(rgb[0].copy(), device=(2, 63))
    with pytest.raises(UsageError, match="cuda:63"):
        processor().process(tensor)
    assert tensor.asked == {"stream": 1}


def test_a_result_is_a_tensor_that_outlives_it(rgb):
    with processor() as each:
        result = each.process(rgb[0])
        expected, tensor = result.map.copy(), np.from_dlpack(result)
        assert np.shares_memory(tensor, np.from_dlpack(result))
        assert not np.shares_memory(tensor, np.from_dlpack(result, copy=True))
        with pytest.raises(BufferError):
            result.__dlpack__(dl_device=(2, 0))
        result.__dlpack__()  # One that nobody takes.
        result.map[:] = 0
        del result
        list(each.process_all(rgb))
    gc.collect()
    assert_array_equal(tensor, expected, strict=True)


def test_drawings_are_alike_wherever_they_go(rgb):
    each, frame = processor(), rgb[0].copy()
    result = each.process(frame)
    drawn = each.draw(result, frame)
    assert_array_equal(frame, rgb[0])
    assert not np.array_equal(drawn, frame)
    assert_array_equal(each.draw(result, frame, out=padded(zeros(*frame.shape))), drawn)
    assert_array_equal(each.draw(result, frame.transpose(2, 0, 1)), drawn.transpose(2, 0, 1))
    assert_array_equal(each.draw(result, Frame(frame[..., ::-1], "bgr")), drawn[..., ::-1])
    each.draw(result, Tensor(frame), out=Tensor(frame))
    assert_array_equal(frame, drawn)
    each.set(opacity=0)
    assert_array_equal(each.draw(result, rgb[0]), rgb[0])


def test_a_wrong_canvas_is_refused(rgb):
    each = processor()
    result = each.process(rgb[0])
    for out, message in [
        (rgb[1], "read-only"),
        (zeros(HEIGHT, WIDTH - 1, 3), "frame's shape"),
        (zeros(3, HEIGHT, WIDTH), "order in memory"),
        (zeros(HEIGHT, WIDTH, 4)[..., :3], "side by side"),
        (Tensor(zeros(HEIGHT, WIDTH, 3), device=(2, 0)), "frame's device"),
    ]:
        with pytest.raises(UsageError, match=message):
            each.draw(result, rgb[0], out)


def test_reset_forgets_the_past(rgb):
    each = processor()
    each.process(rgb[0])
    each.reset()
    assert_array_equal(each.process(rgb[1]).map, map_of(rgb[1]))


def test_process_all_takes_one_buffer_again_and_again(rgb):
    def frames(buffer):
        for frame in rgb:
            buffer[:] = frame
            yield buffer

    reused, fresh = processor().process_all(frames(rgb[0].copy())), processor().process_all(rgb)
    assert_array_equal([result.map for result in reused], [result.map for result in fresh])


def test_process_all_gives_what_came_before_a_bad_frame(rgb):
    numbers = []
    with pytest.raises(UsageError):
        for result in processor().process_all([*rgb[:3], zeros(8)]):
            numbers.append(result.frame)
    assert numbers == [0, 1, 2]


def test_process_all_may_be_left_early(rgb):
    each = processor()
    next(each.process_all(rgb))
    assert each.process(rgb[0]).frame > 0


def test_threads_may_share_a_processor(rgb):
    each = processor()
    with ThreadPoolExecutor(4) as threads:
        assert sorted(r.frame for r in threads.map(each.process, rgb)) == list(range(FRAMES))


def test_a_closed_processor_says_so(rgb):
    with processor() as each:
        assert each.devices == ["cpu"]
    with pytest.raises(UsageError, match="closed"):
        each.process(rgb[0])


def test_the_novelty_model_reports_a_new_thing_for_the_hold():
    wall = np.full((96, 160, 3), 150, np.uint8)
    visited = wall.copy()
    visited[40:80, 60:90] = (20, 30, 90)
    each = processor(model="novelty", hold=2, sensitivity=0.5, min_area=1, view="boxes")
    frames = [Frame(wall if i < 10 else visited, "rgb", time=i / 10) for i in range(40)]
    counts = [len(each.process(frame).regions) for frame in frames]
    assert (counts[:10], counts[13:29], counts[35:]) == ([0] * 10, [1] * 16, [0] * 5)
