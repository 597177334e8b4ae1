#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "app/recorder/injected/python_frames.h"
#include "app/recorder/injected/spool_writer.h"

namespace warpline::injected {

/// Several times as fast as the standard library's hash of the same bytes.
[[nodiscard]] inline std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 32;
}

[[nodiscard]] inline std::uint64_t mixed(std::uint64_t hash, const PythonFrames::Frame& frame) {
  return mixed(mixed(hash, frame.code + (static_cast<std::uint64_t>(frame.instruction) << 48)),
               frame.function * 31 + frame.file);
}

/// Gives numbers to the stacks of one process, and writes each distinct one once. Native stacks are written as bare
/// addresses, whose names and lines are looked up when the trace is written. Thread-safe.
class StackTable {
 public:
  using PlaceOf = std::function<PythonFrames::Place(const PythonFrames::Frame&)>;

  explicit StackTable(SpoolWriter& writer) : writer_(writer) {}

  /// Both take frames innermost first, and give 0 for none.
  [[nodiscard]] std::uint32_t idOf(std::span<void* const> addresses);
  [[nodiscard]] std::uint32_t idOf(std::span<const PythonFrames::Frame> frames, const PlaceOf& placeOf);

  /// Takes note of the libraries that have come and gone, and returns a number that changes with them. It takes the
  /// loader's lock, under which a library's constructor may call CUDA, so hold no lock that such a call needs.
  std::uint64_t followModules();

 private:
  struct LoadedModule {
    Address start;
    Address end;
    Address bias;
    std::uint32_t id;
  };

  SpoolWriter& writer_;
  std::mutex mutex_;
  std::uint32_t lastId_ = 0;
  /// These three go by a hash of 64 bits.
  std::unordered_map<std::uint64_t, std::uint32_t> nativeIds_;
  std::unordered_map<std::uint64_t, std::uint32_t> pythonIds_;
  std::unordered_map<std::uint64_t, const PythonFrames::Place*> placeOfFrame_;
  std::set<PythonFrames::Place> places_;
  /// Sorted.
  std::vector<LoadedModule> modules_;
  std::unordered_map<std::string, std::uint32_t> moduleIds_;
  /// How many modules had been loaded and unloaded when they were listed.
  std::pair<std::uint64_t, std::uint64_t> listedAt_;
};

}  // namespace warpline::injected
