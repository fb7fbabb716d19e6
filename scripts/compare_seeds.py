"""Two settings compared across several seeds, made for copying: python scripts/compare_seeds.py"""

import argparse
from pathlib import Path

from tetris_agents.training import Budget, Settings, compare_runs, plot_runs, train

LEARNING_RATES = (0.01, 0.001)


def main(steps: int, seeds: int, out: Path) -> None:
    folders = []
    for rate in LEARNING_RATES:
        for seed in range(seeds):
            settings = Settings(actions="placements", seed=seed, options={"learning_rate": rate})
            folders.append(train(out / f"rate{rate}-seed{seed}", settings, Budget(steps=steps)).folder)
    groups = compare_runs(folders)
    for group in groups:
        interval = "" if group.ci95 is None else f" ± {group.ci95:.2f}"
        print(f"{group.label}: {group.mean:.2f}{interval} {group.measure}")
    plot_runs(groups).savefig(out / "compare.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("runs/seeds"))
    main(**vars(parser.parse_args()))
