"""Measures the ratios that the rules assume, each on several programs. It needs a GPU, PyTorch and torchvision.

Each line has a ratio, a program, and the time of some kernels after a fix as a part of their time before it.
"""

import re
import time
from collections.abc import Callable
from functools import partial

import torch
import torchvision
from torch import nn
from torch.nn import functional as F

Step = Callable[[], object]
PRODUCTS = "gemm|nvjet|fprop|dgrad|wgrad"


def kernels_of(step: Step) -> list[tuple[str, float]]:
    step()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        step()
        torch.cuda.synchronize()
    return [(event.name, event.device_time) for event in profiler.events() if event.device_time > 0]


def total(kernels: list[tuple[str, float]], pattern: str = "") -> float:
    return sum(length for name, length in kernels if re.search(pattern, name))


def report(ratio: str, program: object, after: float, before: float) -> None:
    print(f"{ratio:16} {program!s:48} {after / before if before else float('nan'):.3f}", flush=True)


def train(model: Callable[..., torch.Tensor], dtype: torch.dtype | None, *inputs: torch.Tensor) -> None:
    with torch.autocast("cuda", dtype, enabled=dtype is not None):
        output = model(*inputs)
    if output.requires_grad:
        output.backward(output.detach())


def random(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
    return torch.randn(shape, device="cuda", dtype=dtype)


def convolutions() -> None:
    for name in ("resnet18", "resnet50", "mobilenet_v2", "regnet_y_1_6gf"):
        model, x = torchvision.models.get_model(name).cuda(), random(96, 3, 224, 224, dtype=torch.float32)
        types = (None, torch.float16, torch.bfloat16)
        before = {dtype: kernels_of(partial(train, model, dtype, x)) for dtype in types}
        report("16 bits", name, total(before[torch.float16]), total(before[None]))
        report("16-bit products", name, total(before[torch.float16], PRODUCTS), total(before[None], PRODUCTS))
        model, x = model.to(memory_format=torch.channels_last), x.contiguous(memory_format=torch.channels_last)
        for dtype in types:
            after, norms = kernels_of(partial(train, model, dtype, x)), "batch_?norm|bn_"
            report("batch norm", (name, dtype), total(after, norms), total(before[dtype], norms))
            rest = total(before[dtype]) - total(before[dtype], norms + "|nchwToNhwc|nhwcToNchw")
            report("  the rest", (name, dtype), total(after) - total(after, norms), rest)


def attention() -> None:
    def unfused(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        return (q @ k.transpose(-1, -2)).softmax(-1) @ v

    for shape in ((8, 16, 2048, 64), (32, 12, 512, 64), (4, 16, 2048, 128), (128, 12, 197, 64), (2, 8, 4096, 32)):
        for dtype in (torch.bfloat16, torch.float32):
            for trains in (False, True):
                inputs = [random(*shape, dtype=dtype).requires_grad_(trains) for _ in range(3)]
                fused = kernels_of(partial(train, F.scaled_dot_product_attention, None, *inputs))
                report("attention", (shape, dtype, trains), total(fused), total(kernels_of(partial(train, unfused, None, *inputs)), PRODUCTS))


def products() -> None:
    for m, n, k in ((8192, 50304, 1024), (4096, 4096, 4096), (16384, 1024, 1024), (32768, 256, 512)):
        def times(less: int, dtype: torch.dtype = torch.bfloat16) -> float:
            inputs = random(m, k, dtype=dtype).requires_grad_(), random(n - less, k, dtype=dtype).requires_grad_()
            return total(kernels_of(partial(train, F.linear, None, *inputs)), PRODUCTS)

        for alignment in (1, 2, 4):
            report(f"align{alignment}", (m, n, k), times(0), times(alignment))
        plain = times(0, torch.float32)
        torch.backends.cuda.matmul.allow_tf32 = True
        report("TF32", (m, n, k), times(0, torch.float32), plain)
        report("16-bit products", (m, n, k), times(0), times(0, torch.float32))
        torch.backends.cuda.matmul.allow_tf32 = False


CHAINS: dict[str, Callable[[torch.Tensor, torch.Tensor], torch.Tensor]] = {
    "gelu": lambda x, y: 0.5 * x * (1 + torch.tanh(0.79788 * (x + 0.044715 * x**3))),
    "rms norm": lambda x, y: (x.float() * torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype) * y[0],
    "gate": lambda x, y: x * torch.sigmoid(x) * y + x,
    "loss": lambda x, y: ((x - y).square() + 1e-3).sqrt().clamp(max=1).mean(-1),
}


def chains() -> None:
    for name, chain in CHAINS.items():
        inputs = random(8192, 4096), random(8192, 4096)
        before = kernels_of(partial(chain, *inputs))
        longest = max(length for _, length in before)
        report("chain's rest", name, total(kernels_of(partial(torch.compile(chain), *inputs))) - longest, total(before) - longest)
    for name, chain in (CHAINS | {"fft": lambda x, y: torch.fft.rfft(x), "sort": lambda x, y: x.sort()[0]}).items():
        single, double = (total(kernels_of(partial(chain, *(random(8192, 4096, dtype=t) for _ in range(2))))) for t in (torch.float32, torch.float64))
        report("FP64", name, single, double)


def optimizers() -> None:
    for make in (torch.optim.AdamW, torch.optim.Adam, partial(torch.optim.SGD, momentum=0.9)):
        for width in (1024, 4096):
            model = nn.Sequential(*(nn.Linear(width, width, device="cuda") for _ in range(16)))
            model(random(8, width, dtype=torch.float32)).sum().backward()
            fused, foreach, loop = (total(kernels_of(make(model.parameters(), **way).step)) for way in ({"fused": True}, {"foreach": True}, {"foreach": False}))
            report("from foreach", (getattr(make, "__name__", "SGD"), width), fused, foreach)
            report("from a loop", (getattr(make, "__name__", "SGD"), width), fused, loop)


def profiler_cost() -> None:
    """Prints the microseconds that PyTorch's profiler adds to a step, for each operator that it records."""

    def seconds(step: Step) -> float:
        times = []
        for _ in range(5):
            start = time.perf_counter()
            step()
            times.append(time.perf_counter() - start)
            torch.cuda.synchronize()
        return min(times)

    for name in ("resnet50", "mobilenet_v3_large", "vit_b_32"):
        step = partial(train, torchvision.models.get_model(name).cuda(), torch.bfloat16, random(2, 3, 224, 224, dtype=torch.float32))
        plain = seconds(step)
        for shapes in (False, True):
            with torch.profiler.profile(record_shapes=shapes) as profiler:
                recorded = seconds(step)
            operators = sum(1 for event in profiler.events() if event.device_type.name == "CPU" and not event.name.startswith("cu"))
            report("µs an operator", (name, shapes), (recorded - plain) * 1e6, operators / 5)


if __name__ == "__main__":
    for measure in (profiler_cost, convolutions, attention, products, optimizers, chains):
        measure()
