// Integrates independent ensembles of driven pendulums, one ensemble per OpenMP thread.
// Fix: give each thread its own stream
// Codes: serialized_streams
#include <omp.h>

#include "pace.h"

constexpr int kEnsembles = 8, kPendulums = 4096;

__global__ void integrate(float2* state, float drive) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float angle = state[i].x, speed = state[i].y;
  for (int k = 0; k < 4000; ++k) {
    speed += 1e-3f * (drive + 1e-5f * i - sinf(angle) - 0.2f * speed);
    angle += 1e-3f * speed;
  }
  state[i] = make_float2(angle, speed);
}

int main(int, char** argv) {
  const bool fixed = pace::start(argv);
  float2* states[kEnsembles];
  cudaStream_t streams[kEnsembles] = {};
  for (int e = 0; e < kEnsembles; ++e) {
    cudaMalloc(&states[e], kPendulums * sizeof(float2));
    cudaMemset(states[e], 0, kPendulums * sizeof(float2));
    if (fixed) cudaStreamCreate(&streams[e]);
  }
  for (int step = 0; step < pace::kSteps; ++step) {
#pragma omp parallel for num_threads(kEnsembles)
    for (int e = 0; e < kEnsembles; ++e) {
      for (int period = 0; period < 4; ++period)
        integrate<<<kPendulums / 256, 256, 0, streams[e]>>>(states[e], 0.05f * (e + period));
      cudaStreamSynchronize(streams[e]);
    }
    pace::tick();
  }
  float2 first;
  cudaMemcpy(&first, states[0], sizeof first, cudaMemcpyDeviceToHost);
  std::printf("angle %g\n", first.x);
}
