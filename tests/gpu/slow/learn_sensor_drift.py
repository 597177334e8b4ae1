# Fits a linear model of sensor drift by minibatch gradient descent in JAX and logs its metrics.
# Fix: fetch the metrics only when logging
# Codes: frequent_sync
import jax
import jax.numpy as jnp
import pace

fixed = pace.start()
BATCHES, ROWS, SENSORS = 50, 8192, 512


def loss_of(weights: jax.Array, readings: jax.Array) -> jax.Array:
    target = readings[:, 0] - 0.5 * readings[:, 1]
    return jnp.mean((readings @ weights - target) ** 2)


@jax.jit
def update(weights: jax.Array, readings: jax.Array) -> tuple[jax.Array, dict[str, jax.Array]]:
    loss, grad = jax.value_and_grad(loss_of)(weights, readings)
    metrics = {"loss": loss, "grad_norm": jnp.linalg.norm(grad), "largest": jnp.max(jnp.abs(weights))}
    return weights - 0.001 * grad, metrics


batches = [jax.random.normal(jax.random.key(seed), (ROWS, SENSORS)) for seed in range(BATCHES)]
weights = jnp.zeros(SENSORS, dtype=jnp.float32)
log = []
for epoch in range(pace.STEPS):
    for readings in batches:
        weights, metrics = update(weights, readings)
        if not fixed:
            metrics = {name: float(value) for name, value in metrics.items()}
    log.append({name: float(value) for name, value in metrics.items()})
    pace.tick()
print(log[-1])
