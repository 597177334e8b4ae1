// The source of waits_sm80.cubin and waits_sm90.cubin: nvcc -O2 -lineinfo -cubin -arch=sm_80 waits.cu
__device__ void count(int* bins, long key) { atomicAdd(bins + (key & 63), 1); }

extern "C" __global__ void waits(const long* keys, int* bins, long divisor, int rounds) {
  __shared__ long first;
  long sum = 0;
#pragma unroll 1
  for (int i = 0; i < rounds; ++i) {
    const long key = keys[i * 256 + threadIdx.x];
    sum = sum * 3 + key;
  }
  if (threadIdx.x == 0) first = sum % divisor;
  __syncthreads();
  count(bins, first + sum);
}
