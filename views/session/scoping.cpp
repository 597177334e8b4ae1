#include "views/session/scoping.h"

#include "timeline/analysis/steps/steps.h"
#include "views/session/navigation.h"

namespace warpline {

namespace {

void leaveOutWarmUp(Session& session, std::optional<Side> side) {
  session.scoping().start(
      [traces = session.request().traces, side](const Job& job) -> std::optional<Time> {
        // The Compare tab leaves it out of both runs.
        if (side && !warmUpEnd({traces, {.side = side == Side::Before ? Side::After : Side::Before}}, job))
          return std::nullopt;
        return warmUpEnd({traces, {.side = side}}, job);
      },
      [&session, side](std::optional<Time> end) {
        if (!end)
          return Q_EMIT session.statusMessage(
              side ? "No step repeats in one of the runs, so it has no warm-up to leave out." : kNoWarmUp);
        session.setScope(ScopeMode::WithoutWarmUp, {.time = {*end, kAllTime.end}, .side = side, .followsWarmUp = true});
      });
}

}  // namespace

void scopeWithoutWarmUp(Session& session) { leaveOutWarmUp(session, session.request().scope.side); }

void scopeToSide(Session& session, Side side) {
  Scope scope = session.request().scope;
  if (scope.side == side) return;
  if (scope.followsWarmUp) return leaveOutWarmUp(session, side);
  if (scope.range || scope.group || !scope.rows.empty()) return session.setScope(ScopeMode::WholeTrace, {.side = side});
  scope.side = side;
  session.setScope(session.scopeMode(), scope);
}

std::optional<EventRef> requireRange(Session& session) {
  if (session.selection()) {
    const EventRef picked = session.selection()->event;
    const EventKind kind = session.traces().kindOf(picked);
    if (isRange(kind) || kind == EventKind::Operator || kind == EventKind::PythonFrame) return picked;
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
  if (line == nullptr || line->key.role >= LineRole::Fold) return false;
  const RowKind kind = session.traces()[line->key.row.trace].row(line->key.row.row).kind;
  return kind == RowKind::Gpu || kind == RowKind::Context || kind == RowKind::Stream;
}

void toggleRowInScope(Session& session) {
  if (!canScopeToRow(session))
    return Q_EMIT session.statusMessage("Choose the row of a GPU, a context or a stream first.");
  Scope scope{.rows = session.request().scope.rows};
  const RowRef row = session.rows().current()->key.row;
  if (std::erase(scope.rows, row) == 0) scope.rows.push_back(row);
  session.setScope(scope.rows.empty() ? ScopeMode::WholeTrace : ScopeMode::Rows, scope);
}

}  // namespace warpline
