#include "timeline/table/event_facts.h"

#include <fmt/format.h>

#include <utility>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/field_catalog.h"

namespace warpline {
namespace {

void addFields(const FieldInput& input, PanelSection section, std::vector<Fact>& facts) {
  for (const EventField& field : FieldCatalog::of(input.traces).all()) {
    if (field.panel.section != section || !field.kinds.contains(input.kind())) continue;
    std::string text = field.panel.text ? field.panel.text(input) : displayText(field.value(input), field.info.type);
    if (!text.empty())
      facts.push_back({std::string(field.panel.label.empty() ? field.info.title : field.panel.label), std::move(text),
                       std::nullopt, section == PanelSection::Key, std::string(field.info.help)});
  }
}

void addLinks(const FieldInput& input, std::vector<Fact>& facts) {
  const Trace& trace = input.trace;
  const auto link = [&](const char* label, EventId id) {
    facts.push_back({label, labelOf(trace, trace.event(id)), EventRef{input.traceId, id}, false,
                     input.kind() == EventKind::Call ? "The work that this call queued on the GPU"
                                                     : "The CUDA call that queued it"});
  };
  if (const EventId call = trace.callOf(input.event.id); call != EventId::None)
    link(input.kind() == EventKind::Wait ? "Called as" : "Launched by", call);
  if (input.kind() != EventKind::Call) return;
  constexpr std::size_t kMostListed = 12;
  const std::span<const EventId> launched = trace.launchedBy(input.event.id);
  const std::vector<EventId> first = trace.firstLaunchedBy(input.event.id, kMostListed);
  for (const EventId id : first) link(id == first.front() ? "On the GPU" : "", id);
  if (launched.size() > first.size())
    facts.push_back({"", "and " + formatCount(std::ssize(launched) - std::ssize(first)) + " more"});
}

/// In the order of the file, and with all their digits.
void addAttributes(const FieldInput& input, std::vector<Fact>& facts) {
  for (const Attribute& attribute : input.trace.attributes().of(input.event.id)) {
    std::string label(input.trace.keyName(attribute.key));
    // The panel has a section for that.
    if (attribute.type == AttributeType::Stack && input.kind() != EventKind::Operator) continue;
    if (attribute.type != AttributeType::Stack) {
      facts.push_back(
          {label, attribute.type <= AttributeType::Real ? exactText(valueOf(attribute)) : std::string(attribute.text),
           std::nullopt, false, "An argument that the trace file has for this event"});
      continue;
    }
    for (const std::string_view frame : split(attribute.text, '\n'))
      facts.push_back({std::exchange(label, {}), std::string(frame)});
  }
}

}  // namespace

std::string labelOf(const Trace& trace, const Event& event) {
  constexpr std::size_t kLongestLabel = 300;
  std::string label = oneLine(trace.shortName(event.name), kLongestLabel);
  if (isTransfer(trace.kindOf(event.name)) && trace.transferOf(event).bytes >= 0) {
    label += " " + formatBytes(static_cast<double>(trace.transferOf(event).bytes));
  }
  return label;
}

std::vector<Fact> factsOf(const ReportRequest& request, EventRef ref) {
  const FieldInput input(request, ref);
  std::vector<Fact> facts;
  for (const PanelSection section : {PanelSection::Key, PanelSection::Time, PanelSection::Place, PanelSection::Links})
    addFields(input, section, facts);
  addLinks(input, facts);
  addAttributes(input, facts);
  return facts;
}

std::string tooltipOf(const ReportRequest& request, EventRef ref) {
  const FieldInput input(request, ref);
  std::vector<std::string> phrases;
  for (const EventField& field : FieldCatalog::of(input.traces).all()) {
    const std::string text = field.tooltip.empty() ? "" : displayText(field.of(input), field.info.type);
    if (!text.empty()) phrases.push_back(fmt::format(fmt::runtime(field.tooltip), text));
  }
  return joined(phrases, ", ");
}

}  // namespace warpline
