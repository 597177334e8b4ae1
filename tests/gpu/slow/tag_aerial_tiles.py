# Tags batches of aerial photo tiles held in host memory with a timm ResNet-18.
# Fix: keep the host batches in pinned memory
# Codes: pageable_copy
import pace
import timm
import torch

fixed = pace.start()
BATCH, SIZE = 96, 320
model = timm.create_model("resnet18", pretrained=False, num_classes=48)
model = model.to("cuda", torch.float16).to(memory_format=torch.channels_last).eval()


def load_tiles(seed: int) -> torch.Tensor:
    tile = torch.rand(1, 3, SIZE, SIZE, generator=torch.Generator().manual_seed(seed))
    tiles = tile.repeat(BATCH, 1, 1, 1)
    return tiles.pin_memory() if fixed else tiles


@torch.inference_mode()
def tag(tiles: torch.Tensor) -> torch.Tensor:
    images = tiles.to("cuda", non_blocking=True)
    return model(images.to(dtype=torch.float16, memory_format=torch.channels_last)).argmax(dim=1)


survey = [load_tiles(seed) for seed in range(3)]
tags = []
for step in range(pace.STEPS):
    tags.append(tag(survey[step % len(survey)]).cpu())
    pace.tick()
print("commonest tag", torch.cat(tags).mode().values.item())
