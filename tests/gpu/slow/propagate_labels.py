# Spreads class labels over a dense similarity graph in JAX, with 64-bit mode on for the statistics.
# Fix: keep the graph and labels in float32
# Codes: fp64
import jax
import jax.numpy as jnp
import pace

fixed = pace.start()
jax.config.update("jax_enable_x64", True)
NODES, CLASSES = 6144, 512
real = jnp.float32 if fixed else jnp.float64


@jax.jit
def similarity(places: jax.Array) -> jax.Array:
    weights = jnp.exp(-200.0 * (places[:, None] - places[None, :]) ** 2)
    return weights / weights.sum(axis=1, keepdims=True)


@jax.jit
def spread(graph: jax.Array, beliefs: jax.Array, seeds: jax.Array) -> jax.Array:
    for _ in range(8):
        beliefs = 0.9 * (graph @ beliefs) + 0.1 * seeds
    return beliefs


graph = similarity(jnp.linspace(0.0, 1.0, NODES, dtype=real))
seeds = jax.nn.one_hot(jnp.arange(NODES) % CLASSES, CLASSES, dtype=real)
beliefs = seeds
for _ in range(pace.STEPS):
    beliefs = spread(graph, beliefs, seeds).block_until_ready()
    pace.tick()
print("mass", float(beliefs.sum(dtype=jnp.float64)))
