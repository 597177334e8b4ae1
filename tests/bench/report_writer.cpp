#include "tests/bench/report_writer.h"

#include <lz4.h>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace warpline::bench {
namespace {

/// Of those that come before any damage.
std::int64_t countOf(const Proto& message, std::uint32_t field) {
  std::int64_t count = 0;
  try {
    for (protozero::pbf_reader reader(message.bytes()); reader.next(field); reader.skip()) ++count;
  } catch (const protozero::exception&) {
    return count;
  }
  return count;
}

std::string varint(std::uint64_t value) {
  std::string bytes;
  protozero::add_varint_to_buffer(&bytes, value);
  return bytes;
}

std::string plainFrame(const std::string& message) { return varint(message.size()) + message; }

std::string packedFrame(const Proto& message) {
  const std::string frame = plainFrame(message.bytes());
  const int size = static_cast<int>(frame.size());
  std::string block(LZ4_compressBound(size), '\0');
  block.resize(LZ4_compress_default(frame.data(), block.data(), size, static_cast<int>(block.size())));
  return varint(block.size()) + varint(frame.size()) + block;
}

Proto& batchWithRoom(ReportWriter& report) {
  if (report.records++ % report.recordsPerBatch == 0) report.batches.emplace_back();
  return report.batches.back();
}

}  // namespace

Proto& Proto::number(std::uint32_t field, std::int64_t value) {
  protozero::pbf_writer(bytes_).add_int64(field, value);
  return *this;
}

Proto& Proto::numbers(std::uint32_t first, std::initializer_list<std::int64_t> values) {
  for (const std::int64_t value : values) number(first++, value);
  return *this;
}

Proto& Proto::real(std::uint32_t field, double value) {
  protozero::pbf_writer(bytes_).add_double(field, value);
  return *this;
}

Proto& Proto::text(std::uint32_t field, std::string_view value) {
  protozero::pbf_writer(bytes_).add_bytes(field, value.empty() ? "" : value.data(), value.size());
  return *this;
}

std::int64_t ReportWriter::addString(std::string_view text) {
  strings.text(1, text);
  return stringCount++;
}

void ReportWriter::addEvent(std::int64_t type, std::uint32_t payloadField, const Proto& payload) {
  batchWithRoom(*this).message(1, Proto().number(1, type).message(payloadField, payload));
}

void ReportWriter::addSample(const Proto& sample) { batchWithRoom(*this).message(2, sample); }

std::string ReportWriter::pack() const {
  std::int64_t events = 0;
  std::int64_t samples = 0;
  for (const Proto& batch : batches) {
    events += countOf(batch, 1);
    samples += countOf(batch, 2);
  }
  Proto totals;
  totals.number(1, events)
      .number(3, countOf(strings, 1))
      .number(5, countOf(threads, 1))
      .text(9, "lz4")
      .number(10, 1)
      .number(12, 1);
  if (samples > 0) totals.number(15, samples);

  std::string frames = plainFrame(recording.bytes()) + plainFrame(totals.bytes() + counts.bytes());
  for (const Proto& batch : batches) frames += packedFrame(batch);
  Proto offsets = Proto().text(1, "lz4").number(2, std::ssize(frames));
  frames += packedFrame(strings);
  if (countOf(threads, 1) > 0) frames += plainFrame(threads.bytes());
  frames += plainFrame(target.bytes());
  if (!layouts.bytes().empty()) {
    offsets.number(3, std::ssize(frames));
    frames += packedFrame(layouts);
  }

  std::string file = "NVIDIA Tegra Profiler Report " + version + ".";
  Proto contents;
  const auto addSection = [&](std::string_view name, std::string_view bytes) {
    contents.message(1, Proto().text(1, name).numbers(2, {std::ssize(file), std::ssize(bytes)}));
    file += bytes;
  };
  addSection("Analysis Options Data", Proto().text(1, "TOKEN=secret").bytes());
  addSection("Raw Sampling Data", frames.insert(0, "QDTEXT00"));
  addSection("Sampling Data Offsets", offsets.bytes());
  addSection("UI Data", Proto().text(6, "2022.4.1.21-0db2c85").bytes());
  addSection("Time Conversion Data", timeConversion.bytes());
  const std::uint64_t contentsAt = file.size();
  file.append(contents.bytes())
      .append(reinterpret_cast<const char*>(&contentsAt), sizeof contentsAt)
      .append("U3w[END]");
  return file;
}

}  // namespace warpline::bench
