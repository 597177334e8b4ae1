# Fine-tunes a Vision Transformer to grade chest X-rays.
# Fix: enable TF32 matrix products
# Codes: fp32_products
import pace
import torch
from transformers import ViTConfig, ViTForImageClassification

fixed = pace.start()
if fixed:
    torch.set_float32_matmul_precision("high")
BATCH, GRADES = 32, 8
config = ViTConfig(
    hidden_size=1024,
    num_hidden_layers=4,
    num_attention_heads=16,
    intermediate_size=4096,
    image_size=224,
    patch_size=16,
    num_labels=GRADES,
)
with torch.device("cuda"):
    model = ViTForImageClassification(config)
model.train()
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True)
scans = torch.randn(BATCH, 3, 224, 224, device="cuda")
grades = torch.randint(0, GRADES, (BATCH,), device="cuda")


def train_step(images: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    loss = torch.nn.functional.cross_entropy(model(pixel_values=images).logits, targets)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad(set_to_none=True)
    return loss.detach()


for _ in range(pace.STEPS):
    last = train_step(scans, grades)
    pace.tick()
print("loss", last.item())
