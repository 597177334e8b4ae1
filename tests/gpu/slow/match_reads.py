# Encodes DNA reads and matches them against a panel of reference profiles with CuPy.
# Fix: vectorize the encoding with a lookup table
# Codes: host_bound
import cupy as cp
import numpy as np
import pace

fixed = pace.start()
READS, LENGTH, PROFILES = 2048, 128, 16384
CODES = {"A": 0, "C": 1, "G": 2, "T": 3}
TABLE = np.zeros(256, dtype=np.uint8)
TABLE[[ord(base) for base in CODES]] = list(CODES.values())


def encode(reads: list[str]) -> np.ndarray:
    if fixed:
        return TABLE[np.frombuffer("".join(reads).encode(), dtype=np.uint8)].reshape(READS, LENGTH)
    return np.array([[CODES[base] for base in read] for read in reads], dtype=np.uint8)


def best_profiles(encoded: np.ndarray, panel: cp.ndarray) -> cp.ndarray:
    bases = cp.asarray(encoded)
    one_hot = (bases[:, :, None] == cp.arange(4, dtype=cp.uint8)).astype(cp.float32)
    return (one_hot.reshape(READS, 4 * LENGTH) @ panel).argmax(axis=1)


rng = np.random.default_rng(5)
genome = "".join(rng.choice(list(CODES), READS + LENGTH + pace.STEPS))
panel = cp.random.random((4 * LENGTH, PROFILES), dtype=cp.float32)
for step in range(pace.STEPS):
    reads = [genome[at : at + LENGTH] for at in range(step, step + READS)]
    matches = best_profiles(encode(reads), panel).get()
    pace.tick()
print("first match", matches[0])
