#include "timeline/store/load_options.h"

#include <vector>

#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {

std::string LoadOptions::describe() const {
  std::vector<std::string> parts;
  if (time.start != kAllTime.start) parts.push_back("from " + formatTime(time.start));
  if (time.end != kAllTime.end) parts.push_back("to " + formatTime(time.end));
  if (process) parts.push_back("process " + std::to_string(*process));
  if (gpuThreadsOnly) parts.emplace_back("only threads that launch GPU work");
  return joined(parts, ", ");
}

LoadOptions LoadOptions::parse(std::string_view from, std::string_view to, std::string_view process,
                               bool gpuThreadsOnly) {
  const auto timeOf = [](std::string_view text, Time fallback) {
    if (trimmed(text).empty()) return fallback;
    if (const std::optional<Duration> parsed = parseDuration(text)) return Time{parsed->ns};
    throw InputError("'" + std::string(text) + "' is not a time to load from or to.",
                     "Give nanoseconds, or a number with ns, us, ms or s.");
  };
  LoadOptions options{
      {timeOf(from, kAllTime.start), timeOf(to, kAllTime.end)}, parseWholeNumber(trimmed(process)), gpuThreadsOnly};
  if (options.time.empty()) throw InputError("The time to load to must be after the time to load from.");
  if (!options.process && !trimmed(process).empty())
    throw InputError("'" + std::string(process) + "' is not the id of a process.");
  return options;
}

}  // namespace warpline
