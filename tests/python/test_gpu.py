"""These need PyTorch in build/venv, one of them CuPy too, and most of them a GPU."""

import numpy as np
import pytest
from support import make_clip

import pulvinar

try:
    import torch
except ImportError:
    torch = None

pytestmark = pytest.mark.skipif(torch is None, reason="PyTorch is not installed")
needs_gpu = pytest.mark.skipif(len(pulvinar.usable_devices()) == 1, reason="no GPU")


@pytest.fixture(params=["cpu", "cuda:0"])
def device(request):
    if request.param not in pulvinar.usable_devices():
        pytest.skip("no GPU")
    return request.param


def maps_from_numpy(rgb, device):
    return np.stack([result.map for result in pulvinar.Processor(devices=device).process_all(rgb)])


@pytest.mark.parametrize("planar", [False, True])
def test_tensors_stay_on_their_device(rgb, device, planar):
    frames = torch.tensor(rgb, device=device)
    frames = frames.permute(0, 3, 1, 2).contiguous() if planar else frames
    results = list(pulvinar.Processor(devices=device).process_all(frames))
    maps = torch.stack([torch.from_dlpack(result) for result in results])
    assert maps.device == frames.device
    np.testing.assert_array_equal(maps.cpu(), [result.map for result in results])
    expected = maps_from_numpy(rgb, device)
    np.testing.assert_allclose(maps.cpu(), expected, atol=0.02 * expected.max())


def test_drawing_stays_on_the_device(rgb, device):
    each, frame = pulvinar.Processor(devices=device), torch.tensor(rgb[0], device=device)
    result = each.process(frame)
    drawn = each.draw(result, frame, out=torch.empty_like(frame))
    assert not torch.equal(drawn, frame)
    assert torch.equal(each.draw(result, frame, out=frame), drawn)


@needs_gpu
def test_work_on_another_stream_is_waited_for(rgb):
    frames = torch.tensor(rgb, device="cuda:0")
    calm, busy = pulvinar.Processor(devices="cuda:0"), pulvinar.Processor(devices="cuda:0")
    expected = [calm.process(frame).map for frame in frames]
    maps = []
    with torch.cuda.stream(torch.cuda.Stream()):
        for frame in frames:
            late = torch.zeros_like(frame)
            torch.cuda._sleep(20_000_000)
            shared = torch.from_dlpack(busy.process(late.copy_(frame)))
            torch.cuda._sleep(20_000_000)
            maps.append(shared.clone())
            del shared
        np.testing.assert_array_equal(torch.stack(maps).cpu(), expected)


@pytest.fixture(scope="module")
def large_clip(tmp_path_factory):
    """Large enough for a GPU's decoder."""
    return make_clip(tmp_path_factory.mktemp("large") / "large.mp4", frames=60, size=(256, 192))


def test_a_step_gets_tensors_on_their_device(rgb, device):
    def sums(batch):
        pictures = torch.from_dlpack(batch.pictures)
        assert (pictures.device, pictures.shape[1:]) == (torch.device(device), rgb.shape[1:])
        return pictures.sum(dim=(1, 2, 3))

    each = pulvinar.Processor(devices=device, steps={"sum": sums}, pixels="device")
    for result, frame in zip(each.process_all(torch.tensor(rgb, device=device)), rgb, strict=True):
        pixels = torch.from_dlpack(result.pixels)
        assert (pixels.device, pixels.sum().item()) == (torch.device(device), result.stages["sum"])
        np.testing.assert_allclose(pixels.cpu().int(), frame, atol=2)


@needs_gpu
@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_decoded_pictures_stay_on_the_gpu_unless_the_host_asks(large_clip, library):
    from_dlpack = pytest.importorskip(library).from_dlpack

    def on_gpu(batch):
        assert isinstance(batch.pictures, pulvinar.GpuPixels)
        assert batch.pictures.__dlpack_device__() == (2, 0)
        with pytest.raises(TypeError, match="on a GPU"):
            np.asarray(batch.pictures)
        return from_dlpack(batch.pictures).reshape(len(batch), -1).sum(1)

    on_host = pulvinar.Step(lambda batch: batch.pictures.sum(axis=(1, 2, 3)), memory="host")
    steps = {"gpu": on_gpu, "host": on_host}
    for result in pulvinar.analyse(large_clip, devices="cuda:0", steps=steps, pixels=True):
        assert result.stages["gpu"] == result.stages["host"] == result.pixels.sum()
    assert result.frame == 59


@needs_gpu
@pytest.mark.parametrize("own_stream", [False, True])
def test_pictures_are_kept_until_the_work_on_them_is_done(large_clip, own_stream):
    stream, copies = torch.cuda.Stream() if own_stream else None, []

    def copy_late(batch):
        with torch.cuda.stream(stream):
            pictures = torch.from_dlpack(batch.pictures)
            torch.cuda._sleep(20_000_000)
            copies.append(pictures.clone())

    steps = {"copy": pulvinar.Step(copy_late, batch=2)}
    results = pulvinar.analyse(large_clip, devices="cuda:0", steps=steps, pixels=True)
    expected = [result.pixels for result in results]
    torch.cuda.synchronize()
    np.testing.assert_array_equal(torch.cat(copies).cpu(), expected)
