"""Seeds and streams. Every task has its own stream, so no draw depends on the number of threads."""

import secrets

import numpy as np

from zellner.errors import check_count

Generator = np.random.Generator
SIDE_STREAM = 2**20  # For draws made after the chains', and past any chain's number.


def choose_seed(seed: object) -> int:
    """The user's seed, or a fresh one that the result can state."""
    return secrets.randbelow(10**9) if seed is None else check_count("seed", seed, 0, 2**128)


def stream(seed: int, *path: int) -> Generator:
    return Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=path)))
