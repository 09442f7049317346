import json
from pathlib import Path

import numpy as np
import pytest

import pulvinar

# As write_color_detector in tests/support writes it.
DETECTOR = Path(__file__).parent.parent / "fixtures/colors.onnx"
RUNTIME = Path(pulvinar.__file__).parent.parent.parent / "lib/onnxruntime"


@pytest.mark.skipif(not RUNTIME.exists(), reason="run scripts/fetch-onnxruntime")
def test_results_have_objects():
    frame = np.full((64, 128, 3), 120, np.uint8)
    frame[8:48, 16:48] = (220, 20, 20)
    frame[20:50, 80:110] = (20, 20, 220)
    processor = pulvinar.Processor(
        detect=DETECTOR, detect_classes=["red"], detect_size=(64, 64), size=64
    )
    result = processor.process(frame)
    (thing,) = result.objects
    assert (thing.id, thing.label, thing.confidence) == (1, "red", 0.875)
    assert (thing.x, thing.y, thing.width, thing.height) == (16, 8, 32, 40)
    assert json.loads(result.json())["objects"][0]["x"] == 16
    assert pulvinar.Processor(size=64).process(frame).objects == ()
