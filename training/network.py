"""The ready model: DINOv2's first layers, frozen, and a small head that also sees the pixels."""

import torch
from torch import nn
from torch.nn import functional

CLASSES = ("water", "trees", "grass", "building", "paved", "bare")
LAYERS = (3, 6, 9)  # whose tokens the head sees. The last three are left out, for speed
PATCH = 14
WIDTH = 384
HEADS = 6
MEAN = (0.485, 0.456, 0.406)  # with the next, ImageNet's, which the backbone was trained with
DEVIATION = (0.229, 0.224, 0.225)


class Backbone(nn.Module):
    """Its buffers keep the names of the published file, so that the package can fill them in."""

    def __init__(self, weights):
        super().__init__()
        for name, values in weights.items():
            self.register_buffer(name.replace(".", "-"), values.float())

    def part(self, name):
        return getattr(self, name.replace(".", "-"))

    def pair(self, name):
        return self.part(f"{name}.weight"), self.part(f"{name}.bias")

    def normed(self, tokens, name):
        return functional.layer_norm(tokens, (WIDTH,), *self.pair(name), eps=1e-6)

    def forward(self, pixels):
        patches = functional.conv2d(pixels, *self.pair("embeddings.patch_embeddings.projection"), stride=PATCH)
        side = int(patches.shape[-1])
        places = self.part("embeddings.position_embeddings")
        lattice = places[:, 1:].reshape(1, 37, 37, WIDTH).permute(0, 3, 1, 2)
        patches = patches + functional.interpolate(lattice, (side, side), mode="bicubic")
        first = (self.part("embeddings.cls_token") + places[:, :1]).expand(len(pixels), 1, WIDTH)
        tokens = torch.cat([first, patches.flatten(2).transpose(1, 2)], 1)
        kept = []
        for layer in range(max(LAYERS)):
            tokens = self.block(tokens, f"encoder.layer.{layer}")
            if layer + 1 in LAYERS:
                kept.append(functional.layer_norm(tokens[:, 1:], (WIDTH,)))
        return torch.cat(kept, 2).transpose(1, 2).reshape(len(pixels), -1, side, side)

    def block(self, tokens, name):
        normed = self.normed(tokens, f"{name}.norm1")
        query, key, value = (
            functional.linear(normed, *self.pair(f"{name}.attention.attention.{each}"))
            .reshape(len(tokens), -1, HEADS, WIDTH // HEADS)
            .transpose(1, 2)
            for each in ("query", "key", "value")
        )
        attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        attended = functional.linear(attended, *self.pair(f"{name}.attention.output.dense"))
        tokens = tokens + attended * self.part(f"{name}.layer_scale1.lambda1")
        hidden = functional.linear(self.normed(tokens, f"{name}.norm2"), *self.pair(f"{name}.mlp.fc1"))
        mixed = functional.linear(functional.gelu(hidden), *self.pair(f"{name}.mlp.fc2"))
        return tokens + mixed * self.part(f"{name}.layer_scale2.lambda1")


def convolution(inputs, outputs, side=3, stride=1, groups=1):
    layer = nn.Conv2d(inputs, outputs, side, stride, side // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


class Head(nn.Module):
    """The tokens give rough logits, and the pixels correct them at every second pixel."""

    def __init__(self):
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout2d(0.2), convolution(WIDTH * len(LAYERS), 192, 1))
        self.context = nn.ModuleList(
            nn.Sequential(convolution(192, 192, 5, groups=192), convolution(192, 192, 1)) for _ in range(2)
        )
        self.meaning = convolution(192, 48, 1)
        self.rough = nn.Conv2d(48, len(CLASSES), 1)
        self.halved = nn.Sequential(convolution(3, 16, stride=2), convolution(16, 16))
        self.quartered = nn.Sequential(convolution(16, 32, stride=2), convolution(32, 32))
        self.middle = nn.Sequential(convolution(80, 48), convolution(48, 32))
        self.fine = convolution(48, 16)
        self.logits = nn.Conv2d(16, len(CLASSES), 1)

    def meaning_of(self, tokens):
        coarse = self.narrow(tokens)
        for block in self.context:
            coarse = coarse + block(coarse)
        return self.meaning(coarse)

    def forward(self, pixels, meaning):
        halved = self.halved(pixels)
        quartered = self.quartered(halved)
        middle = self.middle(torch.cat([resized(meaning, quartered), quartered], 1))
        fine = self.fine(torch.cat([resized(middle, halved), halved], 1))
        return self.logits(fine) + resized(self.rough(meaning), fine), fine


def resized(planes, like):
    return functional.interpolate(planes, like.shape[-2:], mode="bilinear").to(like.dtype)


def standardised(pixels):
    """From red, green and blue between 0 and 1."""
    mean, deviation = (pixels.new_tensor(each)[:, None, None] for each in (MEAN, DEVIATION))
    return (pixels - mean) / deviation
