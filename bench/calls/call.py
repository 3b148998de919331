"""A call from Python, timed as bench/topics/bindings.py says. Usage: call.py MODEL ELEMENTS"""

import sys
from time import perf_counter_ns

import numpy as np
import thimble
from numpy.typing import NDArray

ROUNDS, CALLS = 200, 1000


def time_round(session: thimble.Session, ones: NDArray[np.float32]) -> float:
    start = perf_counter_ns()
    total = 0.0
    for _ in range(CALLS):
        total += session.run(ones)[0].item(0)
    if total != 2 * CALLS:
        sys.exit("the answer is wrong")
    return (perf_counter_ns() - start) / CALLS


def main(model: str, elements: str) -> None:
    session = thimble.Session(thimble.Model(model))
    # On a cache line, as in C, so that the kernel takes the same time.
    room = np.ones(int(elements) + 16, np.float32)
    ones = room[-room.ctypes.data % 64 // 4 :][: int(elements)]
    warm = perf_counter_ns() + 10**9
    while perf_counter_ns() < warm:
        time_round(session, ones)
    print(min(time_round(session, ones) for _ in range(ROUNDS)))


if __name__ == "__main__":
    main(*sys.argv[1:])
