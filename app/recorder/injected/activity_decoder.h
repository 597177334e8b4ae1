#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/kernel_images.h"
#include "app/recorder/injected/spool_writer.h"

namespace warpline::injected {

/// Turns CUPTI's records into the spool's. The loaded CUPTI decides their layout, and newer layouts only append, so it
/// reads the oldest that has the fields. One thread at a time.
class ActivityDecoder {
 public:
  ActivityDecoder(const CuptiLibrary& cupti, SpoolWriter& writer, KernelImages& images);

  void decode(const CUpti_Activity& record);
  /// False for a record whose kernel, copy or call is still running.
  [[nodiscard]] static bool isFinished(const CUpti_Activity& record);

 private:
  std::uint32_t textId(std::string_view text);
  void addKernel(const CUpti_ActivityKernel9& kernel);
  void addCall(const CUpti_ActivityAPI& call);
  void addOverhead(const CUpti_ActivityOverhead& overhead);
  void addUnifiedMemory(const CUpti_ActivityUnifiedMemoryCounter2& r);
  void addDevice(const CUpti_ActivityDevice4& device);
  void addContext(const CUpti_Activity& record);

  std::uint32_t version_;
  SpoolWriter& writer_;
  KernelImages& images_;
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, std::uint32_t> textIds_;
  /// Of runtime and driver functions, by their ids.
  std::array<std::vector<const char*>, 2> callNames_;
  std::vector<std::uint32_t> devices_;
};

}  // namespace warpline::injected
