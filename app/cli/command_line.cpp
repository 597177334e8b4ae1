#include <CLI/CLI.hpp>

#include <array>
#include <future>
#include <sstream>

#include "app/cli/command.h"
#include "app/cli/completion.h"
#include "app/cli/load_flags.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/platform/file.h"
#include "timeline/platform/folders.h"
#include "timeline/platform/host_path.h"
#include "timeline/platform/process.h"

namespace warpline {
namespace {

std::vector<Command> allCommands() {
  std::vector<Command> commands = questionCommands();
  commands.insert(commands.end(),
                  {
                      {"export", "Write a report as HTML, or the events as SQLite, CSV or Chrome JSON", declareExport},
                      {"occupancy", "Theoretical occupancy of a launch on any GPU", declareOccupancy},
                      {"screenshot", "A picture of the window, with no display needed", declareScreenshot},
                      {"record", "Run a CUDA program and record a trace of it", declareRecord},
                      {"index", "Import traces into the cache ahead of time", declareIndex},
                      {"cache", "Show or clear the cache of imported traces", declareCache},
                      {"mcp", "Serve the reports to a coding assistant, over standard input and output", declareMcp},
                  });
  return commands;
}

[[noreturn]] void openWindow(const std::vector<std::string>& files, const LoadFlags& load) {
  for (const std::string& file : files) {
    std::error_code ignored;
    if (file == kStandardStream || std::filesystem::exists(file, ignored) || !matchingPaths(file).empty() ||
        asHostPath(file))
      continue;
    throw InputError("'" + file + "' is neither a command nor a file.", "See: warpline --help");
  }
  if (!hasDisplay()) {
    throw InputError("There is no display to open a window on.",
                     "Without one, use: warpline stats FILE, or: warpline screenshot FILE -o OUT.png");
  }
  runWindowProgram(load.forWindow(files));
}

ExitStatus parseAndRun(const std::vector<std::string>& given, const Console& console) {
  if (given == std::vector<std::string>{"serve"}) return serveConnection(console);
  std::vector<std::string> arguments = given;
  CLI::App app("A timeline viewer for CUDA traces. Without a command, it opens the window.", "warpline");
  // On Windows too, /runs is a path and no flag.
  app.allow_windows_style_options(false);
  app.set_version_flag("--version", "warpline " WARPLINE_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 done, 1 a threshold was exceeded, 2 wrong usage or unreadable input.");
  std::vector<std::string> files;
  app.add_option("FILE", files, "Traces, folders or patterns to open in the window")->type_name("");
  Options windowOptions(app, given);
  LoadFlags load(windowOptions);
  std::vector<std::pair<CLI::App*, Action>> actions;
  std::pair<std::vector<std::string>*, std::vector<std::string>> passedOn;
  for (const Command& command : allCommands()) {
    CLI::App* subcommand = app.add_subcommand(std::string(command.name), std::string(command.summary));
    Options options(*subcommand, given);
    actions.emplace_back(subcommand, command.declare(options));
    if (options.wantedWords() == nullptr || arguments.empty() || arguments[0] != command.name) continue;
    // The parser would split a word such as [a,b], so another program's arguments never pass through it.
    const auto dashes = std::ranges::find(arguments, "--");
    if (dashes != arguments.end()) passedOn = {options.wantedWords(), {dashes + 1, arguments.end()}};
    arguments.erase(dashes, arguments.end());
  }
  if (!arguments.empty() && arguments[0] == "--complete") {
    console.out(completionsOf(app, std::span(arguments).subspan(1)));
    return ExitStatus::Done;
  }
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    std::ostringstream out;
    std::ostringstream err;
    const int code = app.exit(error, out, err);
    console.out(out.str());
    console.err(err.str());
    return code == 0 ? ExitStatus::Done : ExitStatus::BadInput;
  }
  if (passedOn.first != nullptr) std::ranges::copy(passedOn.second, std::back_inserter(*passedOn.first));
  for (const auto& [subcommand, action] : actions) {
    if (!subcommand->parsed()) continue;
    if (!files.empty())
      throw InputError("'" + files[0] + "' was not expected here.",
                       "See: warpline " + subcommand->get_name() + " --help");
    if (load.value() != LoadOptions()) throw InputError("Options for loading go after the command.");
    return action(console);
  }
  openWindow(files, load);
}

}  // namespace

void Options::files(std::vector<std::string>& paths, const std::string& name, const std::string& help) {
  app_.add_option(name, paths, help)->required()->type_name("");
}

void Options::words(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  app_.add_option(name, values, help)->type_name("");
  words_ = &values;
}

void Options::text(const std::string& name, const std::string& valueName, std::optional<std::string>& value,
                   const std::string& help) {
  declared_.push_back({name, OptionInfo::Type::Text, help});
  app_.add_option_function<std::string>(
          name, [&value](const std::string& given) { value = given; }, help)
      ->type_name(valueName)
      ->group(help.empty() ? "" : "Options");
}

void Options::texts(const std::string& name, const std::string& valueName, std::vector<std::string>& values,
                    const std::string& help) {
  declared_.push_back({name, OptionInfo::Type::Texts, help});
  app_.add_option(name, values, help)->type_name(valueName)->allow_extra_args(false);
}

void Options::integer(const std::string& name, std::optional<std::int64_t>& value, const std::string& help) {
  declared_.push_back({name, OptionInfo::Type::Integer, help});
  // The parser's own conversion would read 010 as octal.
  const auto convert = [&value, name](const std::string& given) {
    value = parseWholeNumber(given);
    if (!value) throw CLI::ValidationError(name, "'" + given + "' is not a whole number");
  };
  app_.add_option_function<std::string>(name, convert, help)->type_name("N");
}

void Options::choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                     const std::string& help) {
  declared_.push_back({name, OptionInfo::Type::Text, help + " (default: " + value + ")", choices});
  app_.add_option(name, value, declared_.back().help)
      ->check(CLI::IsMember(choices).description(""))
      ->type_name(joined(choices, "|"));
}

void Options::optionalChoice(const std::string& name, std::optional<std::string>& value,
                             const std::vector<std::string>& choices, const std::string& help) {
  declared_.push_back({name, OptionInfo::Type::Text, help, choices});
  const std::string described = help + " (" + name + "=" + joined(choices, "|") + ")";
  CLI::Option* option = app_.add_flag(name + "{" + choices.front() + "}", described);
  option->check(CLI::IsMember(choices).description(""))->each([&value](const std::string& given) { value = given; });
}

void Options::flag(const std::string& name, bool& value, const std::string& help) {
  declared_.push_back({name, OptionInfo::Type::Flag, help});
  CLI::Option* option = app_.add_flag(name, value, help);
  if (help.empty()) option->group("");
}

bool Options::isGiven(const std::string& name) const {
  const CLI::Option* option = app_.get_option_no_throw(name);
  return option != nullptr && option->count() > 0;
}

std::vector<OptionInfo> optionsOf(const Command& command) {
  CLI::App app;
  const std::vector<std::string> arguments;
  Options options(app, arguments);
  command.declare(options);
  return options.declared();
}

std::vector<Command> questionCommands() {
  std::vector<Command> commands = reportCommands();
  commands.push_back({"sql", "Ask in SQL", declareSql});
  commands.push_back({"picture", "A picture of a stretch of the timeline, which needs no Qt", declarePicture});
  return commands;
}

void runWithProgress(const Console& console, const std::function<void(Job&)>& work) {
  Job job;
  if (!console.progress) return work(job);
  std::future<void> working = std::async(std::launch::async, [&] { work(job); });
  try {
    while (working.wait_for(std::chrono::milliseconds(150)) != std::future_status::ready)
      console.progress(job.stage(), job.progress());
  } catch (const std::runtime_error&) {
    job.cancel();
    throw;
  }
  console.progress({}, 1);
  working.get();
}

void runWindowProgram(const std::vector<std::string>& arguments) {
  const Path program = (programFolder() / "warpline-gui") += kProgramEnding;
  if (!isExecutable(program)) {
    throw InputError("The window is a second program, " + program.string() + ", which is not there.",
                     "Build with Qt 6 and -DWARPLINE_GUI=ON. The commands that print reports work without it.");
  }
  replaceProcess(program, arguments);
}

ExitStatus runCommandLine(const std::vector<std::string>& arguments, const Console& console) {
  try {
    const ExitStatus status = parseAndRun(arguments, console);
    console.flush();
    return status;
  } catch (const std::runtime_error& error) {
    console.err(std::string("warpline: ") + error.what() + "\n");
  } catch (const std::bad_alloc&) {
    console.err("warpline: There is not enough memory.\n");
  } catch (const std::exception& error) {
    console.err("warpline: " + describeFault(error) + "\n");
  }
  return ExitStatus::BadInput;
}

}  // namespace warpline
