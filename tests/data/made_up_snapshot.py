"""Writes made_up_snapshot.pickle, which no GPU recorded: a leak that ends in an out-of-memory error."""

import pickle
from functools import cache
from pathlib import Path

MIB = 1 << 20
BASE = 0x7F0000000000
history: list[dict[str, object]] = []
blocks: list[dict[str, object]] = []


@cache
def frame(line: int) -> dict[str, object]:
    return {"name": "train", "filename": "train.py", "line": line}


def record(action: str, size: int, line: int, **place: int) -> None:
    time = 1_790_000_000_000_000 + 500 * len(history)
    history.append(
        {"action": action, **place, "size": size * MIB, "stream": 0, "time_us": time, "frames": [frame(line)]}
    )


def keep(offset: int, size: int, line: int) -> None:
    record("alloc", size, line, addr=BASE + offset * MIB)
    blocks.append(
        {"size": size * MIB, "requested_size": size * MIB, "state": "active_allocated", "frames": [frame(line)]}
    )


record("segment_alloc", 1024, 8, addr=BASE)
keep(0, 600, 8)
for step in range(11):
    record("alloc", 64, 21, addr=BASE + (632 + 32 * step) * MIB)
    keep(600 + 32 * step, 32, 23)
    for name in ("free_requested", "free_completed"):
        record(name, 64, 21, addr=BASE + (632 + 32 * step) * MIB)
record("oom", 96, 21, device_free=10 * MIB)
segment = {"device": 0, "address": BASE, "total_size": 1024 * MIB, "segment_pool_id": (0, 0), "blocks": blocks}
Path(__file__).with_suffix(".pickle").write_bytes(pickle.dumps({"segments": [segment], "device_traces": [history]}, 4))
