"""Homes that are built on green or water do not raise a mean over homes.

A town that spreads over fields would otherwise hide its loss. The rise stays with those homes as an excess that they
have not earned. They gain and lose like any others from then on, and if they go, so does their excess.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bluegreen.measures.city import Values
from bluegreen.measures.measure import Measure
from bluegreen.measures.surroundings import Surroundings


@dataclass(frozen=True)
class Account:
    """Of one measure in one place, with a value for each of its grains."""

    homes: np.ndarray
    shares: np.ndarray
    excess: np.ndarray  # in homes times shares

    @property
    def withheld(self) -> float:
        """No home counts for less than nothing."""
        return float(np.minimum(self.excess, self.homes * self.shares).sum() / self.homes.sum())

    @property
    def mean(self) -> float:
        return float(self.homes @ self.shares / self.homes.sum()) - self.withheld

    def after(self, homes: np.ndarray, shares: np.ndarray, on_green: np.ndarray) -> "Account":
        standing = np.minimum(homes / np.maximum(self.homes, 1e-30), 1)
        now = Account(homes, shares, self.excess * standing)
        added = np.maximum(homes - self.homes, 0) * on_green
        others = replace(now, homes=homes - added)
        level = max(self.mean, others.mean) if others.homes.any() else 1.0
        rise = now.mean - level
        above = added * np.maximum(shares - level, 0)
        if rise <= 0 or not above.any():
            return now
        return replace(now, excess=now.excess + above * (rise * homes.sum() / above.sum()))


@dataclass(frozen=True)
class Growth:
    """How a town came to be as it is in one year."""

    shares: dict[str, np.ndarray]  # of its grains
    cleared: np.ndarray  # the share of each that was green or water, and is not yet built on
    settled: np.ndarray  # and the share that was, and is
    accounts: dict[tuple[str, str], Account]  # by place and measure

    @classmethod
    def of(
        cls, town: Surroundings, places: Sequence[str], measures: Sequence[Measure], earlier: "Growth | None"
    ) -> "Growth":
        now = town.grains.shares
        earlier = earlier or cls(now, 0 * now["built"], 0 * now["built"], {})
        then = earlier.shares
        # Roofs that one map calls bare are on former green when they come back.
        left = np.minimum(earlier.settled, np.maximum(then["built"] - now["built"], 0))
        cleared = np.maximum(earlier.cleared + left + then["green"] + then["blue"] - now["green"] - now["blue"], 0)
        gained = np.maximum(now["built"] - then["built"], 0)
        taken = np.minimum(cleared, gained)
        # A home's weight also grows with its new neighbours, so the ground that counts is that around it.
        on_green = np.minimum(town.grains.around(taken) / np.maximum(town.grains.around(gained), 1e-3), 1)
        accounts = {}
        for place in filter(town.has_only_mapped_homes, places):
            own = town.in_place(place)
            homes = town.housing[own].astype(float)
            for measure in measures:
                if measure.at_homes is not None:
                    shares = measure.at_homes(town)[own]
                    last = earlier.accounts.get((place, measure.name))
                    account = last.after(homes, shares, on_green[own]) if last else Account(homes, shares, 0 * homes)
                    accounts[place, measure.name] = account
        return cls(now, cleared - taken, earlier.settled - left + taken, accounts)

    def earned(self, values: Values) -> Values:
        withheld = pd.DataFrame(0.0, values.table.index, values.table.columns)
        for (place, name), account in self.accounts.items():
            withheld.loc[place, name] = min(100 * account.withheld, values.table.loc[place, name])
        return replace(values, table=values.table - withheld, withheld=withheld)
