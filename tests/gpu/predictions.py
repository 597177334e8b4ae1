"""Tests predictions against real changes to PyTorch programs. It needs a GPU and PyTorch.

usage: warpline record -o run.sqlite -- python3 predictions.py run
       python3 predictions.py judge WARPLINE run.sqlite
"""
import json
import statistics
import subprocess
import sys

REPEATS = 5
STEPS = 24
CHANGES = {
    "item": ["--drop", "cudaStreamSynchronize"],
    "pin": ["--pinned", "50", "--drop", "cudaStreamSynchronize"],
    "loader": ["--host", "load=0"],
}


def run():
    import torch
    from torch import nn
    from torch.cuda.nvtx import range as marked

    def trainer(model):
        optimizer = torch.optim.SGD(model.cuda().parameters(), 1e-4)

        def train(batch):
            with torch.autocast("cuda", torch.bfloat16):
                loss = model(batch).float().square().mean()
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            return loss

        return train

    def convolutions():
        stages = [(3, 64), (64, 128), (128, 256), (256, 256)]
        return nn.Sequential(*[part for a, b in stages for part in (nn.Conv2d(a, b, 3, 2), nn.BatchNorm2d(b), nn.ReLU())])

    # Many small layers, in which the host is the slower, and then a few large ones, in which the GPU is.
    small = [nn.Linear(256, 256) for _ in range(40)]
    train_mlp = trainer(nn.Sequential(*small, nn.Linear(256, 8192), *[nn.Linear(8192, 8192) for _ in range(3)]))
    train_images = trainer(convolutions())
    rows = torch.randn(4096, 256, device="cuda")
    pageable = torch.randn(128, 3, 224, 224)
    pinned = pageable.pin_memory()

    class Images(torch.utils.data.Dataset):
        def __len__(self):
            return 1 << 20

        def __getitem__(self, index):
            return torch.rand(3, 96, 96).flip(2).sub(0.5).div(0.25)

    loaders = [iter(torch.utils.data.DataLoader(Images(), 128, num_workers=n, pin_memory=True)) for n in (0, 12)]

    def item(changed):
        loss = train_mlp(rows)
        if not changed:
            loss.item()

    def pin(changed):
        train_images(pinned.cuda(non_blocking=True) if changed else pageable.cuda())

    def loader(changed):
        with marked("load"):
            batch = next(loaders[changed])
        train_images(batch.cuda(non_blocking=True))

    for step in (item, pin, loader):
        for repeat in range(-1, REPEATS):
            for changed in (False, True):
                with marked(f"{step.__name__} {'after' if changed else 'before'} {repeat}"):
                    for _ in range(STEPS):
                        with marked("step"):
                            step(changed)
                    torch.cuda.synchronize()


def judge(warpline, trace):
    def median(name, changes, key):
        commands = [[warpline, "predict", trace, "--range", f"{name} {i}", *changes, "--format", "json"] for i in range(REPEATS)]
        return statistics.median(json.loads(subprocess.check_output(command))[key] for command in commands) / STEPS / 1e6

    for name, changes in CHANGES.items():
        before = median(f"{name} before", [], "measured_ns")
        after = median(f"{name} after", [], "measured_ns")
        predicted = median(f"{name} before", changes, "predicted_ns")
        print(f"{name}: {before:.2f} ms a step, predicted {predicted:.2f} ({predicted / before - 1:+.1%}), "
              f"measured {after:.2f} ({after / before - 1:+.1%})")


if __name__ == "__main__":
    {"run": run, "judge": judge}[sys.argv[1]](*sys.argv[2:])
