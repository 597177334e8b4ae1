// Blurs a stream of images: each is uploaded, blurred along its rows, and then blurred along its columns.
//
//   nvcc -O2 -g -lineinfo pipeline.cu -o pipeline
//   warpline record --counters -o pipeline.sqlite -- ./pipeline
//   warpline record --counters -o pipeline_fixed.sqlite -- ./pipeline fixed

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

constexpr int kSide = 4096;
constexpr int kPixels = kSide * kSide;
constexpr int kRadius = 4;
constexpr int kFrames = 40;

__device__ int inside(int position) { return min(max(position, 0), kSide - 1); }

__global__ void blur_rows(const std::uint8_t* image, float* blurred) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y;
  float sum = 0;
  for (int d = -kRadius; d <= kRadius; ++d) sum += image[y * kSide + inside(x + d)];
  blurred[y * kSide + x] = sum / (2 * kRadius + 1);
}

// Unless it is fixed, neighboring threads take neighboring rows, whose pixels lie far apart.
__global__ void blur_columns(const float* image, float* blurred, bool isFixed) {
  const int along = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = isFixed ? along : blockIdx.y;
  const int y = isFixed ? blockIdx.y : along;
  float sum = 0;
  for (int d = -kRadius; d <= kRadius; ++d) sum += image[inside(y + d) * kSide + x];
  blurred[y * kSide + x] = sum / (2 * kRadius + 1);
}

struct Range {
  explicit Range(const char* name) { nvtxRangePushA(name); }
  ~Range() { nvtxRangePop(); }
};

struct Buffers {
  std::uint8_t* image;
  float* rows;
  float* blurred;
};

void upload(const std::uint8_t* frame, const Buffers& gpu) {
  const Range range("upload");
  cudaMemcpyAsync(gpu.image, frame, kPixels, cudaMemcpyHostToDevice);
}

void blur(const Buffers& gpu, bool isFixed) {
  const Range range("blur");
  const dim3 grid(kSide / 256, kSide);
  blur_rows<<<grid, 256>>>(gpu.image, gpu.rows);
  blur_columns<<<grid, 256>>>(gpu.rows, gpu.blurred, isFixed);
}

int main(int argc, char** argv) {
  const bool isFixed = argc > 1 && std::string(argv[1]) == "fixed";
  Buffers gpu{};
  cudaMalloc(&gpu.image, kPixels);
  cudaMalloc(&gpu.rows, kPixels * sizeof(float));
  cudaMalloc(&gpu.blurred, kPixels * sizeof(float));

  // Unless it is fixed, the frame lies in pageable memory, which the driver must first copy itself.
  std::vector<std::uint8_t> pageable(kPixels);
  std::uint8_t* frame = pageable.data();
  if (isFixed) cudaMallocHost(&frame, kPixels);
  std::fill_n(frame, kPixels, 100);

  for (int i = 0; i < kFrames; ++i) {
    const Range range("frame");
    upload(frame, gpu);
    blur(gpu, isFixed);
    cudaDeviceSynchronize();
  }

  float corner = 0;
  cudaMemcpy(&corner, gpu.blurred, sizeof corner, cudaMemcpyDeviceToHost);
  std::printf("The corner is %g.\n", corner);
  return cudaGetLastError();
}
