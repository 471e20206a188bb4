"""Today's city and some plans, scored alike."""

from dataclasses import dataclass

import geopandas as gpd
import pandas as pd

from bluegreen.design.planning import Brief

TODAY = "today"


@dataclass(frozen=True)
class Plans:
    summary: pd.DataFrame  # today's city, and then a row for each plan
    sites: dict[str, gpd.GeoDataFrame]
    places: pd.DataFrame  # by plan and place
    metrics: pd.DataFrame  # by plan, place and class
    quantities: pd.DataFrame  # by plan and site
    budget_curve: pd.DataFrame
    brief: Brief | None  # None where all of the plans were drawn
    has_generated_sites: bool

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Under the names that they have in a study's results."""
        return {
            "design": self.summary,
            "design_places": self.places,
            "design_metrics": self.metrics,
            "quantities": self.quantities,
            "budget_curve": self.budget_curve,
        }
