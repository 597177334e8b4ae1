// Calibrates raw detector frames that the host writes into managed memory.
// Fix: prefetch the managed frame before each use
// Codes: unified_memory
#include <cstring>

#include "pace.h"

constexpr int kPixels = 1 << 24;

__global__ void calibrate(const float* raw, float* exposure, float dark, float gain) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < kPixels) exposure[i] += gain * fmaxf(raw[i] - dark, 0.f);
}

void read_frame(float* raw, int frame) { std::memset(raw, 0x3c + frame % 4, kPixels * sizeof(float)); }

int main(int, char** argv) {
  const bool fixed = pace::start(argv);
  const size_t bytes = kPixels * sizeof(float);
  float *raw, *exposure;
  cudaMallocManaged(&raw, bytes);
  cudaMalloc(&exposure, bytes);
  cudaMemset(exposure, 0, bytes);
  cudaMemLocation gpu{}, host{};
  gpu.type = cudaMemLocationTypeDevice;
  host.type = cudaMemLocationTypeHost;
  for (int step = 0; step < pace::kSteps; ++step) {
    read_frame(raw, step);
    if (fixed) cudaMemPrefetchAsync(raw, bytes, gpu, 0);
    calibrate<<<kPixels / 256, 256>>>(raw, exposure, 0.001f, 1.7f);
    if (fixed) cudaMemPrefetchAsync(raw, bytes, host, 0);
    cudaDeviceSynchronize();
    pace::tick();
  }
  float first;
  cudaMemcpy(&first, exposure, sizeof first, cudaMemcpyDeviceToHost);
  std::printf("exposure %g\n", first);
}
