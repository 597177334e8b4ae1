# Finds the great-circle distance from millions of addresses to their nearest depot with CuPy.
# Fix: fuse the formula with cupy.fuse
# Codes: elementwise_chains
import cupy as cp
import numpy as np
import pace

fixed = pace.start()
ADDRESSES = 24_000_000


def closer(best: cp.ndarray, lat: cp.ndarray, lon: cp.ndarray, lat0: np.float32, lon0: np.float32,
           cos0: np.float32) -> cp.ndarray:
    north = cp.sin((lat - lat0) * np.float32(0.5))
    east = cp.sin((lon - lon0) * np.float32(0.5))
    chord = north * north + cp.cos(lat) * cos0 * east * east
    return cp.minimum(best, cp.arcsin(cp.sqrt(chord)) * np.float32(12742.0))


update = cp.fuse(closer) if fixed else closer
latitudes = cp.random.random(ADDRESSES, dtype=cp.float32)
longitudes = cp.random.random(ADDRESSES, dtype=cp.float32)
rng = np.random.default_rng(0)
for _ in range(pace.STEPS):
    distance = cp.full(ADDRESSES, np.inf, dtype=cp.float32)
    for depot_lat, depot_lon in rng.random((8, 2), dtype=np.float32):
        distance = update(distance, latitudes, longitudes, depot_lat, depot_lon, np.cos(depot_lat))
    pace.tick()
print("km", float(distance[0]))
