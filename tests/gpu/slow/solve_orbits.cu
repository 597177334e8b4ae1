// Propagates a catalogue of orbits held on the host by solving Kepler's equation on the GPU.
// Fix: pipeline the chunks over several streams
// Codes: exposed_copy
#include "pace.h"

constexpr int kChunks = 16, kChunk = 1 << 21, kStreams = 4;

__global__ void kepler(const float* mean, float* anomaly, float eccentricity) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float m = mean[i];
  float e = m;
  for (int k = 0; k < 96; ++k) e = m + eccentricity * sinf(e);
  anomaly[i] = e;
}

int main(int, char** argv) {
  const bool fixed = pace::start(argv);
  const size_t count = size_t(kChunks) * kChunk, bytes = kChunk * sizeof(float);
  float *host_in, *host_out, *in, *out;
  cudaMallocHost(&host_in, kChunks * bytes);
  cudaMallocHost(&host_out, kChunks * bytes);
  cudaMalloc(&in, kChunks * bytes);
  cudaMalloc(&out, kChunks * bytes);
  for (size_t i = 0; i < count; ++i) host_in[i] = (i % 6283) * 1e-3f;
  cudaStream_t streams[kStreams];
  for (auto& stream : streams) cudaStreamCreate(&stream);
  for (int step = 0; step < pace::kSteps; ++step) {
    for (int chunk = 0; chunk < kChunks; ++chunk) {
      const cudaStream_t stream = streams[fixed ? chunk % kStreams : 0];
      const size_t at = size_t(chunk) * kChunk;
      cudaMemcpyAsync(in + at, host_in + at, bytes, cudaMemcpyHostToDevice, stream);
      kepler<<<kChunk / 256, 256, 0, stream>>>(in + at, out + at, 0.8f + 0.001f * step);
      cudaMemcpyAsync(host_out + at, out + at, bytes, cudaMemcpyDeviceToHost, stream);
    }
    cudaDeviceSynchronize();
    pace::tick();
  }
  std::printf("anomaly %g\n", host_out[1000]);
}
