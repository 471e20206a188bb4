"""Make the package's file from a trained head: python training/export.py FOLDER WEIGHTS HEAD OUT

It needs PyTorch and onnx. The file names the backbone's weights, and does not hold them.
"""

import io
import sys
from pathlib import Path

import onnx
import torch
from network import Backbone, Head
from safetensors.torch import load_file
from torch import nn
from train import Pool

WINDOW = 448
_COMPONENTS = 96  # of the backbone's features, on which users' own classes are learnt


class Ready(nn.Module):
    def __init__(self, backbone, head, components):
        super().__init__()
        self.backbone = backbone
        self.head = head
        self.components = components

    def forward(self, pixels):
        tokens = self.backbone(pixels)
        logits, fine = self.head(pixels, self.head.meaning_of(tokens))
        return torch.cat([logits.softmax(1), fine], 1).permute(0, 2, 3, 1), self.components(tokens).permute(0, 2, 3, 1)


def principal_components(pool):
    """As a layer. The first has a spread of 1, and the others less, as they have."""
    torch.manual_seed(0)
    tokens = torch.cat([pool.draw(50)[1][..., ::3, ::3].movedim(1, -1).flatten(0, 2) for _ in range(20)])
    variances, axes = torch.linalg.eigh(tokens.T.cov())
    weights = axes.flip(1)[:, :_COMPONENTS].T / variances[-1].sqrt()
    layer = nn.Conv2d(tokens.shape[1], _COMPONENTS, 1)
    layer.load_state_dict({"weight": weights[..., None, None], "bias": -weights @ tokens.mean(0)})
    return layer


def export(network, out):
    file = io.BytesIO()
    torch.onnx.export(
        network.eval(),
        torch.zeros(1, 3, WINDOW, WINDOW),
        file,
        input_names=["pixels"],
        output_names=["fine", "coarse"],
        opset_version=20,
        do_constant_folding=False,
        dynamo=False,
    )
    model = onnx.load_from_string(file.getvalue())
    for tensor in model.graph.initializer:
        if tensor.name.startswith("backbone."):
            onnx.external_data_helper.set_external_data(tensor, "model.safetensors")
            tensor.ClearField("raw_data")
    Path(out).write_bytes(model.SerializeToString())


if __name__ == "__main__":
    folder, weights, trained, out = sys.argv[1:]
    backbone = Backbone(load_file(weights))
    head = Head()
    head.load_state_dict(torch.load(trained, map_location="cpu"))
    with torch.no_grad():
        export(Ready(backbone, head, principal_components(Pool(Path(folder).glob("*.pt")))), out)
