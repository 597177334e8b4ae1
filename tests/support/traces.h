#pragma once

#include <functional>
#include <map>
#include <string>

#include "importers/nsys/nsys_importer.h"
#include "tests/support/files.h"
#include "timeline/store/trace_builder.h"
#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline::test {

using Traces = std::shared_ptr<const TraceSet>;

[[nodiscard]] Traces open(const Path& path);
[[nodiscard]] Traces build(const std::function<void(TraceBuilder&)>& fill, TraceFormat format = kNsysFormat);
[[nodiscard]] inline const Trace& only(const Traces& traces) { return (*traces)[TraceId{}]; }
[[nodiscard]] inline const Totals& totals(const Traces& traces) { return only(traces).facts().totals; }

/// The count of each diagnostic by its code; with `Severity::Warning`, of those alone.
using Counts = std::map<std::string, std::uint64_t>;
[[nodiscard]] Counts diagnostics(const Traces& traces, Severity least = Severity::Warning);

/// One line for each row, indented, with each lane's events as `name start+duration`.
[[nodiscard]] std::string outline(const Traces& traces);
/// The first stored event with this short name.
[[nodiscard]] EventRef eventNamed(const Traces& traces, std::string_view name);

/// Its attributes, as `key=value` with a letter for the type in front: i, r, t, l or s.
[[nodiscard]] std::vector<std::string> attributesOf(const Traces& traces, std::string_view name);
/// A whole-number column, added up over the rows whose short name is `name`, or over all.
[[nodiscard]] std::int64_t sumOf(const TablePtr& table, std::string_view key, std::string_view name = {});

using Texts = std::vector<std::string>;
/// A column's exact values, from the top.
[[nodiscard]] Texts columnOf(const TablePtr& table, std::string_view key);

/// A launch call at `start`, and its kernel 100 ns later on stream 7 of GPU 0.
void addLaunch(TraceBuilder& builder, RowId thread, std::int64_t start, std::int64_t duration, std::int32_t blocks = 1);

}  // namespace warpline::test
