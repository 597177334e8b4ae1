#pragma once

#include <optional>

#include "timeline/table/launch_fit.h"
#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// One event, as a field reads it.
struct FieldInput {
  FieldInput(const ReportRequest& request, EventRef ref)
      : traces(*request.traces),
        assumedGpu(request.assumedGpu),
        traceId(ref.trace),
        trace(traces[ref.trace]),
        event(trace.event(ref.event)) {}

  [[nodiscard]] EventKind kind() const { return trace.kindOf(event.name); }
  [[nodiscard]] const Launch& launch() const { return trace.launchOf(event); }
  [[nodiscard]] const Transfer& transfer() const { return trace.transferOf(event); }
  [[nodiscard]] std::optional<LaunchFit> fit() const { return fitOf(trace, launch(), assumedGpu); }

  const TraceSet& traces;
  std::optional<ComputeCapability> assumedGpu;
  TraceId traceId;
  const Trace& trace;
  Event event;
};

/// All that a field's value follows from. Whoever reads it for millions of events asks once for each name, launch,
/// transfer, row or attribute, and reads durations and starts from their columns.
enum class DependsOn : std::uint8_t { Name, Launch, Transfer, Row, Attribute, Duration, Start, Event };

/// The parts of the event panel, from the top.
enum class PanelSection : std::uint8_t { None, Key, Time, Place, Links };

/// Something that events have: a column of the store, an attribute, or a computed figure. Tables, SQL, exports, search,
/// colors, groups, the panel and tooltips all take their fields from the FieldCatalog.
struct EventField {
  struct Panel {
    PanelSection section = PanelSection::None;
    /// In place of the column's title.
    std::string_view label;
    /// In place of the value as a table shows it. An empty text leaves the line out.
    std::function<std::string(const FieldInput&)> text;
  };

  ColumnInfo info;
  /// Of the events that may have it.
  EventKinds kinds;
  DependsOn dependsOn = DependsOn::Event;
  /// Only for events of those kinds.
  std::function<Value(const FieldInput&)> value;
  /// Short names for a search to use. They win over another field's key.
  std::vector<std::string_view> aliases;
  Panel panel;
  /// Its phrase in a tooltip, with {} for the value; or empty.
  std::string_view tooltip;
  /// For an attribute: its key in each trace that has it.
  std::vector<std::optional<AttributeKeyId>> attributeKeys;

  /// For any event.
  [[nodiscard]] Value of(const FieldInput& input) const {
    return kinds.contains(input.kind()) ? value(input) : Value();
  }
};

}  // namespace warpline
