# Predicts the next token at every position of short stories with a small GPT-2.
# Fix: pad the vocabulary to multiples of 64
# Codes: misaligned_products
import pace
import torch
from transformers import GPT2Config, GPT2LMHeadModel

fixed = pace.start()
WORDS, BATCH, LENGTH = 50257, 32, 512
config = GPT2Config(
    vocab_size=50304 if fixed else WORDS,
    n_positions=LENGTH,
    n_embd=1024,
    n_layer=2,
    n_head=16,
    activation_function="gelu_pytorch_tanh",
    use_cache=False,
)
with torch.device("cuda"):
    model = GPT2LMHeadModel(config)
model = model.to(torch.bfloat16).eval()
stories = torch.randint(0, WORDS, (pace.STEPS, BATCH, LENGTH), device="cuda")


@torch.inference_mode()
def accuracy(tokens: torch.Tensor) -> torch.Tensor:
    guesses = model(input_ids=tokens).logits[..., :WORDS].argmax(dim=-1)
    return (guesses[:, :-1] == tokens[:, 1:]).float().mean()


scores = []
for batch in stories:
    scores.append(accuracy(batch))
    pace.tick()
print("accuracy", torch.stack(scores).mean().item())
