// Sums a flood index over the series of many rain gauges with Thrust.
// Fix: allocate the scratch vector once
// Codes: allocation_in_loop
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include "pace.h"

constexpr int kGauges = 24, kSamples = 1 << 21;

struct Runoff {
  float absorbed;
  __device__ float operator()(float rain) const { return fmaxf(rain - absorbed, 0.f); }
};

struct Accumulate {
  __device__ float operator()(float total, float runoff) const { return total + sqrtf(runoff); }
};

using Series = thrust::device_vector<float>;

void add_gauge(const Series& rain, int gauge, Series& scratch, Series& total) {
  const auto first = rain.begin() + size_t(gauge) * kSamples;
  thrust::transform(thrust::cuda::par_nosync, first, first + kSamples, scratch.begin(), Runoff{0.1f * gauge});
  thrust::transform(thrust::cuda::par_nosync, total.begin(), total.end(), scratch.begin(), total.begin(), Accumulate{});
}

int main(int, char** argv) {
  const bool fixed = pace::start(argv);
  Series rain(size_t(kGauges) * kSamples), total(kSamples, 0.f), kept(fixed ? kSamples : 0);
  thrust::sequence(rain.begin(), rain.end(), 0.f, 1e-6f);
  for (int step = 0; step < pace::kSteps; ++step) {
    for (int gauge = 0; gauge < kGauges; ++gauge) {
      if (fixed) {
        add_gauge(rain, gauge, kept, total);
      } else {
        Series scratch(kSamples);
        add_gauge(rain, gauge, scratch, total);
      }
    }
    pace::tick();
  }
  std::printf("total %g\n", float(total[kSamples - 1]));
}
