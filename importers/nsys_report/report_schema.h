#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "importers/common/protobuf.h"

namespace warpline {

// Which field of a report's records is which column of its export. These numbers were found by comparing public reports
// with their exports, and are all that Warpline knows of the records: what they mean is left to importers/nsys.

/// The field of an event that holds its record.
enum class Payload : std::uint32_t {
  /// For the tables that come from other frames than the batches.
  None = 0,
  Nvtx = 102,
  CpuSample = 104,
  Scheduling = 106,
  GpuActivity = 107,
  Call = 108,
  MappedFile = 109,
  Diagnostic = 110,
  Process = 113,
  MemoryUse = 123,
};

/// The field of a GPU activity that holds its details.
enum class Activity : std::uint32_t {
  Kernel = 101,
  Copy = 102,
  Fill = 103,
  Wait = 105,
  EventRecord = 106,
  Graph = 107
};

struct ReportColumn {
  std::string_view name;
  bool isText = false;
  /// The field is one of the record's details, not of the record itself.
  bool isDetail = false;
  std::uint32_t field = 0;
  /// Holds where `field` is missing, or is an empty text; 0 for none.
  std::uint32_t otherField = 0;
};

/// The fields of one message that are read, by type.
struct FieldTypes {
  Message::FieldSet numbers = 0;
  Message::FieldSet texts = 0;
};

struct ReportTable {
  std::string_view name;
  Payload payload = Payload::None;
  /// The Activity of GPU records, or the classes of calls, that belong to it.
  std::vector<std::int64_t> kinds;
  std::vector<ReportColumn> columns;
  FieldTypes own;
  FieldTypes details;

  /// Null if it has none of that name.
  [[nodiscard]] const ReportColumn* find(std::string_view column) const;
};

[[nodiscard]] std::span<const ReportTable> reportTables();
/// Null if a report never has it.
[[nodiscard]] const ReportTable* findReportTable(std::string_view name);

/// One event of a batch. It is large, so use one for many.
class ReportEvent {
 public:
  /// Reads no more than its type and which payload it has.
  void open(std::string_view bytes) { event_.parse(bytes); }
  [[nodiscard]] std::int64_t type() const { return event_.number(1); }
  [[nodiscard]] Payload payload() const { return static_cast<Payload>(event_.extensionField()); }

  /// Reads the record, and returns the table that it belongs to; null if none.
  const ReportTable* readRecord();
  /// Call after readRecord() has found a table.
  void readDetails();

  [[nodiscard]] const Message& record() const { return record_; }
  [[nodiscard]] const Message& details() const { return details_; }
  /// The Activity, or the class of a call; otherwise 0.
  [[nodiscard]] std::int64_t kind() const;

 private:
  Message event_;
  Message record_;
  Message details_;
};

}  // namespace warpline
