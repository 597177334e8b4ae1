#include <fmt/core.h>

#include <cstdlib>

#include "importers/nsys/export_numbers.h"
#include "importers/nsys/nsys_readers.h"
#include "importers/nsys/nvtx_payloads.h"
#include "timeline/base/text.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

constexpr std::string_view kNvtxTable = "NVTX_EVENTS";
constexpr std::string_view kColumns =
    "start end eventType globalTid domainId textId $text category $int64Value $uint64Value $doubleValue $int32Value "
    "$uint32Value $floatValue $jsonText jsonTextId $binaryData";
enum Field : std::uint8_t {
  kStart,
  kEnd,
  kType,
  kThread,
  kDomain,
  kTextId,
  kText,
  kCategory,
  kFirstPayload,
  kUnsignedPayload,
  kJson = kFirstPayload + 6,
  kJsonId,
  kBinary
};

class NvtxReader {
 public:
  NvtxReader(NsysExport& file, Time lastEvent) : file_(file), builder_(file.builder), payloads_(file.database) {
    // Some builds of Nsight Systems write an unclosed range with raw readings of the system's clock.
    constexpr Duration kSlack = kSecond * 60;
    if (const std::optional<Time> latest = file.latestTime()) latest_ = std::max(*latest, lastEvent) + kSlack;
  }

  void read() {
    file_.database.scan(kNvtxTable, "eventType globalTid domainId textId $text category", [this](const SqlRow& row) {
      if (row[0] != kDomainCreated && row[0] != kCategoryName && row[0] != kThreadName) return;
      const std::string_view text = row.has(3) ? file_.strings.find(row[3]) : row.text(4);
      const std::int64_t process = NsysExport::processKey(row[1]);
      if (row[0] == kDomainCreated) domains_[{process, row.get(2, 0)}] = text;
      if (row[0] == kCategoryName) categories_[{process, row.get(2, 0), row[5]}] = text;
      if (row[0] == kThreadName && !text.empty()) builder_.setLabel(file_.thread(row[1]), text);
    });
    file_.database.scan(kNvtxTable, kColumns, [this](const SqlRow& row) { readRow(row); });
  }

 private:
  void readRow(const SqlRow& row) {
    switch (row.get(kType, row.has(kEnd) ? kPushPop : kMark)) {
      case kMark:
      case kImportedMark:
        return addEvent(row, RowKind::Marks);
      case kPushPop:
      case kStartEnd:
      case kImportedPushPop:
      case kImportedStartEnd:
        return addEvent(row, RowKind::Ranges);
      case kCategoryName:
      case kThreadName:
      case kDomainCreated:
      case kDomainDestroyed:
        return;
      default:
        builder_.report(Problem::NotShown, fmt::format("NVTX events of type {}", row[kType]));
    }
  }

  void addEvent(const SqlRow& row, RowKind kind) {
    std::string text = row.has(kTextId) && !(row.has(kText) && file_.strings.find(row[kTextId]).empty())
                           ? file_.strings.text(row[kTextId])
                           : std::string(row.text(kText));
    Time start{row[kStart]};
    if (start > latest_) {
      start = file_.fromSystemClock(start).value_or(start);
      if (start > latest_ || start < Time{}) return builder_.report(Problem::AbsurdTime, text);
    }
    const std::string_view domain = domainOf(row);
    std::string message;
    RawEvent event{.start = start, .end = start, .attributes = attributesOf(row, message)};
    if (text.empty()) text = message;
    if (kind == RowKind::Marks) {
      event.name = file_.names.mark(domain, text);
    } else {
      event.name = file_.names.range(domain, text);
      event.end = row.has(kEnd) && Time{row[kEnd]} <= latest_ ? Time{row[kEnd]} : kNeverEnded;
    }
    const NameId label = domain.empty() || kind == RowKind::Marks ? NameId::None : builder_.label(domain);
    builder_.add(file_.threadTrack(row[kThread], kind, label), event);
  }

  std::string_view domainOf(const SqlRow& row) {
    if (row.get(kDomain, 0) == 0) return {};
    std::string& name = domains_[{NsysExport::processKey(row[kThread]), row[kDomain]}];
    if (name.empty()) name = fmt::format("Domain {}", row[kDomain]);
    return name;
  }

  /// Sets `message` if a payload names the event.
  AttributeSetId attributesOf(const SqlRow& row, std::string& message) {
    std::string packed;
    if (row.get(kCategory, 0) != 0) {
      const auto name = categories_.find({NsysExport::processKey(row[kThread]), row.get(kDomain, 0), row[kCategory]});
      if (name == categories_.end()) {
        appendAttribute(packed, "Category", row[kCategory]);
      } else {
        appendAttribute(packed, {"Category", name->second});
      }
    }
    for (std::size_t column = kFirstPayload; column < kJson; ++column) {
      if (!row.has(column)) continue;
      std::string number(trimmed(row.text(column)));
      // SQLite has only signed numbers, so it holds an unsigned one from 2^63 on as a negative one.
      if (column == kUnsignedPayload && number.starts_with('-'))
        number = std::to_string(static_cast<std::uint64_t>(std::strtoll(number.c_str(), nullptr, 10)));
      appendAttribute(packed, {"Payload", number, Notation::Json});
    }
    const std::string_view json = trimmed(row.has(kJsonId) ? file_.strings.find(row[kJsonId]) : row.text(kJson));
    if (!json.empty()) NvtxPayloads::appendJson(packed, json);
    if (!payloads_.appendBinary(packed, message, NsysExport::processKey(row[kThread]), row.text(kBinary)))
      builder_.report(Problem::NotShown, "NVTX payloads without a schema that fits");
    return builder_.attributes(packed);
  }

  NsysExport& file_;
  TraceBuilder& builder_;
  NvtxPayloads payloads_;
  Time latest_ = kAllTime.end;
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> domains_;
  std::map<std::array<std::int64_t, 3>, std::string> categories_;
};

}  // namespace

void readNvtx(NsysExport& file, Time lastEvent) { NvtxReader(file, lastEvent).read(); }

}  // namespace warpline
