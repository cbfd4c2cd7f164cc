"""A small evolutionary search: take a point of the front so far, and redraw some of its parameters."""

import random

from mobobench import Brief


class Mutation:
    def __init__(self, brief: Brief, rate: float = 0.3) -> None:
        self.brief, self.rate, self.random = brief, rate, random.Random(brief.seed)
        self.front: list[tuple[dict, list[float]]] = []

    def ask(self, count: int) -> list[dict]:
        return [self.mutate(donor) for donor in self.brief.sample(count)]

    def mutate(self, donor: dict) -> dict:
        parent = self.random.choice(self.front)[0] if self.front else donor
        return {name: (donor if self.random.random() < self.rate else parent)[name] for name in parent}

    def tell(self, configurations: list[dict], results: list[dict | None]) -> None:
        for configuration, result in zip(configurations, results, strict=True):
            if result is None:  # The evaluation failed.
                continue
            losses = [result[o.name] if o.goal == "min" else -result[o.name] for o in self.brief.objectives]
            if not any(covers(other, losses) for _, other in self.front):
                self.front = [entry for entry in self.front if not covers(losses, entry[1])]
                self.front.append((configuration, losses))


def covers(a: list[float], b: list[float]) -> bool:
    return all(x <= y for x, y in zip(a, b, strict=True))
