#include "timeline/analysis/replay/change.h"

#include <fmt/format.h>

#include <algorithm>

#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

std::string takesTimes(double factor) {
  if (factor == 0) return "no time";
  return factor == 0.5 ? "half as long" : fmt::format("{} times as long", formatNumber(factor));
}

}  // namespace

std::string Change::describe() const {
  const std::string quoted = "“" + oneLine(name, 60) + "”";
  switch (kind) {
    case ChangeKind::Kernel:
      return name == "*" ? "All kernels take " + takesTimes(amount) : quoted + " takes " + takesTimes(amount);
    case ChangeKind::Host:
      if (shortest.ns > 0)
        return fmt::format("Host work in stretches of over {} takes {}", formatDuration(shortest), takesTimes(amount));
      return (name == "*" ? "All host work" : "Host work in " + quoted) + " takes " + takesTimes(amount);
    case ChangeKind::Drop:
      return quoted + " is not called";
    case ChangeKind::Pinned:
      return amount == 0 ? "Copies of pageable memory do not block"
                         : "Copies are of pinned memory, at " + formatBandwidth(amount * 1e9);
    case ChangeKind::Graph:
      return name == "*" ? "Each run of launches is one CUDA graph" : "Each " + quoted + " is one CUDA graph";
  }
  return {};
}

std::vector<std::string> describeAll(const Changes& changes) {
  std::vector<std::string> clauses(changes.size());
  std::ranges::transform(changes, clauses.begin(), &Change::describe);
  return clauses;
}

Change parseChange(ChangeKind kind, std::string_view text) {
  if (text.empty()) throw InputError("A change needs a name or a number.", "See: warpline predict --help");
  if (kind == ChangeKind::Drop || kind == ChangeKind::Graph) return {kind, std::string(text)};
  constexpr std::int64_t kMillion = 1'000'000;
  const std::size_t equals = text.rfind('=');
  const bool isRate = kind == ChangeKind::Pinned;
  const std::int64_t millionths = parseScaled(trimmed(isRate ? text : text.substr(equals + 1)), 6).value_or(-1);
  if (isRate && millionths < kMillion / 1000)
    throw InputError("'" + std::string(text) + "' is not a rate in GB/s.", "For example: --pinned 25");
  if (!isRate && (equals == 0 || equals == std::string_view::npos || millionths < 0 || millionths > 1000 * kMillion))
    throw InputError("'" + std::string(text) + "' is not a name and a factor from 0 to 1000.",
                     "For example, for half the time: halo=0.5");
  return {kind, std::string(isRate ? "" : text.substr(0, equals)), static_cast<double>(millionths) / kMillion};
}

}  // namespace warpline
