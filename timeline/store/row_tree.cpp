#include "timeline/store/row_tree.h"

#include <algorithm>
#include <tuple>

namespace warpline {

RowTree::RowTree() { find(RowKind::Root, RowId::None, kUnknown); }

RowId RowTree::find(RowKind kind, RowId parent, std::int64_t key, RowId process, NameId label) {
  const auto id = idAt<RowId>(keys_.intern({key, parent, process, label, indexOf(kind)}));
  if (indexOf(id) < size()) return id;
  Row row{.number = key, .parent = parent, .process = process, .label = label, .kind = kind};
  if (parent != RowId::None) {
    row.gpu = (*this)[parent].gpu;
    if (process == RowId::None) row.process = (*this)[parent].process;
  }
  if (kind == RowKind::Process) row.process = id;
  if (kind == RowKind::Gpu) {
    row.gpu = idAt<GpuId>(gpus_.size());
    gpus_.push_back({.row = id});
  }
  rows_.push_back(row);
  return id;
}

RowId RowTree::gpu(std::int64_t ordinal) { return find(RowKind::Gpu, kRootRow, ordinal); }

RowId RowTree::process(std::int64_t key, std::int64_t pid) {
  const RowId id = find(RowKind::Process, kRootRow, key);
  (*this)[id].number = pid;
  return id;
}

RowId RowTree::context(RowId gpu, RowId process, std::int64_t id) { return find(RowKind::Context, gpu, id, process); }

RowId RowTree::stream(RowId context, std::int64_t id) { return find(RowKind::Stream, context, id); }

RowId RowTree::thread(RowId process, std::int64_t id) { return find(RowKind::Thread, process, id); }

RowId RowTree::track(RowId parent, RowKind kind, NameId label) {
  return find(kind, parent, kUnknown, RowId::None, label);
}

/// A row is shown if it holds something. So is every context, and every thread of a process that is shown.
std::vector<bool> RowTree::findShownRows() const {
  std::vector<bool> shown(size());
  std::vector<bool> mayBeEmpty(size(), true);
  for (const RowId id : hiddenIfEmpty_) mayBeEmpty[indexOf(id)] = false;
  for (std::size_t i = size() - 1; i > 0; --i) {
    const Row& row = rows_[i];
    const bool isKeptThread = row.kind == RowKind::Thread && (*this)[row.parent].events > 0;
    if (row.events > 0 || (mayBeEmpty[i] && (row.kind == RowKind::Context || isKeptThread))) shown[i] = true;
    if (shown[i]) shown[indexOf(row.parent)] = true;
  }
  return shown;
}

void RowTree::arrange() {
  // A row is always made after its parent, so going backwards meets children first.
  for (std::size_t i = size() - 1; i > 0; --i) {
    Row& row = rows_[i];
    Row& parent = (*this)[row.parent];
    const bool isUsers = row.kind == RowKind::Ranges || row.kind == RowKind::Operators;
    row.isActive = row.isActive || row.work > 0 || (isUsers && row.events > 0);
    parent.isActive = parent.isActive || row.isActive;
    parent.events += row.events;
    if (row.kind == RowKind::Process) continue;  // Its GPU work is counted where it ran.
    parent.work += row.work;
    parent.kernels += row.kernels;
    parent.kernelTime = addSaturating(parent.kernelTime, row.kernelTime);
  }
  for (Row& row : rows_) {
    if (row.process == RowId::None && row.parent != RowId::None) row.process = (*this)[row.parent].process;
  }

  const std::vector<bool> shown = findShownRows();
  for (std::size_t i = 1; i < size(); ++i) {
    if (shown[i]) children_.push_back(idAt<RowId>(i));
  }
  const auto place = [this](RowId id) {
    const Row& row = (*this)[id];
    const bool busiestFirst = row.kind == RowKind::Thread;
    const std::int64_t pid =
        row.kind == RowKind::Context && row.process != RowId::None ? (*this)[row.process].number : 0;
    const bool activeFirst = busiestFirst || row.kind == RowKind::Process;
    return std::tuple(row.parent, row.kind, activeFirst && !row.isActive, busiestFirst ? -row.kernelTime.ns : pid,
                      busiestFirst ? -std::int64_t{row.events} : 0, row.number, row.label != NameId::None, id);
  };
  std::ranges::sort(children_, {}, place);
  for (std::uint32_t i = 0; i < children_.size(); ++i) {
    IndexRange& siblings = (*this)[(*this)[children_[i]].parent].children;
    if (siblings.empty()) siblings.first = i;
    siblings.last = i + 1;
  }
}

void RowTree::expose(TraceColumns& columns) const {
  columns.rows = Column<Row>(rows_);
  columns.gpus = Column<Gpu>(gpus_);
  columns.children = Column<RowId>(children_);
}

}  // namespace warpline
