#pragma once

#include <cstdint>

#include "timeline/base/time.h"

namespace warpline {

/// Tells runs apart by when their kernels ran, in the file's own times and in any order. A trace without kernels goes
/// by all its events. Nothing else counts, so that an importer can learn to read more of a file without changing its
/// id.
///
/// Users' notes are filed under this number, so the way that it is worked out must never change.
class ContentId {
 public:
  void add(TimeRange span, bool isKernel) {
    const std::uint64_t hash =
        mix(mix(static_cast<std::uint64_t>(span.start.ns)) + static_cast<std::uint64_t>(span.end.ns));
    (isKernel ? kernels_ : others_) += hash;
  }

  [[nodiscard]] std::uint64_t value() const { return kernels_ != 0 ? kernels_ : others_; }

 private:
  /// The finalizer of SplitMix64.
  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  std::uint64_t kernels_ = 0;
  std::uint64_t others_ = 0;
};

}  // namespace warpline
