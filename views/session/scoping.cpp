#include "views/session/scoping.h"

#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/units.h"
#include "timeline/query/event_group.h"
#include "views/session/navigation.h"

namespace warpline {

namespace {

bool hasGpuWork(const Session& session, const LineKey& key) {
  if (key.role >= LineRole::Fold) return false;
  const RowKind kind = session.traces()[key.row.trace].row(key.row.row).kind;
  return kind == RowKind::Gpu || kind == RowKind::Context || kind == RowKind::Stream;
}

/// `rows` without the selected rows if it has the current one, and else with them.
std::vector<RowRef> withSelectedToggled(const Session& session, std::vector<RowRef> rows) {
  const bool adds = std::ranges::count(rows, session.rows().current()->key.row) == 0;
  for (const LineKey& key : session.rows().selected()) {
    std::erase(rows, key.row);
    if (adds && hasGpuWork(session, key)) rows.push_back(key.row);
  }
  return rows;
}

}  // namespace

void scopeToSide(Session& session, Side side) {
  Scope scope = widened(session.request()).scope;
  if (scope.side == side) return;
  if (scope.range || scope.group || !scope.rows.empty())
    return session.setScope(ScopeMode::SteadySteps, {.side = side});
  scope.side = side;
  session.setScope(session.scopeMode(), scope);
}

std::optional<EventRef> requireRange(Session& session) {
  if (session.selection()) {
    const EventRef picked = session.selection()->event;
    const EventKind kind = session.traces().kindOf(picked);
    if (isHostSpan(kind)) return picked;
    const std::vector<EventRef> chain = chainOf(session, picked);
    for (const bool takesOperator : {false, true}) {
      for (const EventRef link : chain) {
        const EventKind outer = session.traces().kindOf(link);
        if (isRange(outer) || (takesOperator && outer == EventKind::Operator)) return link;
      }
    }
  }
  Q_EMIT session.statusMessage("Select a range, or something that was launched in one.");
  return std::nullopt;
}

void scopeToSelectedRange(Session& session) {
  if (const std::optional<EventRef> range = requireRange(session)) session.setScope(ScopeMode::Range, {.range = range});
}

bool canScopeToRow(const Session& session) {
  const Line* line = session.rows().current();
  return line != nullptr && hasGpuWork(session, line->key);
}

void toggleRowExcluded(Session& session) {
  if (canScopeToRow(session)) session.excludeRows(withSelectedToggled(session, session.request().scope.excludedRows));
}

void scopeToSelectedEvents(Session& session) {
  EventGroup::Partition partition(session.traces().size());
  std::int64_t count = 0;
  for (const Selection& one : session.selectedEvents()) {
    if (!isGpuWork(session.traces().kindOf(one.event))) continue;
    std::vector<std::uint32_t>& parts = partition[indexOf(one.event.trace)];
    parts.resize(std::max<std::size_t>(parts.size(), indexOf(one.event.event) + 1), EventGroup::kNoPart);
    parts[indexOf(one.event.event)] = 0;
    ++count;
  }
  if (count == 0) return Q_EMIT session.statusMessage("Select some kernels or copies first, with Ctrl+click.");
  session.setScope(ScopeMode::Range, {.group = std::make_shared<const EventGroup>(EventGroup{
                                          formatCount(count, "selected event"),
                                          std::make_shared<const EventGroup::Partition>(std::move(partition)),
                                          {0}})});
}

void toggleRowInScope(Session& session) {
  if (!canScopeToRow(session))
    return Q_EMIT session.statusMessage("Choose the row of a GPU, a context or a stream first.");
  const Scope scope{.rows = withSelectedToggled(session, session.request().scope.rows),
                    .part = session.request().scope.part};
  const ScopeMode withoutRows = scope.part == RunPart::All ? ScopeMode::WholeTrace : ScopeMode::SteadySteps;
  session.setScope(scope.rows.empty() ? withoutRows : ScopeMode::Rows, scope);
}

}  // namespace warpline
