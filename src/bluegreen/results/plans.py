"""Today's city and some plans, scored alike."""

from dataclasses import dataclass

import geopandas as gpd
import pandas as pd

from bluegreen.design.planning import Brief

TODAY = "today"


@dataclass(frozen=True)
class Plans:
    summary: pd.DataFrame  # today's city, and then a row for each plan
    sites: dict[str, gpd.GeoDataFrame]  # a row for each parcel
    layouts: dict[str, gpd.GeoDataFrame]  # a row for each piece of each element
    places: pd.DataFrame  # by plan and place
    metrics: pd.DataFrame  # by plan, place and class
    quantities: pd.DataFrame  # by plan and parcel
    schedule: pd.DataFrame  # by plan and site, in the order of building
    bill: pd.DataFrame  # by plan, site and item
    ground: pd.DataFrame  # by plan, site and the class that lies there today
    budget_curve: pd.DataFrame
    front: pd.DataFrame  # between two objectives: the plans that no other beats on both
    brief: Brief | None  # None where all of the plans were drawn
    has_generated_sites: bool
    currency: str  # empty where the prices are the user's, in one that is not named
    placeholders: list[str]  # the items whose rates are not the user's

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Under the names that they have in a study's results."""
        return {
            "design": self.summary,
            "design_sites": self.schedule,
            "bill": self.bill,
            "replaced": self.ground,
            "design_places": self.places,
            "design_metrics": self.metrics,
            "quantities": self.quantities,
            "budget_curve": self.budget_curve,
            "front": self.front,
        }
