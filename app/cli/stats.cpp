#include <algorithm>
#include <array>

#include "app/cli/report_options.h"
#include "timeline/analysis/call_stats.h"
#include "timeline/analysis/kernel_stats.h"
#include "timeline/analysis/memory_stats.h"
#include "timeline/analysis/range_stats.h"

namespace warpline {
namespace {

struct Grouping {
  std::string_view name;
  TablePtr (*tabulate)(const Question&, const Job&);
};

constexpr auto kGroupings = std::to_array<Grouping>({{"kernel", kernelTable},
                                                     {"config", configurationTable},
                                                     {"api", apiTable},
                                                     {"memory", memoryTable},
                                                     {"range", rangeTable}});

}  // namespace

Action declareStats(Options& options) {
  const auto by = std::make_shared<std::string>(kGroupings[0].name);
  std::vector<std::string> names;
  names.reserve(kGroupings.size());
  for (const Grouping& grouping : kGroupings) names.emplace_back(grouping.name);
  options.choice("--by", *by, names, "What to group by");
  return declareReport(options, [by](const Question& question, TableFormat format, const TextSink& sink) {
    printTable(*std::ranges::find(kGroupings, *by, &Grouping::name)->tabulate(question, Job()), format, sink);
  });
}

}  // namespace warpline
