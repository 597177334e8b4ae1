#pragma once

#include "app/recorder/recording_file.h"
#include "app/recorder/sample_blame.h"
#include "app/recorder/spool_records.h"

namespace warpline {

/// Turns the samples of one process's kernels into rows for their lines.
class SampleWriter {
 public:
  SampleWriter(RecordingFile& file, std::int64_t globalPid) : file_(file), globalPid_(globalPid) {}

  /// The records' bytes must last until finish().
  void add(const spool::Cubin& cubin, const spool::RawRecord& raw);
  void add(const spool::SampledKernel& kernel, const spool::RawRecord& raw);
  void add(const spool::InstructionSamples& samples, const spool::RawRecord& raw);
  void finish();

 private:
  struct Cubin {
    std::string_view bytes;
    /// By their mangled names.
    std::map<std::string_view, InstructionCounts> kernels;
  };

  RecordingFile& file_;
  std::int64_t globalPid_;
  std::map<std::uint64_t, Cubin> cubins_;
  InstructionCounts* current_ = nullptr;
};

}  // namespace warpline
