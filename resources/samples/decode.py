"""Decodes tokens with a small recurrent model of random weights.

    warpline record --stacks --counters -o decode.sqlite -- python decode.py
    warpline record --stacks --counters -o decode_fixed.sqlite -- python decode.py fixed
"""

import sys

import torch
from torch import nn

WIDTH = 1024
WORDS = 8192
TOKENS = 50


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.up = nn.Linear(WIDTH, 4 * WIDTH)
        self.down = nn.Linear(4 * WIDTH, WIDTH)
        self.state = torch.zeros(1, WIDTH)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        self.state.lerp_(x, 0.5)
        hidden = self.up(self.norm(self.state))
        hidden = nn.functional.gelu(hidden)
        return x + self.down(hidden)


torch.manual_seed(0)
torch.set_grad_enabled(False)
torch.set_default_device("cuda")
model = nn.Sequential(nn.Embedding(WORDS, WIDTH), *[Block() for _ in range(4)], nn.Linear(WIDTH, WORDS))
token = torch.zeros(1, dtype=torch.long)


def next_token() -> None:
    with torch.cuda.nvtx.range("model"):
        scores = model(token)
    token.copy_(scores.argmax(-1))


for _ in range(12):
    next_token()

# Unless it is fixed, Python launches each small kernel by itself, and the GPU waits for it.
step = next_token
if sys.argv[1:] == ["fixed"]:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        next_token()
    step = graph.replay

words = []
for _ in range(TOKENS):
    with torch.cuda.nvtx.range("token"):
        step()
        words.append(token.item())
print("The last words are", words[-3:])
