#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/spool_writer.h"

namespace warpline::injected {

/// What the loaded cubins say of kernels, and CUPTI's records do not: their local memory and their definitions. A
/// record names no cubin, so a kernel is known by its name and registers, and of two that differ nothing is said.
/// Thread-safe.
class KernelImages {
 public:
  KernelImages(const CuptiLibrary& cupti, SpoolWriter& writer) : cupti_(cupti), writer_(writer) {}

  void add(std::string_view cubin);
  /// In bytes for each thread; 0 if that is unknown too. The first call for a kernel also writes its definition.
  [[nodiscard]] std::uint32_t localBytesOf(std::string_view name, std::uint32_t registers);

 private:
  struct Image {
    std::uint32_t localBytes = 0;
    /// Those with lines that have not been looked into yet.
    std::vector<std::shared_ptr<const std::string>> cubins;
  };

  void writeDefinition(const std::string& name, const std::string& cubin);

  const CuptiLibrary& cupti_;
  SpoolWriter& writer_;
  std::mutex mutex_;
  /// By a hash of the name, since a library has thousands of long ones; and by registers.
  std::map<std::pair<std::size_t, std::uint32_t>, Image> images_;
};

}  // namespace warpline::injected
