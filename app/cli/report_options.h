#pragma once

#include <functional>
#include <memory>

#include "app/cli/command.h"
#include "timeline/analysis/question.h"

namespace warpline {

/// `--format`, which every command that prints takes.
class FormatOption {
 public:
  explicit FormatOption(Options& options);
  [[nodiscard]] TableFormat value() const;

 private:
  std::string format_ = "table";
};

/// Reads a compute capability that the table of GPUs has, or throws an InputError that lists them.
[[nodiscard]] GpuLimits requireKnownGpu(std::string_view capability);

/// Works out a report and prints it.
using Reporter = std::function<void(const Question&, TableFormat, const TextSink&)>;

enum class Warnings : std::uint8_t { Printed, InReport };

/// Declares what all reports on traces share: the files, the format and the scope.
[[nodiscard]] Action declareReport(Options& options, Reporter reporter, Warnings warnings = Warnings::Printed);

/// One of the tables that a command can print.
struct Grouping {
  std::string_view name;
  TablePtr (*tabulate)(const Question&, const Job&);
};

/// A report with the option `--by`, whose default is the first of these.
[[nodiscard]] Action declareTables(Options& options, std::vector<Grouping> groupings);

void printTable(const Table& table, TableFormat format, const TextSink& sink);

}  // namespace warpline
