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
  /// With Inputs::TwoRuns, its scope still holds the warm-up, since each run has its own.
  ReportRequest request;
  bool skipsWarmUp = false;
  std::string query;
  /// The options for loading and the files, as warpline-gui takes them.
  std::vector<std::string> forWindow;
};

/// Declares what all commands on traces share: the files, the options for loading, and the scope.
/// `serve` writes to the console that it is given, and runs again if a cache proves damaged.
[[nodiscard]] Action declareTraceCommand(Options& options, Inputs inputs,
                                         std::function<ExitStatus(const Invocation&, const Console&)> serve,
                                         Warnings warnings = Warnings::Printed);

/// Works out a report and prints it.
using Reporter = std::function<void(const ReportRequest&, TableFormat, const TextSink&)>;

/// A command on one run, with `--format`.
[[nodiscard]] Action declareReport(Options& options, Reporter reporter, Warnings warnings = Warnings::Printed);

/// The bookmarks that the window would show. It warns of those that cannot be read.
[[nodiscard]] std::vector<Bookmark> loadBookmarks(const TraceSet& traces, const Console& console);

void printTable(const Table& table, TableFormat format, const TextSink& sink);

/// One line, where the scope is a whole run that has start-up or warm-up.
void printWarmUpHint(const ReportRequest& request, const TextSink& sink);

}  // namespace warpline
