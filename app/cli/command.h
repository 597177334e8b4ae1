#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "timeline/table/table_writer.h"

namespace CLI {  // NOLINT(readability-identifier-naming): the library's own name
class App;
}

namespace warpline {

/// `record` gives that of the program that it ran.
enum class ExitStatus : std::uint8_t { Done = 0, ThresholdExceeded = 1, BadInput = 2 };

/// Where a command writes: results to `out`, warnings and progress to `err`.
struct Console {
  TextSink out;
  TextSink err;
  bool showsProgress = false;
  /// Passes on what `out` has buffered.
  std::function<void()> flush = [] {};
};

/// Declares a subcommand's options. It keeps the option parser's large header out of every subcommand.
class Options {
 public:
  explicit Options(CLI::App& app) : app_(app) {}

  void files(std::vector<std::string>& paths, const std::string& name = "FILE",
             const std::string& help = "A trace, a folder of traces or a pattern; several are taken together");
  /// Any number of arguments that are no options, and all after `--`.
  void words(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void text(const std::string& name, const std::string& valueName, std::optional<std::string>& value,
            const std::string& help);
  /// An option that may be given any number of times.
  void texts(const std::string& name, const std::string& valueName, std::vector<std::string>& values,
             const std::string& help);
  void integer(const std::string& name, std::optional<std::int64_t>& value, const std::string& help);
  /// `value` holds the default.
  void choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  /// `--name=CHOICE`, or `--name` alone for the first.
  void optionalChoice(const std::string& name, std::optional<std::string>& value,
                      const std::vector<std::string>& choices, const std::string& help);
  /// One without help is for Warpline's own use, and is not listed.
  void flag(const std::string& name, bool& value, const std::string& help);

  /// Where words() wants its values, or null.
  [[nodiscard]] std::vector<std::string>* wantedWords() const { return words_; }

 private:
  CLI::App& app_;
  std::vector<std::string>* words_ = nullptr;
};

using Action = std::function<ExitStatus(const Console&)>;

struct Command {
  std::string_view name;
  std::string_view summary;
  /// Returns what to run once the options have been read. That may throw an InputError.
  std::function<Action(Options&)> declare;
};

/// Those of the reports in timeline/analysis/reports.h.
[[nodiscard]] std::vector<Command> reportCommands();

Action declareDiff(Options& options);
Action declareSql(Options& options);
Action declareExport(Options& options);
Action declareOccupancy(Options& options);
Action declareScreenshot(Options& options);
Action declareRecord(Options& options);
Action declareIndex(Options& options);
Action declareCache(Options& options);

/// Hands this process over to warpline-gui.
[[noreturn]] void runWindowProgram(const std::vector<std::string>& arguments);

/// Runs the program with these arguments, its own name left out.
[[nodiscard]] ExitStatus runCommandLine(std::vector<std::string> arguments, const Console& console);

}  // namespace warpline
