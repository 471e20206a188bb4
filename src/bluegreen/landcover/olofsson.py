"""Accuracy and error-adjusted areas from a sample stratified by map class (Olofsson and others, 2014)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing

_Z = 1.96
_PLOT_CELLS = 25  # five by five, the largest plot that is usual around a sample point


class TooFewCheckedError(InputError):
    """The check is under way."""


@dataclass(frozen=True)
class Accuracy:
    """Each `margin` is half the width of a 95% interval. Areas are in the unit of the mapped areas."""

    matrix: pd.DataFrame  # counts; rows are the map's classes and columns the reference's
    classes: pd.DataFrame
    overall: float
    overall_margin: float


def estimate_accuracy(matrix: pd.DataFrame, mapped_area: pd.Series) -> Accuracy:
    """Estimate accuracies and adjusted areas from an error matrix.

    Args:
        matrix: Counts of samples by map class (rows) and reference class (columns). Each mapped class needs at least
            two.
        mapped_area: Each class's area on the map, in any one unit, which the result keeps.

    Returns:
        An `Accuracy`, as from `map_accuracy`.
    """
    names = list(dict.fromkeys([*mapped_area.index, *matrix.index, *matrix.columns]))
    matrix = matrix.reindex(index=names, columns=names, fill_value=0).rename_axis(index="map", columns=None)
    counts = matrix.to_numpy(float)
    area = mapped_area.reindex(names, fill_value=0).to_numpy(float)
    sampled = counts.sum(axis=1)
    if thin := [name for name, size, count in zip(names, area, sampled, strict=True) if size > 0 and count < 2]:
        raise TooFewCheckedError(
            f"Fewer than two checked points fall in the mapped {listing(thin)}. Check more of them."
        )
    weights = area / area.sum()
    shares = counts / np.maximum(sampled, 1)[:, None]
    variances = shares * (1 - shares) / np.maximum(sampled - 1, 1)[:, None]
    true_share = weights @ shares
    own = np.diag(variances)
    weighted = weights[:, None] ** 2 * variances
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


def estimate_from_shapes(cells: pd.DataFrame, truths: pd.Series, mapped_area: pd.Series) -> Accuracy:
    """`cells` counts each checked shape's cells by map class, and `truths` gives each shape's true class.

    Neighbouring cells err together, so a shape is one cluster, and the margins come from how the shapes differ
    (Cochran, 1977, chapter 11). Small plots stand for a stratified sample. Larger shapes were drawn at will, so their
    overall accuracy is that of the ground inside them.
    """
    from scipy.stats import t

    if len(cells) < 2:
        raise TooFewCheckedError("One checked shape says nothing of how sure a result is. Check more of them.")
    result = estimate_accuracy(cells.groupby(truths).sum().T, mapped_area)
    names = result.matrix.index
    counts = cells.reindex(columns=names, fill_value=0).to_numpy(float)
    is_true = truths.to_numpy()[:, None] == names.to_numpy()
    sampled = np.maximum(counts.sum(axis=0), 1)
    shares = result.matrix.to_numpy() / sampled[:, None]
    area = result.classes["mapped_area"].to_numpy()
    weights = area / area.sum()

    def margin(pulls: np.ndarray) -> np.ndarray:
        """From how far each shape pulls an estimate its own way."""
        error = np.sqrt(np.square(pulls).sum(axis=0) * len(pulls) / (len(pulls) - 1))
        return np.minimum(t.ppf(0.975, len(pulls) - 1) * error, 1)  # at 1, a share could be anything

    on_users = counts * (is_true - np.diag(shares)) / sampled
    weighted = counts * weights / sampled
    on_shares = is_true * weighted.sum(axis=1, keepdims=True) - weighted @ shares
    with np.errstate(all="ignore"):
        producers = result.classes["producers_accuracy"].to_numpy()
        on_producers = (weights * on_users - producers * on_shares) / (weights @ shares)
    classes = result.classes.assign(
        area_margin=area.sum() * margin(on_shares),
        users_margin=np.where(counts.any(axis=0), margin(on_users), np.nan),
        producers_margin=margin(on_producers),
    )
    sizes = counts.sum(axis=1)
    if sizes.max() <= _PLOT_CELLS:
        return Accuracy(result.matrix, classes, result.overall, float(margin(on_users @ weights)))
    right = (counts * is_true).sum(axis=1)
    overall = right.sum() / sizes.sum()
    return Accuracy(result.matrix, classes, float(overall), float(margin((right - overall * sizes) / sizes.sum())))
