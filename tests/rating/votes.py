"""Made-up and real votes for the statistics' tests."""

import csv

import numpy as np

from facemash.rating.scale import normal_quantiles


def true_ratings(n, deviation=300):
    """Best first."""
    return 1500 - deviation * normal_quantiles(n)


def random_votes(truth, count, seed=0):
    rng = np.random.default_rng(seed)
    left = rng.integers(len(truth), size=count)
    right = (left + rng.integers(1, len(truth), size=count)) % len(truth)
    chance = 1 / (1 + 10 ** ((truth[right] - truth[left]) / 400))
    return left, right, (rng.random(count) < chance) * 1.0


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def numbered(rows, left, right):
    """The items' names, and each row's two items as positions among them."""
    names, sides = np.unique([[row[left], row[right]] for row in rows], return_inverse=True)
    return names.tolist(), sides[:, 0], sides[:, 1]


def llmfao(real_data):
    rows = read_rows(real_data / "votes" / "llmfao.csv")
    result = np.array([{"left": 1, "tie": 0.5, "right": 0}[row["winner"]] for row in rows])
    return rows, *numbered(rows, "left", "right"), result
