#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "app/recorder/recording_file.h"
#include "app/recorder/spool_records.h"
#include "app/recorder/symbols.h"

namespace warpline {

/// Turns the stacks of one spool into the call chains of a recording, with names and lines. A stack is looked up when
/// it is first asked for, and each distinct chain is written once.
class StackWriter {
 public:
  explicit StackWriter(RecordingFile& file) : file_(file) {}

  // The records must outlive this.
  void add(const spool::Module& module, const spool::RawRecord& raw) { modules_[module.id] = raw; }
  void add(const spool::NativeStack& stack, const spool::RawRecord& raw) {
    native_[stack.id] = raw.tail<spool::NativeStack>();
  }
  void add(const spool::PythonFrame& frame, const spool::RawRecord& raw);

  /// Its id in CUDA_CALLCHAINS; NULL for an empty one.
  [[nodiscard]] SqlValue chainOf(spool::Stacks stacks);
  /// The same without addresses, so that the samples of one line or of one nameless stretch of code share a chain.
  [[nodiscard]] SqlValue sampledChainOf(spool::Stacks stacks);

 private:
  struct Frame {
    CodePlace place;
    /// Empty for Python.
    std::string_view module;
    std::uint64_t address = 0;
  };

  [[nodiscard]] std::vector<Frame> nativeFrames(std::uint32_t stack);
  [[nodiscard]] std::vector<Frame> framesOf(spool::Stacks stacks);
  [[nodiscard]] SqlValue write(const std::vector<Frame>& frames);

  RecordingFile& file_;
  std::map<std::uint32_t, spool::RawRecord> modules_;
  std::map<std::uint32_t, std::string_view> native_;
  std::map<std::uint32_t, std::vector<Frame>> python_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<CodePlace>> places_;
  std::map<spool::Stacks, SqlValue> chains_;
  std::map<spool::Stacks, SqlValue> sampledChains_;
};

}  // namespace warpline
