#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "importers/xspace/field_walker.h"
#include "timeline/base/job.h"

namespace warpline {

/// One plane of an XSpace, which is a device or the host: its names and stats, and where its lines of events lie.
class XPlane {
 public:
  /// A value with its name, as XLA's JSON would spell it.
  struct Stat {
    std::string_view key;
    std::string value;
    bool isText = false;
  };

  /// What all events of one name share.
  struct EventMetadata {
    std::string name;
    std::string displayName;
    std::vector<Stat> stats;
  };

  /// Throws a MalformedMessage.
  XPlane(const File& file, FieldWalker::Extent extent, const Job& job);
  XPlane(const XPlane&) = delete;
  XPlane& operator=(const XPlane&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<FieldWalker::Extent>& lines() const { return lines_; }
  /// One of the plane's own; empty if it lacks it.
  [[nodiscard]] std::string_view stat(std::string_view key) const;
  /// Null if the plane has none of that id.
  [[nodiscard]] const EventMetadata* metadata(std::int64_t id) const;

  /// Decodes an XStat. Nothing for bytes, and for XLA's own bookkeeping, whose names start with an underscore.
  [[nodiscard]] std::optional<Stat> decodeStat(std::string_view bytes) const;

 private:
  [[nodiscard]] std::string_view statName(std::int64_t id) const;
  void addMetadata(std::string_view entry);

  std::string name_;
  std::vector<FieldWalker::Extent> lines_;
  std::unordered_map<std::int64_t, std::string> statNames_;
  std::unordered_map<std::int64_t, EventMetadata> metadata_;
  std::vector<Stat> stats_;
};

}  // namespace warpline
