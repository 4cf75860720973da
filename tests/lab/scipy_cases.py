"""Prints scipy-cases.jsonl: what SciPy makes of seeded samples, with and without ties and zeros."""

import json
import math
import random

from scipy import stats  # type: ignore[import-untyped]


def p_value(differences: list[int]) -> float:
    """Exact up to 50 pairs, by trying every sign where there are ties; then by the normal approximation."""
    kept = [difference for difference in differences if difference != 0]
    if len(kept) > 50:
        return float(stats.wilcoxon(kept, method="asymptotic").pvalue)
    if len({abs(difference) for difference in kept}) == len(kept):
        return float(stats.wilcoxon(kept, method="exact").pvalue)
    return float(stats.wilcoxon(kept, method=stats.PermutationMethod(n_resamples=math.inf)).pvalue)


def main() -> None:
    draw = random.Random(1)
    for count, is_tied in [(n, False) for n in (2, 5, 6, 9, 20, 35, 50, 51, 80)] + [(n, True) for n in (6, 9, 12, 70, 150)]:
        for share in (0.5, 0.8):
            sizes = draw.choices(range(6), k=count) if is_tied else draw.sample(range(1, 200), count)
            differences = [size if draw.random() < share else -size for size in sizes]
            positive = [1 + size for size in sizes]
            case = {
                "differences": differences,
                "p": p_value(differences),
                "geometric_mean": float(stats.gmean(positive)),
                "quartile": float(stats.scoreatpercentile(positive, 25)),
            }
            print(json.dumps(case, separators=(",", ":")))


if __name__ == "__main__":
    main()
