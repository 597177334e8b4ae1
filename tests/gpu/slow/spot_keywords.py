# Trains a keyword spotter on spectrograms of audio clips with Lightning.
# Fix: load batches in worker processes
# Codes: data_loader
from typing import Any

import lightning as L
import numpy as np
import pace
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

fixed = pace.start()


class Clips(Dataset):
    def __len__(self) -> int:
        return 8192

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        wave = np.random.default_rng(index).standard_normal(16000)
        frames = np.lib.stride_tricks.sliding_window_view(wave, 512)[::160] * np.hanning(512)
        power = np.abs(np.fft.rfft(frames))[:96, :64] ** 2
        return torch.from_numpy(np.log1p(power).astype(np.float32))[None], index % 16


class Spotter(L.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.net = nn.Sequential(
            nn.Conv2d(1, 32, 3, 2, 1), nn.ReLU(), nn.Conv2d(32, 64, 3, 2, 1), nn.ReLU(),
            nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, 16),
        )

    def training_step(self, batch: list[torch.Tensor], batch_idx: int) -> torch.Tensor:
        return nn.functional.cross_entropy(self.net(batch[0]), batch[1])

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        pace.tick()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), lr=1e-3)


loader = DataLoader(Clips(), batch_size=64, shuffle=True, pin_memory=True, num_workers=6 if fixed else 0)
trainer = L.Trainer(
    accelerator="gpu", devices=1, max_steps=pace.STEPS, logger=False,
    enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False,
)
trainer.fit(Spotter(), loader)
