"""Prints the reference values that the tests compare against.

    pip install scipy statsmodels
    python reference.py > reference.txt

Each line is a function, its arguments, "=" and its results. nan means undefined.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import scipy
from scipy import integrate, optimize, stats
from statsmodels.stats import inter_rater, proportion

NAN = float("nan")


def emit(name: str, arguments: Sequence[float], *results: float) -> None:
    print(name, *arguments, "=", *(f"{r:.12g}" for r in results))


def proportions() -> None:
    emit("proportion", (0, 0), NAN, NAN, NAN)
    for n in (1, 2, 12, 25, 1000, 250_000, 1_000_000):
        for k in sorted({0, 1, n // 100, n // 3, n // 2, n - 1, n}):
            test = stats.binomtest(k, n)
            emit("proportion", (k, n), test.statistic, *test.proportion_ci())


def tables() -> None:
    large = [
        (2, 23, 20, 5),
        (7, 18, 18, 7),
        (500, 0, 0, 500),
        (125_000, 125_000, 125_000, 125_000),
        (125_000, 125_000, 125_400, 124_600),
        (200_000, 1_000, 1_100, 300_000),
        (400_000, 250_000, 250_002, 7),
        (499_990, 10, 499_975, 25),
        (3, 400_000, 2, 17),
        (90_000, 10_000, 264_000, 36_000),
    ]
    for cells in [*product((0, 1, 6), repeat=4), *large]:
        a, b, c, d = cells
        table = np.array([[a, b], [c, d]])
        # SciPy gives p = 1 for an empty row, where there is nothing to compare.
        fisher = stats.fisher_exact(table) if a + b and c + d else (NAN, NAN)
        emit("fisher", cells, *fisher)
        if table.any():
            mcnemar = stats.binomtest(b, b + c).pvalue if b + c else 1.0
            kappa = inter_rater.cohens_kappa(table).kappa
            emit("agreement", cells, mcnemar, kappa)
    emit("agreement", (0, 0, 0, 0), NAN, NAN)


def fleiss() -> None:
    for cases in [(5, 0, 0), (0, 0, 5), (3, 0, 4), (0, 9, 0), (11, 21, 4, 1), (300_000, 9, 50_000, 7, 150_000)]:
        tools = len(cases) - 1
        table = np.repeat([[k, tools - k] for k in range(tools + 1)], cases, axis=0)
        emit("fleiss", cases, inter_rater.fleiss_kappa(table))


def plan(n: int, c: int, tpr: float, fpr: float) -> None:
    def accepted(p: float) -> float:
        return float(stats.binom.cdf(c, n, p * tpr + (1 - p) * fpr))

    grid = np.linspace(0, 1, 2001)
    best = grid[np.argmax([p * accepted(p) for p in grid])]
    bounds = (max(best - 0.0005, 0), min(best + 0.0005, 1))
    found = optimize.minimize_scalar(lambda p: -p * accepted(p), bounds=bounds, options={"xatol": 1e-12})
    area, _ = integrate.quad(lambda p: 1 - accepted(p), 0, 1, points=(0.01, 0.1, 0.9, 0.99), epsabs=1e-13)
    emit("plan", (n, c, tpr, fpr), accepted(0), accepted(0.3), max(-found.fun, accepted(1)), area)


def sample_sizes() -> None:
    for gap in (0.01, 0.05, 0.1, 0.3, 0.9):
        n = proportion.samplesize_proportions_2indep_onetail(gap, 0.5 - gap / 2, 0.8)
        emit("needed", (gap,), np.ceil(n / 4 * (1 + np.sqrt(1 + 4 / (n * gap))) ** 2))


def main() -> None:
    print("# Made by reference.py with SciPy", scipy.__version__)
    proportions()
    tables()
    fleiss()
    rates = [(0, 0), (1, 1), (1, 0), (0, 1), (0.5, 0.5), (0.08, 0), (0.8, 0.5), (0.96, 1), (0.9, 0.01)]
    for lot, rate in product([(1, 0), (10, 0), (10, 2), (10, 9), (2000, 40)], rates):
        plan(*lot, *rate)
    sample_sizes()


if __name__ == "__main__":
    main()
