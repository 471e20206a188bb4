"""Train the ready model's head: python training/train.py FOLDER HEAD [FOLD]

FOLDER is that of describe.py. With a FOLD, that is left out and scored. It takes half an hour of one core, and
export.py comes last.
"""

import sys
from pathlib import Path

import torch
from describe import LEVELS
from network import CLASSES, Head, standardised
from scenes import GRASS, GREEN, TREES
from torch.nn import functional

_ROUGH_STEPS = 2000  # of the part that sees only the tokens, which is cheap
_FINE_STEPS = 1500  # of the part that sees the pixels, with the first held still
_PART = 8  # tokens a side of what a fine step sees of each crop


class Pool:
    def __init__(self, files):
        self.crops = [crop for file in sorted(files) for crop in zip(*torch.load(file, mmap=True), strict=True)]

    def batch(self, indexes):
        pixels, tokens, labels = map(torch.stack, zip(*(self.crops[index] for index in indexes), strict=True))
        return pixels, tokens.contiguous(memory_format=torch.channels_last) / LEVELS, labels

    def draw(self, count):
        return self.batch(torch.randint(len(self.crops), (count,)))


def allowed(labels):
    return (labels[:, None] >> torch.arange(len(CLASSES), dtype=torch.uint8)[:, None, None]) & 1


def loss(logits, labels):
    """The chance of any class that the label allows. A floor keeps wrong labels from pulling hard."""
    chances = (logits.softmax(1) * allowed(labels)).sum(1)
    return -((chances + 0.01).log() * (labels > 0)).sum() / (labels > 0).sum()


def descend(parameters, steps, loss_of_batch):
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.2)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        optimiser.zero_grad()
        loss_of_batch().backward()
        optimiser.step()
        schedule.step()


def fit_rough(head, pool, steps=_ROUGH_STEPS):
    def loss_of_batch():
        _, tokens, labels = pool.draw(16)
        logits = functional.interpolate(head.rough(head.meaning_of(tokens)), scale_factor=2, mode="bilinear")
        return loss(logits, labels[:, 3::7, 3::7])

    descend(head.train().parameters(), steps, loss_of_batch)


def fit_fine(head, pool, steps=_FINE_STEPS):
    def loss_of_batch():
        pixels, tokens, labels = pool.draw(16)
        with torch.no_grad():
            meaning = head.meaning_of(tokens)
        top, left = torch.randint(len(tokens[0, 0]) - _PART + 1, (2,)).tolist()

        def part(planes):
            step = planes.shape[-1] // tokens.shape[-1]
            return planes[..., step * top : step * (top + _PART), step * left : step * (left + _PART)]

        pixels = standardised(part(pixels) / 255).contiguous(memory_format=torch.channels_last)
        return loss(head(pixels, part(meaning))[0], part(labels)[:, ::2, ::2])

    head.train()
    for held in (head.narrow, head.context, head.meaning):
        held.eval()
    head.narrow[0].train()  # dropout makes the tokens as doubtful as those of an unseen place
    descend(head.parameters(), steps, loss_of_batch)


@torch.no_grad()
def accuracy(head, pool):
    """On recoloured crops, with trees and grass as one class."""
    right = labelled = 0
    for indexes in torch.arange(len(pool.crops)).split(8):
        pixels, tokens, labels = pool.batch(indexes)
        found = 1 << head.eval()(standardised(pixels / 255), head.meaning_of(tokens))[0].argmax(1)
        labels = labels.masked_fill((labels == TREES) | (labels == GRASS), GREEN)[:, ::2, ::2]
        right += (found & labels).count_nonzero()
        labelled += labels.count_nonzero()
    return 100 * float(right / labelled)


if __name__ == "__main__":
    folder, out, *fold = sys.argv[1:]
    held_out = set(Path(folder).glob(f"{fold[0]}_*.pt")) if fold else set()
    pool = Pool(set(Path(folder).glob("*.pt")) - held_out)
    torch.manual_seed(0)
    head = Head().to(memory_format=torch.channels_last)
    fit_rough(head, pool)
    fit_fine(head, pool)
    torch.save(head.state_dict(), out)
    if held_out:
        print(f"{accuracy(head, Pool(held_out)):.1f}% right")
