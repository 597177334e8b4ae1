# Trains a matrix-factorization film recommender with Lightning.
# Fix: use the fused AdamW
# Codes: unfused_optimizer
from typing import Any

import lightning as L
import pace
import torch
from torch import nn
from torch.utils.data import DataLoader

fixed = pace.start()
USERS, FILMS, WIDTH, BATCH = 1_000_000, 250_000, 128, 8192


class Recommender(L.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.users = nn.Embedding(USERS, WIDTH, device="cuda")
        self.films = nn.Embedding(FILMS, WIDTH, device="cuda")

    def training_step(self, batch: dict[str, torch.Tensor], batch_idx: int) -> torch.Tensor:
        guess = (self.users(batch["user"]) * self.films(batch["film"])).mean(dim=1)
        return nn.functional.mse_loss(guess, batch["stars"])

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        pace.tick()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.parameters(), lr=1e-3, fused=True if fixed else None)


ratings = [
    {
        "user": torch.randint(0, USERS, (BATCH,), device="cuda"),
        "film": torch.randint(0, FILMS, (BATCH,), device="cuda"),
        "stars": torch.rand(BATCH, device="cuda") * 5,
    }
    for _ in range(pace.STEPS)
]
trainer = L.Trainer(
    accelerator="gpu", devices=1, max_steps=pace.STEPS, logger=False,
    enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False,
)
trainer.fit(Recommender(), DataLoader(ratings, batch_size=None))
