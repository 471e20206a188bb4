"""Run the backbone once on many crops: python training/describe.py DATA WEIGHTS FOLDER [FOLD...]

DATA holds the imagery, and WEIGHTS is the model.safetensors of facebook/dinov2-small. FOLDER gets 7 GB. It takes 40
minutes of one core, and the folds, from 0 to 3, can run side by side. train.py comes next.
"""

import sys
from pathlib import Path

import torch
from crops import Crops
from network import Backbone, standardised
from safetensors.torch import load_file
from scenes import read_scenes

# Whole places, so that a head can be scored on a fold that it never saw.
FOLDS = (
    ("zone2", "tile1", "chico", "bishop"),
    ("zone4", "tile2", "claremont", "eureka"),
    ("zone1", "zone5", "tile4", "long_beach", "santa_monica"),
    ("zone3", "zone6", "tile6", "palm_springs", "riverside"),
)
LEVELS = 20  # of a stored byte, in a standard deviation of the tokens
_FILES = 30  # of each fold
_CROPS = 50  # in a file


@torch.no_grad()
def describe(backbone, scenes, fold, folder):
    crops = Crops([scene for scene in scenes if scene.place in FOLDS[fold]], fold)
    for number in range(_FILES):
        torch.manual_seed(fold * _FILES + number)
        pixels, labels = crops.draw(_CROPS)
        tokens = torch.cat([backbone(standardised(each[None])) for each in pixels])
        parts = ((255 * pixels).round().byte(), (LEVELS * tokens).round().clamp(-127, 127).char(), labels.byte())
        torch.save(parts, folder / f"{fold}_{number}.pt")


if __name__ == "__main__":
    data, weights, folder, *folds = sys.argv[1:]
    Path(folder).mkdir(exist_ok=True)
    scenes = read_scenes(Path(data))
    for fold in map(int, folds or range(len(FOLDS))):
        describe(Backbone(load_file(weights)), scenes, fold, Path(folder))
