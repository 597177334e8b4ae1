#pragma once

#include "app/cli/command.h"
#include "timeline/store/notes.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// `--format`, which every command that prints takes.
class FormatOption {
 public:
  explicit FormatOption(Options& options);
  [[nodiscard]] TableFormat value() const;

 private:
  std::string format_ = "table";
};

/// What a command's arguments that are no options stand for.
enum class Inputs : std::uint8_t { OneRun, TwoRuns, OneRunAndQuery };
enum class Warnings : std::uint8_t { Printed, InReport };

/// What the command line has asked.
struct Invocation {
  /// Its scope is not narrowed yet, since totals and judgments are about different parts of a run.
  ReportRequest request;
  std::string query;
  /// The options for loading and the files, as warpline-gui takes them.
  std::vector<std::string> forWindow;
};

/// Declares what all commands on traces share: the files, the options for loading, and the scope.
/// `serve` writes to the console that it is given, and runs again if a cache proves damaged.
[[nodiscard]] Action declareTraceCommand(Options& options, Inputs inputs,
                                         std::function<ExitStatus(const Invocation&, const Console&)> serve,
                                         Warnings warnings = Warnings::Printed);

/// What was lost, left out or repaired in the files, with a line for each.
[[nodiscard]] std::vector<std::string> warningsAbout(const TraceSet& traces);

/// The bookmarks that the window would show. It warns of those that cannot be read.
[[nodiscard]] std::vector<Bookmark> loadBookmarks(const TraceSet& traces, const Console& console);

void printTable(const Table& table, TableFormat format, const TextSink& sink);

}  // namespace warpline
