# Fine-tunes a timm ResNet-50 on bird photos with mixed precision.
# Fix: use the channels_last memory format
# Codes: memory_format
import pace
import timm
import torch
import torch.nn.functional as F

fixed = pace.start()
BATCH, CLASSES = 64, 200
layout = torch.channels_last if fixed else torch.contiguous_format
with torch.device("cuda"):
    model = timm.create_model("resnet50", pretrained=False, num_classes=CLASSES)
model = model.to(memory_format=layout).train()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9, fused=True)
photos = torch.randn(BATCH, 3, 224, 224, device="cuda").contiguous(memory_format=layout)
labels = torch.randint(0, CLASSES, (BATCH,), device="cuda")


def train_step(images: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    optimizer.zero_grad(set_to_none=True)
    with torch.autocast("cuda", dtype=torch.bfloat16):
        loss = F.cross_entropy(model(images), targets)
    loss.backward()
    optimizer.step()
    return loss.detach()


for _ in range(pace.STEPS):
    last = train_step(photos, labels)
    pace.tick()
print("loss", last.item())
