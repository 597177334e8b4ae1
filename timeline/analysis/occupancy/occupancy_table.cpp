#include "timeline/analysis/occupancy/occupancy_table.h"

#include "occupancy/what_if.h"
#include "timeline/analysis/occupancy/occupancy_text.h"
#include "timeline/table/launch_fit.h"

namespace warpline {

TablePtr occupancyTable(const std::vector<OccupancyCase>& cases) {
  struct Answer : OccupancyCase {
    Occupancy occupancy;
  };
  std::vector<Answer> answers;
  answers.reserve(cases.size());
  for (const OccupancyCase& asked : cases) answers.push_back({asked, computeOccupancy(asked.gpu, asked.needs)});
  using enum ColumnType;
  using A = const Answer&;
  const auto allowedBy = [](Resource resource) {
    return [resource](A a) { return valueOr(a.occupancy.blocksAllowedBy(resource)); };
  };
  return makeTable<Answer>(
      {
          {{"compute_capability", "Capability", Text}, [](A a) { return toString(a.gpu.capability); }},
          {{"block_threads", "Threads", Count}, [](A a) { return known(a.needs.threads); }},
          {{"registers", "Registers", Count}, [](A a) { return known(a.needs.registers); }},
          {{"shared_bytes", "Shared", Bytes}, [](A a) { return known(a.needs.sharedBytes); }},
          {{"blocks_per_sm", "Blocks per SM", Count}, [](A a) { return known(a.occupancy.blocksPerSm); }},
          {{"occupancy_percent", "Theoretical occupancy", Percent}, [](A a) { return a.occupancy.percent; }},
          {{"limiters", "Limiters", List}, [](A a) { return limiterKeys(a.occupancy); }},
          {{"blocks_by_warps", "Warps allow", Count}, allowedBy(Resource::Warps)},
          {{"blocks_by_blocks", "Block limit", Count}, allowedBy(Resource::Blocks)},
          {{"blocks_by_registers", "Registers allow", Count}, allowedBy(Resource::Registers)},
          {{"blocks_by_shared_memory", "Shared memory allows", Count}, allowedBy(Resource::SharedMemory)},
          {{"blocks_by_barriers", "Barriers allow", Count}, allowedBy(Resource::Barriers)},
          {{"carveout_bytes", "Carve-out", Bytes}, [](A a) { return known(a.occupancy.carveOutBytes); }},
          {{"best_block_threads", "Best block size", Count}, [](A a) { return known(bestBlockSize(a.gpu, a.needs)); }},
          {{"explanation", "Why", Text, Shown::ForPeople}, [](A a) { return explainOccupancy(a.gpu, a.needs); }},
      },
      std::move(answers));
}

}  // namespace warpline
