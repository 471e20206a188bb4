"""Population searches of the box (-1, 1)^n, behind one interface. A whole population is scored in one call."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np

Cost = Callable[[np.ndarray], np.ndarray]
# A strategy yields a population, is sent its costs, and yields the next.
Proposals = Generator[np.ndarray, np.ndarray, None]


@dataclass(frozen=True)
class Budget:
    """The defaults are paper B's."""

    population: int = 20
    generations: int = 100
    crossover: float = 0.3
    mutation: float = 0.1


@dataclass(frozen=True)
class Found:
    best: np.ndarray
    history: np.ndarray  # by generation: the best cost so far, and the population's mean


def minimise(cost: Cost, size: int, strategy: str, budget: Budget, rng: np.random.Generator) -> Found:
    population = rng.uniform(-1, 1, (budget.population, size)).astype(np.float32)
    proposals = STRATEGIES[strategy](population, budget, rng)
    best = next(proposals)[0]
    least = np.inf
    all_costs = np.empty((budget.generations, budget.population))
    for generation in range(budget.generations):
        if generation:
            population = proposals.send(all_costs[generation - 1])
        costs = all_costs[generation] = cost(population)
        if costs[leader := costs.argmin()] < least:
            best = population[leader].copy()
            least = costs[leader]
    history = np.column_stack([np.minimum.accumulate(all_costs.min(axis=1)), all_costs.mean(axis=1)])
    return Found(best.astype(float), history)


def _genetic(population: np.ndarray, budget: Budget, rng: np.random.Generator) -> Proposals:
    """Roulette selection, blending crossover, mutation that narrows with time, and one elite."""
    count, size = population.shape
    generations = budget.generations
    mutations = round(budget.mutation * count * size)
    # Drawing every generation's chances at once costs far less than drawing them as they are needed.
    spins = rng.random((generations, count))
    blends = (rng.random((generations, count // 2, 1)) < budget.crossover) * rng.random((generations, count // 2, 1))
    genes = rng.integers(count * size, size=(generations, mutations))
    bounds = rng.integers(2, size=genes.shape) * 2 - 1.0
    pulls = rng.random(genes.shape) * (1 - np.arange(generations)[:, None] / generations) ** 2
    for spin, blend, gene, bound, pull in zip(spins, blends, genes, bounds, pulls, strict=True):
        costs = yield population
        wheel = (1 / (costs + 1e-12)).cumsum()
        elite = population[costs.argmin()]
        population = population[wheel.searchsorted(spin * wheel[-1])]
        mothers = population[: count // 2]
        fathers = population[count - count // 2 :]
        exchange = blend * (fathers - mothers)
        mothers += exchange
        fathers -= exchange
        flat = population.reshape(-1)
        flat[gene] += pull * (bound - flat[gene])
        population[0] = elite


def _swarm(population: np.ndarray, budget: Budget, rng: np.random.Generator) -> Proposals:
    """Particle swarm with Clerc and Kennedy's constriction."""
    velocity = np.zeros_like(population)
    own_best = population.copy()
    own_cost = np.full(len(population), np.inf)
    while True:
        costs = yield population
        better = costs < own_cost
        own_best[better] = population[better]
        own_cost[better] = costs[better]
        to_own, to_leader = rng.random((2, *population.shape), np.float32)
        pull = to_own * (own_best - population) + to_leader * (own_best[own_cost.argmin()] - population)
        velocity = 0.7298 * velocity + 1.4962 * pull
        population = np.clip(population + velocity, -1, 1)


def _ant_colony(population: np.ndarray, budget: Budget, rng: np.random.Generator) -> Proposals:
    """Socha and Dorigo's continuous ant colony: ants sample around an archive of the best solutions."""
    count = len(population)
    archive = population[:0]
    archive_costs = np.empty(0)
    appeal = np.exp(-0.5 * (np.arange(count) / (0.2 * count)) ** 2)
    while True:
        costs = yield population
        archive = np.vstack([archive, population])
        archive_costs = np.r_[archive_costs, costs]
        kept = archive_costs.argsort(kind="stable")[:count]
        archive = archive[kept]
        archive_costs = archive_costs[kept]
        guides = archive[rng.choice(count, count, p=appeal / appeal.sum())]
        spread = 0.6 * np.abs(guides[:, None] - archive).sum(axis=1) / max(count - 1, 1)
        population = np.clip(guides + spread * rng.standard_normal(guides.shape, np.float32), -1, 1)


def _random(population: np.ndarray, budget: Budget, rng: np.random.Generator) -> Proposals:
    while True:
        yield population
        population = rng.uniform(-1, 1, population.shape).astype(np.float32)


STRATEGIES = {"ga": _genetic, "swarm": _swarm, "ants": _ant_colony, "random": _random}
