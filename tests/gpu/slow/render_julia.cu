// Renders the frames of a Julia set animation.
// Fix: launch enough blocks to fill the GPU
// Codes: small_grid
#include "pace.h"

constexpr int kWidth = 3840, kHeight = 2160, kPixels = kWidth * kHeight;

__global__ void render(unsigned char* frame, float cx, float cy) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kPixels; i += gridDim.x * blockDim.x) {
    float x = 3.2f * (i % kWidth) / kWidth - 1.6f, y = 1.8f * (i / kWidth) / kHeight - 0.9f;
    int n = 0;
    for (; n < 255 && x * x + y * y < 4.f; ++n) {
      const float next = x * x - y * y + cx;
      y = 2.f * x * y + cy;
      x = next;
    }
    frame[i] = n;
  }
}

int main(int, char** argv) {
  const bool fixed = pace::start(argv);
  unsigned char* film;
  cudaMalloc(&film, size_t(pace::kSteps) * kPixels);
  const int threads = 512, blocks = fixed ? (kPixels + threads - 1) / threads : 24;
  for (int step = 0; step < pace::kSteps; ++step) {
    render<<<blocks, threads>>>(film + size_t(step) * kPixels, -0.8f, 0.156f - 1e-4f * step);
    pace::tick();
  }
  unsigned char centre;
  cudaMemcpy(&centre, film + kPixels / 2 + kWidth / 2, 1, cudaMemcpyDeviceToHost);
  std::printf("centre %d\n", centre);
}
