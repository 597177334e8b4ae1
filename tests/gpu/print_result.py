"""Runs a PyTorch script with a fixed seed, and prints a checksum of its `model` and `token`.

usage: print_result.py SCRIPT [ARG...]
"""

import importlib
import runpy
import sys
import time

torch = importlib.import_module("torch")
torch.manual_seed(0)
torch.use_deterministic_algorithms(True)
sys.argv = sys.argv[1:]
start = time.monotonic()
made = runpy.run_path(sys.argv[0], run_name="__main__")
print(f"seconds {time.monotonic() - start:.2f}")
tensors = [*made["model"].parameters(), made.get("token", torch.zeros(1))]
print("result", sum(tensor.detach().cpu().double().abs().sum().item() for tensor in tensors))
