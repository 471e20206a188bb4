"""Which findings a report has, and in what order."""

from bluegreen.report.findings import access, design, grade, services, trend
from bluegreen.report.findings.finding import Answer, Finding
from bluegreen.report.results import Results
from bluegreen.report.sections.model import target_verdict


def answers(results: Results) -> list[Answer]:
    """A councillor's four questions."""
    return [module.answer(results) for module in (grade, trend, access, design)]


def details(results: Results) -> list[Finding]:
    """Each opens its section."""
    say = results.say
    found = [
        Finding("index", say.sentences(grade.obstacle(results), trend.drivers(results))),
        Finding("maps", grade.water_and_accuracy(results), trend.causes_of_doubt(results)),
        Finding("access", say.sentences(access.supply(results), services.fairness(results))),
        *(Finding("services", part(results)) for part in (services.heat, services.runoff, services.carbon)),
        Finding("design", design.choice(results)),
        Finding("outlook", trend.forecast(results)),
    ]
    return [finding for finding in found if finding.claim or finding.doubt]


def findings(results: Results) -> list[str]:
    """All of them as text."""
    found = [*(each for each in answers(results) if each.figure or each.doubt), *details(results)]
    texts = [results.say.sentences(each.claim, each.doubt) for each in found]
    return [*texts, target_verdict(results, target)] if (target := results.models.target) else texts
