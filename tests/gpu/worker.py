"""Has a multiprocessing worker launch 1,000 kernels. The argument is the method that starts it."""

import multiprocessing
import sys

import torch


def work() -> None:
    values = torch.empty(1024, device="cuda")
    for _ in range(1000):
        values.add_(1)
    torch.cuda.synchronize()


if __name__ == "__main__":
    worker = multiprocessing.get_context(sys.argv[1]).Process(target=work)
    worker.start()
    worker.join()
    sys.exit(worker.exitcode)
