#include "views/session/scoping.h"

#include "timeline/analysis/steps/steps.h"
#include "views/session/navigation.h"

namespace warpline {

void scopeWithoutWarmUp(Session& session) {
  session.errand().start(
      [question = session.question()](const Job& job) { return warmUpEnd(question, job); },
      [&session](std::optional<Time> end) {
        if (!end) return Q_EMIT session.remarked("No step repeats in this trace, so it has no warm-up to leave out.");
        session.setScope(ScopeMode::WithoutWarmUp, {.time = {*end, kAllTime.end}});
      });
}

void scopeToSelectedRange(Session& session) {
  std::vector<EventRef> candidates;
  if (session.selection()) {
    candidates = chainOf(session, session.selection()->event);
    candidates.insert(candidates.begin(), session.selection()->event);
  }
  for (const EventRef candidate : candidates) {
    const EventKind kind = session.traces().kindOf(candidate);
    const bool isPicked = candidate == candidates[0] && (kind == EventKind::Operator || kind == EventKind::PythonFrame);
    if (isRange(kind) || isPicked) return session.setScope(ScopeMode::Range, {.range = candidate});
  }
  Q_EMIT session.remarked("Select a range, or something that was launched in one.");
}

bool canScopeToRow(const Session& session) {
  const Line* line = session.rows().current();
  if (line == nullptr || line->key.role >= LineRole::Fold) return false;
  const RowKind kind = session.traces()[line->key.row.trace].row(line->key.row.row).kind;
  return kind == RowKind::Gpu || kind == RowKind::Context || kind == RowKind::Stream;
}

void toggleRowInScope(Session& session) {
  if (!canScopeToRow(session)) return Q_EMIT session.remarked("Choose the row of a GPU, a context or a stream first.");
  Scope scope{.rows = session.question().scope.rows};
  const RowRef row = session.rows().current()->key.row;
  if (std::erase(scope.rows, row) == 0) scope.rows.push_back(row);
  session.setScope(scope.rows.empty() ? ScopeMode::WholeTrace : ScopeMode::Rows, scope);
}

}  // namespace warpline
