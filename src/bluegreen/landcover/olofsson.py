"""Accuracy and error-adjusted areas from a sample stratified by map class (Olofsson and others, 2014)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing

_Z = 1.96


@dataclass(frozen=True)
class Accuracy:
    """Each `margin` is half the width of a 95% interval. Areas are in the unit of the mapped areas."""

    matrix: pd.DataFrame  # counts; rows are the map's classes and columns the reference's
    classes: pd.DataFrame
    overall: float
    overall_margin: float


def estimate_accuracy(matrix: pd.DataFrame, mapped_area: pd.Series) -> Accuracy:
    """`matrix` counts samples by map class (rows) and reference class (columns)."""
    names = list(dict.fromkeys([*mapped_area.index, *matrix.index, *matrix.columns]))
    matrix = matrix.reindex(index=names, columns=names, fill_value=0).rename_axis(index="map", columns=None)
    counts, area = matrix.to_numpy(float), mapped_area.reindex(names, fill_value=0).to_numpy(float)
    sampled = counts.sum(axis=1)
    if thin := [name for name, size, count in zip(names, area, sampled, strict=True) if size > 0 and count < 2]:
        raise InputError(f"Fewer than two checked points fall in the mapped {listing(thin)}. Check more of them.")
    weights, shares = area / area.sum(), counts / np.maximum(sampled, 1)[:, None]
    variances = shares * (1 - shares) / np.maximum(sampled - 1, 1)[:, None]
    true_share, own, weighted = weights @ shares, np.diag(variances), weights[:, None] ** 2 * variances
    with np.errstate(all="ignore"):
        producers = weights * np.diag(shares) / true_share
        elsewhere = weighted.sum(axis=0) - np.diag(weighted)
        producers_variance = (np.diag(weighted) * (1 - producers) ** 2 + producers**2 * elsewhere) / true_share**2
    classes = {
        "class": names,
        "mapped_area": area,
        "adjusted_area": area.sum() * true_share,
        "area_margin": _Z * area.sum() * np.sqrt(weighted.sum(axis=0)),
        "users_accuracy": np.where(sampled > 0, np.diag(shares), np.nan),
        "users_margin": np.where(sampled > 0, _Z * np.sqrt(own), np.nan),
        "producers_accuracy": producers,
        "producers_margin": _Z * np.sqrt(producers_variance),
    }
    return Accuracy(
        matrix, pd.DataFrame(classes), float(weights @ np.diag(shares)), _Z * float(np.sqrt(np.trace(weighted)))
    )
