"""The methods section, written from the settings that were used."""

from bluegreen.measures.catalogue import measure_named, measures
from bluegreen.measures.measure import Grows
from bluegreen.quality.gaps import FILLS
from bluegreen.report.blocks import Blocks, Sheet, Text
from bluegreen.report.results import Results
from bluegreen.version import __version__

# Each is listed if the text cites it by the words of its key.
REFERENCES = {
    "Saerens": "Saerens M, Latinne P, Decaestecker C (2002). Adjusting the outputs of a classifier to new a priori "
    "probabilities. Neural Computation 14, 21-41.",
    "Oquab": "Oquab M and others (2024). DINOv2: learning robust visual features without supervision. Transactions on "
    "Machine Learning Research.",
    "Nielsen": "Nielsen AA (2007). The regularized iteratively reweighted MAD method for change detection in multi- "
    "and hyperspectral data. IEEE Transactions on Image Processing 16, 463-478.",
    "Olofsson": "Olofsson P and others (2014). Good practices for estimating area and assessing accuracy of land "
    "change. Remote Sensing of Environment 148, 42-57.",
    "McGarigal": "McGarigal K, Marks BJ (1995). FRAGSTATS: spatial pattern analysis program for quantifying landscape "
    "structure. USDA Forest Service, PNW-GTR-351.",
    "Saaty": "Saaty TL (1990). How to make a decision: the analytic hierarchy process. European Journal of "
    "Operational Research 48, 9-26.",
    "Saura": "Saura S, Pascual-Hortal L (2007). A new habitat availability index to integrate connectivity in "
    "landscape conservation planning. Landscape and Urban Planning 83, 91-103.",
    "TR-55": "USDA NRCS (1986). Urban hydrology for small watersheds. Technical Release 55.",
    "Barnes": "Barnes R, Callaghan KL, Wickert AD (2021). Computing water flow through complex landscapes, part 3: "
    "Fill-Spill-Merge. Earth Surface Dynamics 9, 105-121.",
    "Nowak": "Nowak DJ and others (2013). Carbon storage and sequestration by trees in urban and community areas of "
    "the United States. Environmental Pollution 178, 229-236.",
    "s10661": "Environmental Monitoring and Assessment (2024), doi:10.1007/s10661-024-12558-6 (the index and GA-BP).",
}


def blocks(results: Results) -> Blocks:
    say = results.say
    closing = say(
        "All was computed with bluegreen {version} and seed {seed}. The file provenance.json lists every "
        "setting and input.",
        version=__version__,
        seed=results.seed,
    )
    paragraphs = [*filter(None, (part(results) for part in (_maps, _index, _access, _services, _models))), closing]
    yield from map(Text, paragraphs)
    yield Sheet(
        "sources", say("Open data, with its credits and licences"), results.credits, list(results.credits), True
    )
    for cited, entry in REFERENCES.items():
        if any(cited in paragraph for paragraph in paragraphs):
            yield Text(entry, "reference")


def _maps(results: Results) -> str:
    if not results.has_maps:
        return ""
    say = results.say
    atlas = results.atlases[0]
    made = results.map_quality
    parts = [
        say(
            "Land cover for {years} was measured on cells of {size:.3g} m.",
            years=say.series(list(map(str, atlas.maps))),
            size=atlas.view.sizes.typical_m,
        )
    ]
    if made.empty:
        parts.append(say("The maps were supplied ready made."))
    elif made["method"].iloc[0] == "indices":
        parts.append(
            say(
                "Water and green were mapped by spectral indices, and built and bare land by texture and colour, "
                "without training samples."
            )
        )
    elif made["method"].iloc[0] == "paper":
        parts.append(
            say(
                "Regions cut by an ant colony were classified by a radial basis function network with 20 k-means "
                "centres and least-squares weights."
            )
        )
    elif made["features"].iloc[0] == "ready":
        parts.append(
            say(
                "Regions were classified by bluegreen's ready model, a network trained on aerial images of France, "
                "California and Dubai over the features of DINOv2 (Oquab and others, 2024)."
            )
        )
        parts.append(
            say("No samples of this place were used.")
            if made["separability"].isna().all()
            else say("It was adapted to the samples, and class priors were estimated from the scene.")
        )
    else:
        parts.append(
            say(
                "The {units} were classified by a radial basis function network with k-means "
                "centres. Its width and ridge were chosen on held-out samples, and class priors were "
                "estimated from the scene (Saerens and others, 2002).",
                units=say.word(made["method"].iloc[0]),
            )
        )
    if len(made):
        parts.append(say("The minimum mapping unit was {cells} cells.", cells=made["min_cells"].max()))
    if len(made := results.own(made)) > 1:
        parts.append(
            say(
                "The other years were mapped from {year}. Unchanged ground was found by iteratively reweighted "
                "canonical correlation (after Nielsen, 2007), and the samples or the classifier were carried over it. "
                "A cell changed class only where its spectrum changed by more than such ground does.",
                year=made["base_year"].iloc[0],
            )
        )
    if len(results.metrics.accuracy):
        parts.append(
            say(
                "Accuracy and areas were estimated from {count} checked points, stratified by map class "
                "(Olofsson and others, 2014).",
                count=results.metrics.error_matrix["points"].sum(),
            )
        )
    parts.append(
        say(
            "Landscape metrics follow FRAGSTATS (McGarigal and Marks, 1995), with eight neighbours and true "
            "ground areas."
        )
    )
    return say.sentences(*parts)


def _index(results: Results) -> str:
    say = results.say
    grades = results.grades
    method = grades.method
    weights = grades.weights
    fitted = int(weights["bounds"].str.startswith("fitted").sum())
    proportional = int(weights["bounds"].str.startswith("proportional").sum())
    fixed = len(weights) - fitted - proportional
    parts = [
        say(
            "The landscape quality composite index (LQCI; doi:10.1007/s10661-024-12558-6) is the weighted "
            "{kind} mean of {count} indicators, each scored from 0 to 100.",
            kind=say.word(method.aggregate),
            count=len(weights),
        ),
        say(
            "{count} of them are scored between fixed goalposts, which are a convention and not a standard.",
            count=fixed,
        )
        * bool(fixed),
    ]
    parts += _measures(results)
    if proportional:
        parts.append(
            say(
                "{count} have no goalposts, and are scored in proportion to their mean, which earns 50 points and is "
                "stored as a baseline.",
                count=proportional,
            )
        )
    if fitted and method.normalise == "zscore":
        parts.append(
            say(
                "{count} are scored between the mean less and plus three standard deviations, stored as a baseline.",
                count=fitted,
            )
        )
    elif fitted:
        parts.append(
            say("{count} are scored between their least and greatest values, stored as a baseline.", count=fitted)
        )
    if list(method.weightings) == ["given"]:
        parts.append(say("The weights are those listed in the table of indicators."))
    else:
        parts.append(say("The weighting method is {names}.", names=" + ".join(map(say.word, method.weightings))))
    if len(grades.consistency):
        parts.append(
            say(
                "The pairwise judgements (Saaty, 1990) have a consistency ratio of at most {ratio:.3f}.",
                ratio=grades.consistency["consistency_ratio"].max(),
            )
        )
    if (grades.table["coverage"] < 1).any():
        parts.append(say("Where a value is missing, {how}.", how=say(FILLS[method.fill])))
    one, two, three = grades.thresholds
    parts.append(
        say("Levels I, II and III begin at {one:.1f}, {two:.1f} and {three:.1f}.", one=one, two=two, three=three)
    )
    parts.append(
        say("Intervals come from {draws:,} draws in which every weight varies by up to 25%.", draws=grades.draws)
    )
    if grades.uncertainty["map_margin"].any() and grades.has_checked_maps:
        parts.append(say("They include the maps' error of cover, as found at the checked points."))
    elif grades.uncertainty["map_margin"].any():
        parts.append(
            say(
                "They include an assumed error of the maps, since none was checked: 2 points of a cover of 50%, or 4 "
                "for maps made without samples."
            )
        )
    return say.sentences(*parts)


def _measures(results: Results) -> list[str]:
    """How the measures are scored, other than the landscape metrics."""
    say = results.say
    sentences = []
    for row in results.grades.weights.itertuples():
        measure = measures().get(results.grades.measure_names.get(row.indicator, ""))
        if measure is None or measure.goalposts is None or isinstance(measure.gain, Grows):
            continue
        if (row.low, row.high) == (measure.goalposts.low, measure.goalposts.high):
            name = results.indicator(row.indicator)
            sentences.append(
                say("'{name}' is scored between {low:g} and {high:g}.", name=name, low=row.low, high=row.high)
            )
            sentences.append(say.words(measure.goalposts.source))
    if "green_near_homes" in results.grades.measure_names.values():
        sentences.append(
            say(
                "Where residents are not given, each year's built land stands for homes, and scattered buildings count "
                "little. Homes that are built on green or water do not raise the mean over homes."
            )
        )
    used = map(measure_named, results.grades.measure_names.values())
    if results.access and any(measure.is_of_residents for measure in used) and len(results.atlases[0].maps) > 1:
        sentences.append(say("Access in earlier years is that of today's residents, streets and layers of spaces."))
    return list(dict.fromkeys(sentences))


def _access(results: Results) -> str:
    say = results.say
    plans = results.plans
    parts = []
    if access := results.access:
        parts.append(say("Green a head is by a two-step floating catchment, in straight lines."))
        parts.append(
            say(
                "A resident is served if a space of at least {min_area_ha:g} ha lies within {distance_m:g} m.",
                min_area_ha=access.min_area_ha,
                distance_m=access.distance_m,
            )
        )
        parts.append(
            say("Distances are along the streets.") if access.is_along_streets else say("Distances are straight.")
        )
    if plans and plans.brief:
        parts.append(
            say("Candidate sites were generated on eligible land.")
            if plans.has_generated_sites
            else say("The candidate sites were supplied.")
        )
        is_exact = plans.summary["gap_percent"].notna().any()
        parts.append(
            say("Sites were chosen by integer programming.") if is_exact else say("Sites were chosen by local search.")
        )
    if plans:
        parts.append(say("Each site was given a concept layout, from which its quantities are taken."))
    if plans and results.has_maps:
        parts.append(
            say(
                "Each plan was drawn on the latest map, and measured and graded like it. Connectivity is the "
                "equivalent connected area (Saura and Pascual-Hortal, 2007)."
            )
        )
    if plans and results.access:
        parts.append(say("Under every plan, residents stay where they are today."))
    return say.sentences(*parts)


def _services(results: Results) -> str:
    say = results.say
    services = results.services
    if services is None:
        return ""
    return say.sentences(
        say(
            "Surface temperature is each class's own, blurred over 60 and 300 m. Its defaults were set on Landsat "
            "scenes of Münster, and suit a humid summer."
        )
        * bool(len(services.heat)),
        say("Here the classes' temperatures were fitted to the thermal scene.") * bool(services.calibration),
        say(
            "A storm's runoff is by curve number (TR-55), and open water holds its own rain. A year's retention is by "
            "the runoff coefficients of InVEST's guide."
        )
        * bool(len(services.runoff)),
        say("Runoff goes downhill, and fills and spills from hollows (Barnes and others, 2021).")
        * bool(len(services.balance)),
        say("Carbon is by the mean rates of urban canopy in the United States (Nowak and others, 2013).")
        * bool(len(services.carbon)),
        say("The table of coefficients has the values that were used, with any of the study's own.")
        * bool(len(services.heat) or len(services.runoff)),
    )


def _models(results: Results) -> str:
    say = results.say
    models = results.models
    parts = []
    network = models.network
    tested = [each.held_out.scores for each in (models.target, models.from_maps, models.surrogate) if each]
    if tested and network.trainer == "lm":
        parts.append(
            say(
                "Each model is a network with six hidden units, started by a genetic algorithm (population 20, 100 "
                "generations, crossover 0.3, mutation 0.1) and trained by Levenberg-Marquardt with early stopping."
            )
        )
    elif tested:
        parts.append(
            say(
                "Each model is an ensemble of networks ({count} in all), sized to the data, started by a genetic "
                "algorithm and trained with Bayesian regularisation.",
                count=network.members,
            )
        )
    if network.select and (models.target or models.from_maps):
        parts.append(say("Where examples were few, a genetic search also chose the inputs and the networks' size."))
    if tested:
        scheme, rows = tested[0][["scheme", "rows"]].iloc[0]
        parts.append(
            say(
                "Validation ({scheme}) tested {rows} rows, with all scaling and tuning done inside each fold.",
                scheme=say.word(scheme),
                rows=rows,
            )
        )
    if len(results.outlook.forecast.table):
        parts.append(
            say(
                "A forecast repeats the last score, unless a damped trend had at least 10% less error on "
                "that place's past."
            )
        )
    return say.sentences(*parts)
