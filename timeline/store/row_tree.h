#pragma once

#include <vector>

#include "timeline/model/trace_columns.h"
#include "timeline/store/interner.h"

namespace warpline {

/// The rows of a trace under construction. Asking for a row creates it the first time.
class RowTree {
 public:
  RowTree();

  RowId gpu(std::int64_t ordinal);
  /// `key` tells processes apart, where pids alone might not.
  RowId process(std::int64_t key, std::int64_t pid);
  /// `process` may be RowId::None; the context then takes that of the calls that launched its work.
  RowId context(RowId gpu, RowId process, std::int64_t id);
  RowId stream(RowId context, std::int64_t id);
  RowId thread(RowId process, std::int64_t id);
  /// A row for one kind of event, a counter or a group. Siblings of one kind differ by `label`.
  RowId track(RowId parent, RowKind kind, NameId label = NameId::None);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] Row& operator[](RowId id) { return rows_[indexOf(id)]; }
  [[nodiscard]] const Row& operator[](RowId id) const { return rows_[indexOf(id)]; }
  [[nodiscard]] Gpu& describe(RowId gpu) { return gpus_[indexOf((*this)[gpu].gpu)]; }

  /// For a context or thread, which is otherwise shown however little it did.
  void hideIfEmpty(RowId id) { hiddenIfEmpty_.push_back(id); }
  /// Adds the figures of each row to those above it, leaves out rows with nothing to show, and sorts the rest.
  void arrange();
  void expose(TraceColumns& columns) const;

 private:
  struct Key {
    std::int64_t number;
    RowId parent;
    RowId process;
    NameId label;
    std::uint32_t kind;
  };

  RowId find(RowKind kind, RowId parent, std::int64_t key, RowId process = RowId::None, NameId label = NameId::None);
  [[nodiscard]] std::vector<bool> findShownRows() const;

  Interner<Key> keys_;
  std::vector<Row> rows_;
  std::vector<Gpu> gpus_;
  std::vector<RowId> children_;
  std::vector<RowId> hiddenIfEmpty_;
};

}  // namespace warpline
