"""What the dissertation leaves to future work (Reis 2024): distillation and quantization."""

from collections.abc import Iterator

from publication.claims.evidence import Claim, by_seed, mean
from publication.folders import published_problem


def claims() -> Iterator[Claim]:
    compressed, plain = (published_problem("compression", name) for name in ("compressed", "plain"))
    changes = compressed.evaluations.groupby("seed").mean(numeric_only=True)
    yield Claim.about(
        "Distillation makes a student more accurate",
        "Points gained over the same network, trained plainly",
        {"": mean(-100 * changes["detail_distillation_error"].dropna())},
        "+.1f",
    )
    for what, quality in (("size", "smaller"), ("latency", "faster")):
        yield Claim.about(
            f"8-bit weights make it {quality}",
            f"{what.capitalize()}, as a multiple of before",
            {"": mean(changes[f"detail_quantization_{what}"].dropna())},
            ".2f",
            lambda ratio: ratio.stays_within(1),
        )
    yield Claim.about(
        "They cost under half a point of accuracy",
        "Points gained",
        {"": mean(-100 * changes["detail_quantization_error"].dropna())},
        "+.2f",
        lambda change: change.stays_within(0.5),
    )
    yield Claim.about(
        "Searching them too gives a better front than small plain networks",
        "Hypervolume gained",
        {"": mean(by_seed(compressed, "hv")["occam"] - by_seed(plain, "hv")["occam"])},
        "+.3f",
    )
