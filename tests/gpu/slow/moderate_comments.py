# Scores a queue of short comments for toxicity with a DistilBERT classifier.
# Fix: score the comments as one batch
# Codes: short_kernels
import pace
import torch
from transformers import DistilBertConfig, DistilBertForSequenceClassification

fixed = pace.start()
QUEUE, LENGTH = 12, 48
config = DistilBertConfig(vocab_size=30528, dim=512, n_layers=4, n_heads=8, hidden_dim=2048, num_labels=8)
with torch.device("cuda"):
    model = DistilBertForSequenceClassification(config)
model = model.half().eval()
queues = torch.randint(1, config.vocab_size, (pace.STEPS, QUEUE, LENGTH), device="cuda")


@torch.inference_mode()
def score(tokens: torch.Tensor) -> torch.Tensor:
    return model(input_ids=tokens).logits.sigmoid()


def moderate(comments: torch.Tensor) -> torch.Tensor:
    if fixed:
        return score(comments)
    return torch.cat([score(comment[None]) for comment in comments])


verdicts = []
for queue in queues:
    verdicts.append(moderate(queue))
    pace.tick()
print("flagged", (torch.cat(verdicts) > 0.5).sum().item())
