"""Write two made-up test sets of welds, scored by three defect detectors, to the current folder.

welds.csv is for choosing a threshold, and welds-next-week.csv for trying it.
"""

import csv
from pathlib import Path

import numpy as np

# How far above the good welds each detector scores a defect, and how much that varies.
DETECTORS = {"patchcore": (3.6, 0.9), "autoencoder": (2.2, 0.8), "classifier": (5.2, 1.9)}


def write(name, first, welds, defects, rng):
    defective = rng.permutation(welds) < defects
    scores = [
        rng.normal(gap * defective, np.where(defective, spread, 1)).round(2)
        for gap, spread in DETECTORS.values()
    ]
    ids = [f"W{number}" for number in range(first, first + welds)]
    lines = rng.choice(["north", "south"], welds)
    with Path(name).open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["weld_id", "line", "inspector", *DETECTORS])
        writer.writerows(zip(ids, lines, np.where(defective, "NG", "OK"), *scores, strict=True))


if __name__ == "__main__":
    rng = np.random.default_rng(7)
    write("welds.csv", 1001, 2000, 80, rng)
    write("welds-next-week.csv", 3001, 8000, 320, rng)
