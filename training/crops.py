"""Random crops of the scenes, at many scales and in other colours than they have."""

import cv2
import numpy as np
import torch
from network import MEAN
from scenes import BUILDING, GRASS, GREEN, PAVED, TREES, WATER
from torch.nn import functional

CROP = 336
_SHEET = 512
# The share of crops, by source and by how many of its patches lie across a sheet. Each makes the pixels coarser.
_SHARES = {
    ("flair", 1): 0.17,
    ("flair", 2): 0.17,
    ("flair", 4): 0.07,
    ("naip", 1): 0.12,
    ("naip", 2): 0.14,
    ("naip", 4): 0.03,
    ("dubai", 1): 0.27,
    ("dubai", 2): 0.03,
}
# Deep and clear, green with algae, brown with silt, grey under cloud, and blue.
_WATERS = ((20, 30, 35), (55, 85, 60), (125, 115, 85), (95, 110, 110), (45, 80, 105), (85, 105, 80))


class Crops:
    def __init__(self, scenes, seed):
        rng = np.random.default_rng(seed)
        sheets = []
        chances = []
        for (source, across), share in _SHARES.items():
            patches = [patch for scene in scenes if scene.source == source for patch in _patches(scene)]
            if patches:
                own = list(_sheets(patches, across, rng))
                # Buildings are rare, and the hardest to tell.
                weights = np.array([1 + 8 * np.mean(sheet[..., 3] == BUILDING) for sheet in own])
                sheets += own
                chances += list(share * weights / weights.sum())
        self.sheets = torch.from_numpy(np.stack(sheets)).permute(0, 3, 1, 2)
        self.chances = torch.tensor(chances)

    def draw(self, count):
        """Pixels between 0 and 1, and their labels."""
        sheets = self.sheets[torch.multinomial(self.chances, count, replacement=True)].float()
        lattice = self._lattice(count)
        options = {"padding_mode": "reflection", "align_corners": False}
        pixels = functional.grid_sample(sheets[:, :3] / 255, lattice, **options)
        labels = functional.grid_sample(sheets[:, 3:], lattice, "nearest", **options).long()
        pixels = self._other_camera(self._other_things(pixels, labels))
        # A mosaic's ragged edge must be mapped like the rest.
        is_outside = (lattice[:, None, ..., 0] > self._between(0, 0.6, count)) & self._sometimes(0.2, count)
        blank = pixels.new_tensor(MEAN)[:, None, None]
        return torch.where(is_outside, blank, pixels), labels.masked_fill(is_outside, 0)[:, 0]

    def _between(self, low, high, count, planes=1):
        return low + (high - low) * torch.rand(count, planes, 1, 1)

    def _sometimes(self, chance, count):
        return self._between(0, 1, count) < chance

    def _lattice(self, count):
        reach = CROP / _SHEET * self._between(-0.9, 0.35, count).exp().flatten()
        angle = self._between(0, 2 * np.pi, count).flatten()
        mirror = 1 - 2 * self._sometimes(0.5, count).flatten()
        x, y = ((1 - reach).clamp(min=0.2) * self._between(-1, 1, count).flatten() for _ in range(2))
        cosine = reach * angle.cos()
        sine = reach * angle.sin()
        matrix = torch.stack([mirror * cosine, -sine, x, mirror * sine, cosine, y], 1).reshape(count, 2, 3)
        return functional.affine_grid(matrix, (count, 1, CROP, CROP), align_corners=False)

    def _other_things(self, pixels, labels):
        """The water, roofs and lawns of three countries do not have the colours of all the others."""
        count = len(pixels)
        grey = pixels.mean(1, keepdim=True)
        is_water = labels == WATER
        usual = (pixels * is_water).sum((2, 3), keepdim=True) / is_water.sum((2, 3), keepdim=True).clamp(min=1)
        colours = pixels.new_tensor(_WATERS)[torch.randint(len(_WATERS), (count,))] / 255
        colours = colours[..., None, None] * self._between(0.6, 1.4, count) * self._between(0.9, 1.1, count, 3)
        ripples = functional.interpolate(torch.randn_like(grey[..., ::3, ::8]), (CROP, CROP), mode="bicubic")
        water = colours + (pixels - usual) * self._between(0.4, 1.2, count)
        water = water + ripples * 0.05 * self._between(0, 1, count) ** 3
        tint = 1 + self._between(-0.35, 0.35, count, 3) * self._between(0, 1, count) ** 2
        roofs = grey * self._between(0.4, 1.3, count) * tint
        paving = pixels * self._between(0.6, 1.25, count)
        plants = torch.lerp(grey, pixels, self._between(0.6, 1.8, count)) * self._between(0.87, 1.15, count, 3)
        is_green = (labels == TREES) | (labels == GRASS) | (labels == GREEN)
        changes = ((is_water, water), (labels == BUILDING, roofs), (labels == PAVED, paving), (is_green, plants))
        for mask, changed in changes:
            share = functional.avg_pool2d(mask.float(), 5, 1, 2) * self._sometimes(0.45, count)
            pixels = torch.lerp(pixels, changed, share)
        return pixels.clamp(0, 1)

    def _other_camera(self, pixels):
        count = len(pixels)
        pixels = pixels ** self._between(-0.35, 0.35, count).exp()
        pixels = torch.lerp(pixels.mean(1, keepdim=True), pixels, self._between(-0.55, 0.55, count).exp())
        pixels = torch.lerp(pixels.mean((2, 3), keepdim=True), pixels, self._between(-0.45, 0.35, count).exp())
        pixels = pixels * self._between(0.7, 1.25, count) * self._between(0.92, 1.08, count, 3)
        blurred = functional.avg_pool2d(pixels, 3, 1, 1, count_include_pad=False)
        pixels = torch.lerp(pixels, blurred, self._between(-1.5, 1, count) * self._sometimes(0.6, count))
        return (pixels + torch.randn_like(pixels) * 0.03 * self._between(0, 1, count) ** 2).clamp(0, 1)


def _patches(scene):
    """With the labels as a fourth plane."""
    planes = np.dstack([scene.pixels, scene.labels])
    if len(planes) <= _SHEET:
        return [planes]
    tops, lefts = (np.linspace(0, side - _SHEET, side // 200, dtype=int) for side in scene.labels.shape)
    return [planes[top : top + _SHEET, left : left + _SHEET] for top in tops for left in lefts]


def _sheets(patches, across, rng):
    side = (_SHEET // across,) * 2
    smoothly = cv2.INTER_AREA if side[0] < len(patches[0]) else cv2.INTER_CUBIC
    small = [
        np.dstack(
            [
                cv2.resize(patch[..., :3], side, interpolation=smoothly),
                cv2.resize(patch[..., 3], side, interpolation=cv2.INTER_NEAREST_EXACT),
            ]
        )
        for patch in patches
    ]
    for first in range(0, len(small), across):
        # Near each other in the list, and so mostly of one place.
        chosen = (first + rng.integers(0, across**2, (across, across))) % len(small)
        yield np.vstack([np.hstack([small[index] for index in row]) for row in chosen])
