# Embeds batches of long documents with a BERT encoder in bfloat16.
# Fix: use scaled_dot_product_attention
# Codes: unfused_attention
import pace
import torch
from transformers import BertConfig, BertModel

fixed = pace.start()
BATCH, LENGTH = 8, 2048
config = BertConfig(
    vocab_size=16384,
    hidden_size=768,
    num_hidden_layers=6,
    num_attention_heads=12,
    intermediate_size=3072,
    max_position_embeddings=LENGTH,
    attn_implementation="sdpa" if fixed else "eager",
)
with torch.device("cuda"):
    model = BertModel(config, add_pooling_layer=False)
model = model.to(torch.bfloat16).eval()
documents = torch.randint(0, config.vocab_size, (pace.STEPS, BATCH, LENGTH), device="cuda")


@torch.inference_mode()
def embed(tokens: torch.Tensor) -> torch.Tensor:
    hidden = model(input_ids=tokens).last_hidden_state
    return torch.nn.functional.normalize(hidden.mean(dim=1).float(), dim=-1)


index = []
for batch in documents:
    index.append(embed(batch))
    pace.tick()
print("index", tuple(torch.cat(index).shape))
