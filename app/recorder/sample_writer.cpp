#include "app/recorder/sample_writer.h"

namespace warpline {

void SampleWriter::add(const spool::Cubin& cubin, const spool::RawRecord& raw) {
  cubins_[cubin.checksum].bytes = raw.tail<spool::Cubin>();
}

void SampleWriter::add(const spool::SampledKernel& kernel, const spool::RawRecord& raw) {
  current_ = &cubins_[kernel.checksum].kernels[raw.text<spool::SampledKernel>()];
}

void SampleWriter::add(const spool::InstructionSamples& samples, const spool::RawRecord& raw) {
  if (current_ != nullptr)
    (*current_)[{samples.offset / kInstructionBytes, raw.text<spool::InstructionSamples>()}] +=
        static_cast<double>(samples.count);
}

void SampleWriter::finish() {
  const auto fileOf = [&](CubinLines::Line line) {
    return line.number > 0 ? SqlValue(file_.stringId(line.file)) : SqlValue();
  };
  const auto numberOf = [](CubinLines::Line line) {
    return line.number > 0 ? SqlValue(std::int64_t{line.number}) : SqlValue();
  };
  for (const auto& [checksum, cubin] : cubins_) {
    const ElfView elf(cubin.bytes);
    const CubinLines lines(elf);
    for (const auto& [name, counts] : cubin.kernels) {
      for (const auto& [line, count] : blame(kernelCodeOf(elf, lines, name), counts)) {
        file_.database.insert(file_.tables.kernelSamples,
                              {globalPid_, file_.stringId(name), fileOf(line.cause), numberOf(line.cause),
                               kInstructionKeys.at(static_cast<std::size_t>(line.instruction)), fileOf(line.waiting),
                               numberOf(line.waiting), line.reason, count});
      }
    }
  }
}

}  // namespace warpline
