"""The carbon in the canopy. A plan's woods count as grown."""

from bluegreen.measures.amounts import ByKind
from bluegreen.measures.measure import Measure, Needs, Words
from bluegreen.services.carbon import T_PER_KG


def _tonnes(name: str, label: Words, column: str, objective: str | None) -> Measure:
    amount = ByKind(lambda city: T_PER_KG * city.land.coefficients[[column]].to_numpy(), is_mean=False)
    return Measure(
        name,
        label,
        "t",
        amount.value,
        needs=(Needs.CARBON,),
        objective=objective,
        kinds=("woodland",),
        gain=amount.gain,
        scores_plans="on request",
    )


MEASURES = [
    _tonnes("carbon_t", Words("Carbon stored", "碳储量"), "carbon_kg_m2", "carbon"),
    _tonnes("uptake_t", Words("Carbon taken up a year", "年固碳量"), "uptake_kg_m2", None),
]
