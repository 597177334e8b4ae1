// Transforms the stiffness matrices of finite elements into global coordinates with cuBLAS.
// Fix: use one strided batched GEMM
// Codes: short_kernels
#include <cublas_v2.h>
#include <thrust/device_vector.h>

#include "pace.h"

constexpr int kElements = 1200, kDof = 24, kEntries = kDof * kDof;

void multiply(cublasHandle_t blas, bool batched, cublasOperation_t op, const float* a, const float* b, float* c) {
  const float one = 1.f, zero = 0.f;
  if (batched) {
    cublasSgemmStridedBatched(blas, op, CUBLAS_OP_N, kDof, kDof, kDof, &one, a, kDof, kEntries, b, kDof, kEntries,
                              &zero, c, kDof, kEntries, kElements);
    return;
  }
  for (int e = 0; e < kElements; ++e)
    cublasSgemm(blas, op, CUBLAS_OP_N, kDof, kDof, kDof, &one, a + e * kEntries, kDof, b + e * kEntries, kDof, &zero,
                c + e * kEntries, kDof);
}

int main(int, char** argv) {
  const bool fixed = pace::start(argv);
  cublasHandle_t blas;
  cublasCreate(&blas);
  const int count = kElements * kEntries;
  thrust::device_vector<float> local(count, 2.f), rotation(count, 0.2f), half(count), global(count);
  for (int step = 0; step < pace::kSteps; ++step) {
    multiply(blas, fixed, CUBLAS_OP_N, local.data().get(), rotation.data().get(), half.data().get());
    multiply(blas, fixed, CUBLAS_OP_T, rotation.data().get(), half.data().get(), global.data().get());
    pace::tick();
  }
  std::printf("entry %g\n", float(global[0]));
  cublasDestroy(blas);
}
