# Trains a small Flax regression network on tabular data with Optax.
# Fix: jit the training step
# Codes: short_kernels
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
import pace

fixed = pace.start()


class Regressor(nn.Module):
    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        for _ in range(3):
            x = jnp.tanh(nn.Dense(64)(x))
        return nn.Dense(1)(x)[:, 0]


model, optimizer = Regressor(), optax.sgd(0.01, momentum=0.9)
features = jax.random.normal(jax.random.key(0), (512, 64))
prices = features[:, 0] * features[:, 1]
params = model.init(jax.random.key(1), features)
state = optimizer.init(params)


def loss_of(params: Any, x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.mean((model.apply(params, x) - y) ** 2)


def train_step(params: Any, state: Any, x: jax.Array, y: jax.Array) -> tuple[Any, Any, jax.Array]:
    loss, grads = jax.value_and_grad(loss_of)(params, x, y)
    updates, state = optimizer.update(grads, state)
    return optax.apply_updates(params, updates), state, loss


step = jax.jit(train_step) if fixed else train_step
for _ in range(pace.STEPS):
    params, state, loss = step(params, state, features, prices)
    pace.tick()
print("loss", float(loss))
