# Deblurs a stack of microscope images with a Wiener filter in CuPy.
# Fix: compute in float32 instead of float64
# Codes: fp64
import cupy as cp
import pace

fixed = pace.start()
FRAMES, SIZE = 16, 2048
real = cp.float32 if fixed else cp.float64


def wiener_filter(sigma: float, noise: float) -> cp.ndarray:
    rows = cp.fft.fftfreq(SIZE)[:, None]
    columns = cp.fft.rfftfreq(SIZE)[None, :]
    blur = cp.exp(-2 * (cp.pi * sigma) ** 2 * (rows * rows + columns * columns))
    return (blur / (blur * blur + noise)).astype(real)


def deblur(counts: cp.ndarray, gain: cp.ndarray) -> cp.ndarray:
    spectrum = cp.fft.rfft2(counts.astype(real))
    spectrum *= gain
    return cp.fft.irfft2(spectrum, s=(SIZE, SIZE))


stack = (cp.random.random((FRAMES, SIZE, SIZE), dtype=cp.float32) * 4095).astype(cp.uint16)
gain = wiener_filter(sigma=1.5, noise=0.01)
for _ in range(pace.STEPS):
    sharp = deblur(stack, gain)
    pace.tick()
print("first pixel", float(sharp[0, 0, 0]))
