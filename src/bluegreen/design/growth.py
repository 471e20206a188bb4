"""How sites change the metrics of a group, without scanning the map again."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bluegreen.accessibility.patches import Patches
from bluegreen.design.cells import Cells
from bluegreen.pattern.catalogue import PAPER_METRICS
from bluegreen.pattern.evaluate import evaluate
from bluegreen.pattern.sums import Sums

Metrics = dict[str, np.ndarray]


def _components(count: int, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return connected_components(
        sparse.coo_array((np.ones(len(one), bool), (one, other)), (count, count)), directed=False
    )[1]


def _pieces(cells: Cells, row_areas: np.ndarray) -> tuple[pd.DataFrame, np.ndarray, int]:
    """Of a site's cells: those on the rim of each connected piece, each piece's area, and the sides that they share."""
    rows, columns = cells
    top = rows.min() - 1
    left = columns.min() - 1
    mask = np.zeros((np.ptp(rows) + 3, np.ptp(columns) + 3), bool)
    y = rows - top
    x = columns - left
    mask[y, x] = True
    found = Patches.of(mask, row_areas[top : top + len(mask)])
    around = sum(mask[y + down, x + across].astype(int) for down in (-1, 0, 1) for across in (-1, 0, 1))
    rim = pd.DataFrame({"row": rows, "column": columns, "piece": found.labels[y, x] - 1})[np.asarray(around < 9)]
    return rim, found.area_m2[1:], _like_pairs(mask)


def _like_pairs(mask: np.ndarray) -> int:
    return int((mask[1:] & mask[:-1]).sum() + (mask[:, 1:] & mask[:, :-1]).sum())


class Growth:
    """A graph whose nodes are the group's patches and the sites' pieces. A plan switches its pieces on."""

    def __init__(self, mask: np.ndarray, area: np.ndarray, row_areas: np.ndarray, added: list[Cells]) -> None:
        """`mask` is the group, and `area` the study area. `added` are the cells that each site brings to the group."""
        self._total_m2 = float(area.sum(axis=1) @ row_areas)
        free = np.pad(area & ~mask, 1)
        mask = np.pad(mask & area, 1)
        row_areas = np.pad(row_areas, 1)
        patches = Patches.of(mask, row_areas)
        self._base = (
            int(mask.sum()),
            _like_pairs(mask),
            len(patches.area_m2) - 1,
            patches.area_m2.sum(),
            patches.area_m2.max(),
        )
        self._cells = np.zeros(len(added))
        self._pairs = np.zeros(len(added))
        rims = [pd.DataFrame(columns=["row", "column", "piece"], dtype=int)]
        areas = [np.empty(0)]
        owners: list[int] = []
        for site, (rows, columns) in enumerate(added):
            if (new := free[rows + 1, columns + 1]).any():
                rim, piece_m2, self._pairs[site] = _pieces((rows[new] + 1, columns[new] + 1), row_areas)
                rims.append(rim.assign(piece=rim["piece"] + len(owners)))
                areas.append(piece_m2)
                self._cells[site] = new.sum()
                owners = owners + [site] * len(piece_m2)
        self._link(pd.concat(rims), np.array(owners, int), np.concatenate(areas), patches)

    def _link(self, rims: pd.DataFrame, owners: np.ndarray, piece_m2: np.ndarray, patches: Patches) -> None:
        """Find what each piece touches, and the sides that sites share with the group and with each other."""
        steps = pd.DataFrame(
            [(y, x, not (y and x)) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x], columns=["y", "x", "is_side"]
        )
        beside = rims.merge(steps, "cross").eval("row = row + y\ncolumn = column + x")
        beside["patch"] = patches.labels[beside["row"], beside["column"]]
        touching = beside[beside["patch"] > 0]
        meeting = beside.merge(rims, on=["row", "column"], suffixes=("", "_other"))
        meeting = meeting[owners[meeting["piece"]] != owners[meeting["piece_other"]]]
        self._pairs += np.bincount(owners[touching["piece"]], touching["is_side"], len(self._pairs))
        ends = owners[meeting["piece"]], owners[meeting["piece_other"]]
        self._shared = sparse.csr_array((meeting["is_side"].to_numpy(float), ends), (len(self._pairs),) * 2)
        used, nodes = np.unique(touching["patch"], return_inverse=True)
        links = np.r_[
            np.column_stack([touching["piece"], nodes + len(owners)]), meeting[["piece", "piece_other"]].to_numpy()
        ]
        self._links = np.unique(links, axis=0).astype(int).T
        self._owners = np.r_[owners, np.full(len(used), -1)]
        self._area_m2 = np.r_[piece_m2, patches.area_m2[used]]
        self._site_m2 = np.bincount(owners, piece_m2, len(self._pairs))

    def metrics(self, plan: np.ndarray, candidates: np.ndarray) -> Metrics:
        """For the plan, and then for the plan with each candidate."""
        one, other = self._links
        nodes = len(self._owners)
        sites = len(self._pairs)
        held = np.bincount(plan, minlength=sites + 1) > 0
        is_on = held[self._owners] | (self._owners < 0)
        joined = is_on[one] & is_on[other]
        patch = _components(nodes, one[joined], other[joined])
        patch_m2 = np.bincount(patch, self._area_m2 * is_on)
        cells, pairs, count, area_m2, largest_m2 = self._base
        count += int(np.count_nonzero(patch_m2) - np.count_nonzero(self._owners < 0))
        # Each candidate gets its own copies of the patches that it touches, so that all are tried at once.
        reaching = ~is_on[one] & is_on[other]
        copies, copy_of = np.unique(self._owners[one[reaching]] * nodes + patch[other[reaching]], return_inverse=True)
        merged = _components(nodes + len(copies), one[reaching], nodes + copy_of)
        merged_m2 = np.bincount(merged, np.r_[self._area_m2, patch_m2[copies % max(nodes, 1)]])
        owner = np.full(len(merged_m2), sites)
        owner[merged[:nodes][~is_on]] = self._owners[~is_on]
        new_count = np.bincount(owner, minlength=sites + 1) - np.bincount(copies // max(nodes, 1), minlength=sites + 1)
        new_largest = np.zeros(sites + 1)
        np.maximum.at(new_largest, owner, merged_m2)
        shared = self._shared @ held[:-1]

        def with_each(base: float, additions: np.ndarray) -> np.ndarray:
            return base + np.r_[0, additions[candidates]]

        area = with_each(area_m2 + self._site_m2[plan].sum(), self._site_m2)
        sums = Sums(
            area_m2=np.array([area, self._total_m2 - area]),
            cells=with_each(cells + self._cells[plan].sum(), self._cells),
            like_pairs=with_each(pairs + (self._pairs + shared / 2)[plan].sum(), self._pairs + shared),
            patch_count=with_each(count, new_count),
            largest_m2=np.maximum(with_each(0, new_largest), patch_m2.max(initial=largest_m2)),
        )
        return {name: np.atleast_2d(values)[0] for name, values in evaluate(sums, PAPER_METRICS, "class").items()}
