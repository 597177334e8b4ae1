#pragma once

#include <cupti_profiler_host.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/spool_format.h"

namespace warpline::injected {

/// Metrics that are measured together, as CUPTI's host API has arranged them for one chip. It needs no GPU.
class MetricList {
 public:
  /// The chip must have all of them. Throws a std::runtime_error whose text is for the user.
  MetricList(const CuptiLibrary& cupti, const std::string& chip, std::span<const std::string> names);

  /// Those of `wanted` that the chip has. One unknown name would spoil a whole list.
  [[nodiscard]] static std::vector<std::string> known(const CuptiLibrary& cupti, const std::string& chip,
                                                      std::vector<std::string> wanted);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::vector<const char*> pointers() const;
  [[nodiscard]] std::span<const std::uint8_t> configuration() const { return configuration_; }
  /// How often a kernel must run for them.
  [[nodiscard]] std::size_t passes() const { return passes_; }
  /// In the order of names().
  [[nodiscard]] std::vector<double> evaluate(std::span<const std::uint8_t> counterData) const;

 private:
  const CuptiLibrary* cupti_;
  std::shared_ptr<CUpti_Profiler_Host_Object> host_;
  std::vector<std::string> names_;
  std::vector<std::uint8_t> configuration_;
  std::size_t passes_ = 0;
};

/// What the launches of a kernel measure, one list after the other. For an overview each takes one pass, so that no
/// kernel is replayed, and those that a verdict needs come first. In full there is one list.
class MetricLists {
 public:
  MetricLists(const CuptiLibrary& cupti, std::string chip, spool::CounterMode mode);

  /// Null past the last. Each is worked out when it is first needed, in some tens of milliseconds.
  [[nodiscard]] const MetricList* at(std::size_t position);

 private:
  const CuptiLibrary& cupti_;
  std::string chip_;
  spool::CounterMode mode_;
  /// What is in no list yet. A list is taken from the front of the first of these, and they take turns.
  std::deque<std::vector<std::string>> waiting_;
  std::deque<MetricList> lists_;
};

/// Throws a std::runtime_error that names what stands in the way of counters, and the remedy.
void requireCounters(const CuptiLibrary& cupti, CUptiResult result);

}  // namespace warpline::injected
