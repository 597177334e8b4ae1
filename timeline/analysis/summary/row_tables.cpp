#include "timeline/analysis/summary/row_tables.h"

namespace warpline {
namespace {

struct Entry {
  TraceId file;
  const Trace* trace;
  const Row* row;

  [[nodiscard]] const Gpu& gpu() const { return trace->gpus()[indexOf(row->gpu)]; }
};
using E = const Entry&;

Value positive(std::int64_t number) { return number > 0 ? Value(number) : Value(); }
Value labelOf(E e) { return textOr(e.trace->fullName(e.row->label)); }

TablePtr tableOf(const ReportRequest& request, RowKind kind, std::vector<Field<Entry>> fields) {
  using enum ColumnType;
  std::vector<Entry> entries;
  for (const TraceId id : request.traces->ids()) {
    const Trace& trace = (*request.traces)[id];
    for (const RowId top : trace.children(kRootRow)) {
      if (trace.row(top).kind == kind) entries.push_back({id, &trace, &trace.row(top)});
      for (const RowId row : trace.children(top)) {
        if (trace.row(row).kind == kind) entries.push_back({id, &trace, &trace.row(row)});
      }
    }
  }
  const Shown ofSeveral = request.traces->size() > 1 ? Shown::Everywhere : Shown::OnRequest;
  fields.insert(fields.end(),
                {{{"kernels", "Kernels", Count}, [](E e) { return known(e.row->kernels); }},
                 {{"kernel_time_ns", "Kernel time", Duration}, [](E e) { return e.row->kernelTime.ns; }},
                 {{"rank", "Rank", Id, ofSeveral}, [](E e) { return known(e.trace->facts().rank); }},
                 {{"file", "File", Id, ofSeveral}, [keep = request.traces](E e) { return known(indexOf(e.file)); }}});
  return makeTable(std::move(fields), std::move(entries));
}

}  // namespace

TablePtr gpuTable(const ReportRequest& request) {
  using enum ColumnType;
  const auto capability = [](E e) {
    return e.gpu().major > 0 && e.gpu().isForeign == 0 ? Value(toString({e.gpu().major, e.gpu().minor})) : Value();
  };
  return tableOf(request, RowKind::Gpu,
                 {{{"gpu", "GPU", Id}, [](E e) { return known(e.row->number); }},
                  {{"name", "Name", Text}, labelOf},
                  {{"compute_capability", "Capability", Text}, capability},
                  {{"sms", "SMs", Count}, [](E e) { return positive(e.gpu().smCount); }},
                  {{"memory_bytes", "Memory", Bytes}, [](E e) { return positive(e.gpu().memoryBytes); }}});
}

TablePtr threadTable(const ReportRequest& request) {
  using enum ColumnType;
  const auto process = [](E e) { return Entry{e.file, e.trace, &e.trace->row(e.row->parent)}; };
  return tableOf(request, RowKind::Thread,
                 {{{"process", "Process", Id}, [process](E e) { return known(process(e).row->number); }},
                  {{"thread", "Thread", Id}, [](E e) { return known(e.row->number); }},
                  {{"name", "Name", Text}, labelOf},
                  {{"process_name", "Program", Text}, [process](E e) { return labelOf(process(e)); }},
                  {{"events", "Events", Count}, [](E e) { return known(e.row->events); }}});
}

}  // namespace warpline
