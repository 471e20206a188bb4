"""Aggregating scores up the hierarchy, and sharing the result out again among the indicators."""

from dataclasses import dataclass

import numpy as np

from bluegreen.quality.indicators import GroupPath, System

FLOOR = 0.01  # in a geometric mean, so that one zero does not erase everything else
Nodes = dict[GroupPath, np.ndarray]


@dataclass(frozen=True)
class Tree:
    children: dict[GroupPath, list[GroupPath]]
    leaves: list[GroupPath]
    shares: dict[GroupPath, np.ndarray]  # each group's members' weights, which add up to 1
    geometric: set[GroupPath]

    @classmethod
    def of(cls, system: System, weights: np.ndarray, aggregate: str) -> "Tree":
        children = system.children()
        leaves = [indicator.path for indicator in system.indicators]
        totals = dict(zip(leaves, weights, strict=True))
        shares = {}
        for group, members in reversed(children.items()):
            own = np.array([totals[member] for member in members])
            totals[group] = own.sum()
            shares[group] = own / own.sum() if own.sum() else np.full(len(own), 1 / len(own))
        geometric = {group for group in children if system.group_aggregations.get(group, aggregate) == "geometric"}
        return cls(children, leaves, shares, geometric)

    def aggregate(self, scores: np.ndarray) -> Nodes:
        """Every node's score, from (indicator, row). A gap's weight goes to its siblings."""
        nodes = dict(zip(self.leaves, scores, strict=True))
        for group, members in reversed(self.children.items()):
            stack = np.array([nodes[member] for member in members])
            stack = np.log(np.maximum(stack, FLOOR)) if group in self.geometric else stack
            known = ~np.isnan(stack)
            weight = self.shares[group] @ known
            mean = self.shares[group] @ np.where(known, stack, 0) / np.where(weight > 0, weight, np.nan)
            nodes[group] = np.exp(mean) if group in self.geometric else mean
        return nodes

    def without_gaps(self, nodes: Nodes) -> Nodes:
        """Giving a gap's weight to its siblings is the same as giving it the score of its group."""
        full: Nodes = {(): nodes[()]}
        for group, members in self.children.items():
            full |= {member: np.where(np.isnan(nodes[member]), full[group], nodes[member]) for member in members}
        return full

    def contributions(self, nodes: Nodes) -> np.ndarray:
        """Parts of the index that add up to it. A geometric mean is shared in proportion to weight x score."""
        parts: Nodes = {(): nodes[()]}
        for group, members in self.children.items():
            stack = np.array([nodes[member] for member in members])
            weighted = self.shares[group][:, None] * (np.maximum(stack, FLOOR) if group in self.geometric else stack)
            total = weighted.sum(axis=0)
            shared = np.where(total != 0, weighted / np.where(total, total, 1), self.shares[group][:, None])
            parts |= zip(members, parts[group] * shared, strict=True)
        return np.array([parts[leaf] for leaf in self.leaves])

    def contributions_to_change(self, before: Nodes, after: Nodes) -> np.ndarray:
        """Parts of a change that add up to it. A geometric mean's are Ang's logarithmic-mean Divisia terms."""
        parts: Nodes = {(): np.ones_like(before[()])}
        for group, members in self.children.items():
            for member, share in zip(members, self.shares[group], strict=True):
                slope = share
                if group in self.geometric:
                    start = np.maximum(before[member], FLOOR)
                    end = np.maximum(after[member], FLOOR)
                    moved = after[member] - before[member]
                    counted = np.divide(end - start, moved, out=np.ones_like(moved), where=moved != 0)
                    slope = share * counted * _log_mean(before[group], after[group]) / _log_mean(start, end)
                parts[member] = parts[group] * slope
        return np.array([parts[leaf] * (after[leaf] - before[leaf]) for leaf in self.leaves])


def _log_mean(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    one = np.maximum(one, FLOOR)
    other = np.maximum(other, FLOOR)
    apart = np.abs(one - other) > 1e-9
    return np.divide(one - other, np.log(one / other), out=(one + other) / 2, where=apart)
