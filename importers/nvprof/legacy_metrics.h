#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "timeline/base/time.h"

namespace warpline {

/// The metrics that nvprof has measured for one launch. Its files give them by number, and they are translated here
/// into the metrics of today's CUPTI, which verdicts go by.
class LegacyMetrics {
 public:
  /// `value` holds the bytes of a CUpti_MetricValue. A metric that no verdict needs is left out.
  void add(std::int64_t id, std::string_view value);

  /// The metrics as packed attributes, for a kernel of that duration on a GPU of that major compute capability.
  [[nodiscard]] std::string pack(Duration duration, std::int32_t major) const;

 private:
  /// By nvprof's names. A share is in percent.
  std::map<std::string_view, double> values_;
};

}  // namespace warpline
