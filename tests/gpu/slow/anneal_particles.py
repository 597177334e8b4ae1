# Relaxes particles in a double-well potential with a decaying step size in JAX.
# Fix: pass the rate as a traced argument
# Codes: recompilation
import jax
import jax.numpy as jnp
import pace

fixed = pace.start()
PARTICLES = 1 << 22


def energy(positions: jax.Array) -> jax.Array:
    return jnp.sum((positions * positions - 1.0) ** 2)


def descend(positions: jax.Array, rate: float) -> jax.Array:
    return positions - rate * jax.grad(energy)(positions)


def schedule(step: int) -> float:
    return 0.02 * 0.97**step


relax = jax.jit(descend) if fixed else jax.jit(descend, static_argnames="rate")
positions = jax.random.uniform(jax.random.key(3), (PARTICLES,), minval=-2.0, maxval=2.0)
for step in range(pace.STEPS):
    for _ in range(20):
        positions = relax(positions, rate=schedule(step))
    pace.tick()
print("energy", float(energy(positions)))
