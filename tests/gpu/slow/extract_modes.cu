// Removes known vibration modes from a measured signal by Gram-Schmidt projection with cuBLAS.
// Fix: keep scalars on device with pointer mode
// Codes: frequent_sync
#include <cublas_v2.h>
#include <thrust/device_vector.h>

#include "pace.h"

constexpr int kModes = 256, kSamples = 1 << 18;

__global__ void make_modes(float* modes, float* negated) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  const float value = sqrtf(2.f / kSamples) * sinpif((i / kSamples + 1) * (i % kSamples + 0.5f) / kSamples);
  modes[i] = value;
  negated[i] = -value;
}

int main(int, char** argv) {
  const bool fixed = pace::start(argv);
  const size_t count = size_t(kModes) * kSamples;
  thrust::device_vector<float> modes(count), negated(count), measured(kSamples, 1.f), rest(kSamples), on_device(1);
  make_modes<<<count / 256, 256>>>(modes.data().get(), negated.data().get());
  cublasHandle_t blas;
  cublasCreate(&blas);
  if (fixed) cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  float on_host = 0.f;
  float* weight = fixed ? on_device.data().get() : &on_host;
  for (int step = 0; step < pace::kSteps; ++step) {
    cublasScopy(blas, kSamples, measured.data().get(), 1, rest.data().get(), 1);
    for (size_t at = 0; at < count; at += kSamples) {
      cublasSdot(blas, kSamples, modes.data().get() + at, 1, rest.data().get(), 1, weight);
      cublasSaxpy(blas, kSamples, weight, negated.data().get() + at, 1, rest.data().get(), 1);
    }
    pace::tick();
  }
  std::printf("residual %g\n", float(rest[kSamples / 2]));
  cublasDestroy(blas);
}
