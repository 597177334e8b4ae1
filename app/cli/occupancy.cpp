#include <fmt/core.h>

#include "app/cli/gpu_options.h"
#include "app/cli/occupancy_batch.h"
#include "app/cli/report_options.h"
#include "timeline/base/number_parsing.h"

namespace warpline {
namespace {

struct OccupancyOptions {
  explicit OccupancyOptions(Options& options) : format(options) {
    options.text("--cc", "X.Y", capability, "The GPU's compute capability, such as 9.0");
    options.integer("--threads", threads, "Threads per block");
    options.integer("--registers", registers, "Registers per thread");
    options.text("--shared", "BYTES", shared, "Static and dynamic shared memory per block; 48K works too (default: 0)");
    options.integer("--carveout", carveOut, "Preferred share of shared memory in percent (default: -1, no preference)");
    options.integer("--barriers", barriers, "Barriers per block (default: 1)");
    options.text("--batch", "FILE.csv", batch, "Answer every row of a table instead");
  }

  FormatOption format;
  std::optional<std::string> capability;
  std::optional<std::int64_t> threads;
  std::optional<std::int64_t> registers;
  std::optional<std::string> shared;
  std::optional<std::int64_t> carveOut;
  std::optional<std::int64_t> barriers;
  std::optional<std::string> batch;
};

OccupancyCase singleCase(const OccupancyOptions& given) {
  if (!given.capability || !given.threads || !given.registers) {
    throw InputError("occupancy needs --cc, --threads and --registers, or else --batch.",
                     "For example: warpline occupancy --cc 9.0 --threads 256 --registers 128");
  }
  const std::optional<std::int64_t> shared = parseBytes(given.shared.value_or("0"));
  if (!shared)
    throw InputError(fmt::format("--shared: '{}' is not a size.", given.shared.value_or("")),
                     "Give bytes, or a size such as 48K.");
  return {requireKnownGpu(*given.capability), checkedNeeds({*given.threads, *given.registers, *shared,
                                                            given.barriers.value_or(1), given.carveOut.value_or(-1)})};
}

}  // namespace

Action declareOccupancy(Options& options) {
  const auto given = std::make_shared<OccupancyOptions>(options);
  return [given](const Console& console) {
    const OccupancyOptions& o = *given;
    if (!o.batch) {
      writeDocument({occupancyTable({singleCase(o)}), {}}, o.format.value(), console.out);
    } else if (o.capability || o.threads || o.registers || o.shared || o.carveOut || o.barriers) {
      throw InputError("--batch takes each launch from the file, so it goes with no option but --format.");
    } else {
      printTable(*occupancyTable(readOccupancyBatch(*o.batch)), o.format.value(), console.out);
    }
    return ExitStatus::Done;
  };
}

}  // namespace warpline
