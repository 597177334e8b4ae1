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
  /// Shows how far a stage of long work is, from 0 to 1, until it is given an empty stage. Null where nobody watches.
  std::function<void(std::string_view stage, double done)> progress;
  /// Passes on what `out` has buffered.
  std::function<void()> flush = [] {};
};

/// Runs `work`, and shows its progress if it takes a while.
void runWithProgress(const Console& console, const std::function<void(Job&)>& work);

/// What programs that drive the command line need to know of an option.
struct OptionInfo {
  enum class Type : std::uint8_t { Flag, Integer, Text, Texts };

  /// As it was declared, such as "--top" or "-o,--output".
  std::string name;
  Type type = Type::Text;
  std::string help;
  /// All that it takes, or empty.
  std::vector<std::string> choices;
};

/// Declares a subcommand's options. It keeps the option parser's large header out of every subcommand.
class Options {
 public:
  /// `arguments` is the whole command line. Both must last until the command has run.
  Options(CLI::App& app, const std::vector<std::string>& arguments) : app_(app), arguments_(arguments) {}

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
  /// A flag or text without help is for Warpline's own use, and is not listed.
  void flag(const std::string& name, bool& value, const std::string& help);

  /// Where words() wants its values, or null.
  [[nodiscard]] std::vector<std::string>* wantedWords() const { return words_; }
  [[nodiscard]] const std::vector<OptionInfo>& declared() const { return declared_; }
  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }
  /// Once the command line has been read.
  [[nodiscard]] bool isGiven(const std::string& name) const;

 private:
  CLI::App& app_;
  const std::vector<std::string>& arguments_;
  std::vector<OptionInfo> declared_;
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

/// The options that a command declares.
[[nodiscard]] std::vector<OptionInfo> optionsOf(const Command& command);

/// Those that read traces and print an answer: the reports, `sql` and `picture`.
[[nodiscard]] std::vector<Command> questionCommands();

Action declareDiff(Options& options);
Action declareSql(Options& options);
Action declareExport(Options& options);
Action declareOccupancy(Options& options);
Action declareScreenshot(Options& options);
Action declareRecord(Options& options);
Action declareIndex(Options& options);
Action declareCache(Options& options);
Action declarePicture(Options& options);
Action declareMcp(Options& options);

/// Answers another Warpline over standard input and output, as app/remote/messages.h describes. Each system has its
/// own.
[[nodiscard]] ExitStatus serveConnection(const Console& console);

/// If all `files` lie on one host, runs the command line there, with their paths in their places.
[[nodiscard]] std::optional<ExitStatus> runWhereFilesLie(const std::vector<std::string>& files, const Options& options,
                                                         const Console& console);

/// Hands this process over to warpline-gui.
[[noreturn]] void runWindowProgram(const std::vector<std::string>& arguments);

/// Runs the program with these arguments, its own name left out.
[[nodiscard]] ExitStatus runCommandLine(const std::vector<std::string>& arguments, const Console& console);

}  // namespace warpline
