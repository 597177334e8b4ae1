"""Writes the memory snapshots of the tests into the current folder. It needs a GPU and PyTorch."""

import contextlib
import gc
from collections.abc import Iterator

import torch
from torch import nn

MIB = 1 << 20


@contextlib.contextmanager
def recorded(name: str) -> Iterator[None]:
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.memory._record_memory_history(stacks="python")
    with contextlib.suppress(torch.OutOfMemoryError):
        yield
    torch.cuda.memory._dump_snapshot(name + ".pickle")
    torch.cuda.memory._record_memory_history(None)


def train(steps: int, leaks: bool) -> list[torch.Tensor]:
    model = nn.Sequential(nn.Linear(1024, 2048), nn.ReLU(), nn.Linear(2048, 1024)).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    outputs = []
    for _ in range(steps):
        batch = torch.randn(2048, 1024, device="cuda")
        output = model(batch)
        (output - batch).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
        if leaks:
            outputs.append(output.detach().softmax(-1))
    return outputs


def score_all_pairs() -> torch.Tensor:
    points = torch.randn(30_000, 64, device="cuda")
    return points @ points.T


def fragment() -> tuple[list[torch.Tensor], torch.Tensor]:
    kept = []
    for _ in range(14):
        scratch = torch.empty(64 * MIB, dtype=torch.uint8, device="cuda")
        del scratch
        kept.append(torch.empty(4 * MIB, dtype=torch.uint8, device="cuda"))
        kept.append(torch.empty(60 * MIB, dtype=torch.uint8, device="cuda"))
    del kept[1::2]
    return kept, torch.empty(256 * MIB, dtype=torch.uint8, device="cuda")


def differentiate() -> None:
    logits = torch.randn(8192, 8192, device="cuda", requires_grad=True)
    loss = logits.log_softmax(-1).square().mean()
    loss.backward()


with recorded("leak_snapshot"):
    train(12, leaks=True)
with recorded("steady"):
    train(12, leaks=False)
with recorded("beside"), torch.profiler.profile() as profiler:
    train(6, leaks=True)
profiler.export_chrome_trace("beside.json")
# Another tensor takes all but a gibibyte, so that the GPU really runs out.
torch.cuda.empty_cache()
ballast = torch.empty(torch.cuda.mem_get_info()[0] - 1024 * MIB, dtype=torch.uint8, device="cuda")
with recorded("oom_size"):
    score_all_pairs()
with recorded("oom_backward"):
    differentiate()
with recorded("oom_fragmented"):
    fragment()
