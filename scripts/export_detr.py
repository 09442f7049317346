"""Writes DETR-R50 as an ONNX file with a free batch size. scripts/export-detr runs this."""

import sys
import warnings

import torch
from transformers import DetrForObjectDetection

MODEL = "facebook/detr-resnet-50"
WIDTH, HEIGHT = 768, 432


def main() -> None:
    model = DetrForObjectDetection.from_pretrained(MODEL, attn_implementation="eager").eval()
    forward = model.forward

    def outputs_of(pixel_values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = forward(pixel_values)
        return outputs.logits, outputs.pred_boxes

    model.forward = outputs_of
    warnings.simplefilter("ignore")  # Tracing warns of each size that it takes as a constant.
    torch.onnx.export(
        model,
        (torch.zeros(2, 3, HEIGHT, WIDTH),),
        sys.argv[1],
        input_names=["pixel_values"],
        output_names=["logits", "pred_boxes"],
        dynamic_axes={name: {0: "batch"} for name in ("pixel_values", "logits", "pred_boxes")},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    main()
