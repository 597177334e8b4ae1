#pragma once

#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

// Times the steps of a slow program for score.py. A program calls start() first, and tick() after each step.
namespace pace {

constexpr int kWarmUp = 5;
constexpr int kSteps = 25;

/// Waits for the program's turn, and returns whether to run the fixed variant.
inline bool start(char** argv) {
  std::puts("pace ready");
  std::fflush(stdout);
  std::getchar();
  return std::string(argv[1]) == "fixed";
}

inline void tick() {
  static int count = 0;
  static std::chrono::steady_clock::time_point first;
  if (++count != kWarmUp && count != kSteps) return;
  if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess) std::abort();
  const auto now = std::chrono::steady_clock::now();
  if (count == kWarmUp) first = now;
  if (count == kSteps)
    std::printf("pace step_us %.1f\n",
                std::chrono::duration<double, std::micro>(now - first).count() / (kSteps - kWarmUp));
}

}  // namespace pace
