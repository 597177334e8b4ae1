#include "importers/nsys_report/nsys_program.h"

#include <algorithm>
#include <array>

#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"
#include "timeline/platform/process.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

/// Exporting takes several times as long as importing the result.
constexpr double kExportShare = 0.85;

std::vector<Path> subfolders(const Path& folder, std::string_view prefix) {
  std::vector<Path> found;
  std::error_code ignored;
  for (const Path& entry : listFolder(folder, ignored)) {
    if (lowerCase(entry.filename().string()).starts_with(prefix)) found.push_back(entry);
  }
  return found;
}

/// Each of these has its version in its name.
std::vector<Path> installations() {
  std::vector<Path> parents = subfolders("/usr/local", "cuda");
  std::ranges::copy(softwareFolders(), std::back_inserter(parents));
  for (const Path& folder : searchPath()) parents.push_back(folder.parent_path());
  std::vector<Path> found;
  const auto add = [&found](const std::vector<Path>& more) { found.insert(found.end(), more.begin(), more.end()); };
  add(subfolders("/usr/local", "nvidia-nsight"));
  for (const Path& parent : parents) {
    for (const Path& product : subfolders(parent, "nsight")) {
      found.push_back(product);
      add(subfolders(product, "20"));
    }
  }
  // nsys reads only reports of its own version or older.
  std::ranges::stable_sort(found, std::greater<>(), [](const Path& folder) {
    const std::string name = folder.filename().string();
    return name.substr(std::min(name.find("20"), name.size()));
  });
  return found;
}

std::string exportCommand(const Path& report) {
  Path database = report;
  database.replace_extension(report.extension() == ".sqlite" ? ".export.sqlite" : ".sqlite");
  return "nsys export --type sqlite -o " + shellQuoted(database.string()) + " " + shellQuoted(report.string());
}

/// The `nsys` on the PATH, or else the newest in the usual folders of Nsight Systems, Nsight Compute and the Toolkit.
std::optional<Path> findNsys() {
  if (std::optional<Path> found = findProgram("nsys")) return found;
  constexpr std::array kPlaces{"bin",
                               "target-linux-x64",
                               "host/target-linux-x64",
                               "target-linux-sbsa-armv8",
                               "host/target-linux-sbsa-armv8",
                               "target-windows-x64",
                               "host/target-windows-x64"};
  for (const Path& folder : installations()) {
    for (const char* place : kPlaces) {
      if (std::optional<Path> found = findProgram((folder / place / "nsys").string())) return found;
    }
  }
  return std::nullopt;
}

Path chooseNsys(Path chosen, const std::string& need, const std::string& command) {
  if (chosen.empty()) chosen = environmentVariable("WARPLINE_NSYS").value_or("");
  if (!chosen.empty() && !isExecutable(chosen)) {
    throw InputError(need + " The nsys chosen to convert it, " + chosen.string() + ", is not a program.",
                     "Correct WARPLINE_NSYS or File › Locate nsys, or run this and open the result:\n" + command);
  }
  if (!chosen.empty()) return chosen;
  if (const std::optional<Path> found = findNsys()) return *found;
  throw InputError(
      need + " No nsys was found to convert it.",
      "Name one in WARPLINE_NSYS or File › Locate nsys; or run this where it is installed, and open the result:\n" +
          command);
}

/// nsys draws a bar such as `[===37%    ]`.
std::optional<double> lastPercent(std::string_view output) {
  const std::size_t end = output.rfind('%');
  if (end == std::string_view::npos || end == 0) return std::nullopt;
  const std::size_t start = output.find_last_not_of("0123456789", end - 1) + 1;
  const std::optional<std::int64_t> percent = parseScaled(output.substr(start, end - start), 0);
  return percent ? std::optional(static_cast<double>(*percent) / 100) : std::nullopt;
}

std::string errorTextIn(std::string_view output) {
  constexpr std::size_t kLongest = 600;
  if (const std::size_t bar = output.rfind('%');
      bar != std::string_view::npos && output.find(']', bar) != std::string_view::npos) {
    output.remove_prefix(output.find(']', bar) + 1);
  }
  return oneLine(toValidUtf8(trimmed(output)), kLongest);
}

}  // namespace

Path exportWithNsys(TraceFile& report, const Path& folder, const std::string& need) {
  const std::string command = exportCommand(report.name());
  const Path program = chooseNsys(report.options().nsys, need, command);

  Job& job = report.job();
  job.beginStage("Converting with nsys", kExportShare);
  // nsys goes by the ending, and writes beside its input; another name settles both.
  const Path link = folder / (report.name().extension() == ".qdrep" ? "report.qdrep" : "report.nsys-rep");
  aliasFile(report.path(), link);
  Path database = folder / "export.sqlite";
  ChildProcess child(program, {"export", "--type", "sqlite", "-o", database.string(), link.string()});
  std::string output;
  std::optional<int> status;
  while (!status) {
    status = child.poll(std::chrono::milliseconds(50), output);
    job.report(lastPercent(output).value_or(0));
  }
  if (*status == 0 && fs::exists(database)) return database;
  throw InputError(need + " " + program.string() + " could not export the report (exit status " +
                       std::to_string(*status) + "): " + errorTextIn(output),
                   "nsys reads only reports of its own version or older. Run this with the nsys that recorded it, and "
                   "open the result:\n" +
                       command);
}

}  // namespace warpline
