#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "app/recorder/recording_file.h"
#include "app/recorder/spool_records.h"
#include "importers/nsys/export_numbers.h"

namespace warpline {

/// Writes the NVTX ranges, marks, names and payloads of one spool, whose records must outlive it.
class AnnotationWriter {
 public:
  AnnotationWriter(RecordingFile& file, std::int64_t globalPid, std::uint32_t pid)
      : file_(file), globalPid_(globalPid), pid_(pid) {}

  void add(const spool::Annotation& annotation, const spool::RawRecord& raw);
  void add(const spool::RangeEnd& end, const spool::RawRecord& raw);
  void add(const spool::PayloadFieldSize& size, const spool::RawRecord& raw);
  void add(const spool::PayloadField& field, const spool::RawRecord& raw);
  void add(const spool::BinaryPayload& payload, const spool::RawRecord& raw);
  void nameThread(std::uint32_t thread, std::string_view name) { addName(kThreadName, thread, {}, name, 0); }
  void nameCategory(std::string_view domain, std::uint32_t category, std::string_view name) {
    addName(kCategoryName, pid_, category, name, domainId(domain));
  }
  /// Writes the ranges that are still open.
  void finish();

 private:
  void write(const spool::RawRecord& raw, SqlValue end);
  void addName(NvtxType type, std::uint32_t thread, SqlValue category, std::string_view name, std::int64_t domain);
  [[nodiscard]] std::int64_t domainId(std::string_view name);
  /// A program numbers its schemas within each domain, and an export within each process.
  [[nodiscard]] std::int64_t schemaId(std::string_view domain, std::uint64_t schema);

  RecordingFile& file_;
  std::int64_t globalPid_;
  std::uint32_t pid_;
  std::map<std::string_view, std::int64_t> domains_;
  std::map<std::pair<std::string_view, std::uint64_t>, std::int64_t> schemas_;
  /// Of the field that comes next in each schema.
  std::map<std::int64_t, spool::PayloadFieldSize> fieldSizes_;
  std::map<std::uint64_t, spool::RawRecord> open_;
  std::multimap<std::uint64_t, std::pair<std::uint64_t, std::string_view>> payloads_;
};

}  // namespace warpline
