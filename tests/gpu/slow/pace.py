"""Times the steps of a slow program for score.py. A program calls start() after its imports, and tick() after each step."""

import ctypes
import sys
import time

WARM_UP = 5
STEPS = 25
_ticks: list[float] = []


def _wait_for_turn() -> None:
    print("pace ready", flush=True)
    sys.stdin.readline()


def _wait_for_gpu() -> None:
    driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    driver.cuCtxSetCurrent(context)
    driver.cuCtxSynchronize()


def start() -> bool:
    """Returns whether to run the fixed variant. A recorded run waits here, so that its trace has no pause."""
    if sys.argv[1] == "recorded":
        _wait_for_turn()
    return sys.argv[1] == "fixed"


def tick() -> None:
    count = len(_ticks) + 1
    if count in (WARM_UP, STEPS):
        _wait_for_gpu()
    if count == WARM_UP and sys.argv[1] != "recorded":
        _wait_for_turn()
    _ticks.append(time.perf_counter())
    if count == STEPS:
        print(f"pace step_us {(_ticks[-1] - _ticks[WARM_UP - 1]) / (STEPS - WARM_UP) * 1e6:.1f}", flush=True)
