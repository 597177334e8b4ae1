#include <random>

#include "tests/fuzz/targets.h"
#include "tests/support/catch.h"
#include "timeline/base/errors.h"

using namespace warpline;
using namespace warpline::test;

namespace {

std::string mutated(std::string bytes, std::mt19937& random) {
  for (std::size_t edits = 1 + random() % 4; edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size();
    const std::string elsewhere = bytes.substr(random() % bytes.size(), 1 + random() % 16);
    switch (random() % 4) {
      case 0:
        bytes[at] = static_cast<char>(random());
        break;
      case 1:
        bytes.replace(at, elsewhere.size(), elsewhere);
        break;
      case 2:
        bytes.insert(at, elsewhere);
        break;
      default:
        bytes.erase(at, elsewhere.size());
    }
  }
  return bytes;
}

/// Whether it opens. If so, every report must work.
bool opens(const Path& file) {
  Traces traces;
  try {
    traces = open(file);
  } catch (const InputError& error) {
    CHECK_THAT(error.what(), mentions(file.filename().string()));
    return false;
  }
  CHECK_NOTHROW(fuzz::reportEverything(traces));
  return true;
}

}  // namespace

TEST_CASE("each parser accepts its seeds, and survives mutations of them") {
  const fuzz::Target& target = fuzz::targets()[GENERATE(range(std::size_t{0}, fuzz::targets().size()))];
  const std::vector<std::string> seeds = target.seeds();
  INFO(target.name);
  for (const std::string& seed : seeds) CHECK(target.take(seed));
  for (unsigned round = 0; round < 200; ++round) {
    CAPTURE(round);
    std::mt19937 random(round);
    REQUIRE_NOTHROW(target.take(mutated(seeds[round % seeds.size()], random)));
  }
}

TEST_CASE("what fuzzing has found stays fixed") {
  for (const auto& entry : std::filesystem::directory_iterator(dataFile("fuzz"))) {
    const Path& file = entry.path();
    INFO(file);
    const auto target = std::ranges::find(fuzz::targets(), file.extension().string().substr(1), &fuzz::Target::name);
    REQUIRE(target != fuzz::targets().end());
    CHECK_NOTHROW(target->take(readFile(file)));
  }
}

TEST_CASE("a database with changed bytes opens or gives a message") {
  const std::string intact = readFile(dataFile(GENERATE("contexts.sqlite", "recording_1.sqlite")));
  int opened = 0;
  for (unsigned round = 0; round < 60; ++round) {
    CAPTURE(round);
    std::mt19937 random(round);
    std::string bytes = intact;
    for (unsigned i = 0; i < 1U << round % 10; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    opened += opens(writeFile(bytes)) ? 1 : 0;
  }
  CHECK((opened > 0 && opened < 60));
}

TEST_CASE("a database with absurd values opens or gives a message") {
  const std::string value = GENERATE("NULL", "-1", "0", "2147483647", "9223372036854775807", "-9223372036854775808",
                                     "1e300", "'text'", "x'ff00'");
  const std::vector<std::pair<std::string, std::vector<const char*>>> tables{
      {"CUPTI_ACTIVITY_KIND_KERNEL",
       {"start", "end", "deviceId", "streamId", "correlationId", "globalPid", "gridX", "blockY", "registersPerThread",
        "dynamicSharedMemory", "demangledName"}},
      {"CUPTI_ACTIVITY_KIND_MEMCPY", {"bytes", "copyKind", "srcKind"}},
      {"CUPTI_ACTIVITY_KIND_RUNTIME", {"end", "globalTid"}},
      {"NVTX_EVENTS", {"start", "end", "eventType"}},
      {"TARGET_INFO_GPU", {"smCount", "maxWarpsPerSm", "threadsPerWarp", "maxRegistersPerSm", "maxShmemPerSm"}},
      {"TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}}};
  for (const auto& [table, columns] : tables) {
    for (const char* column : columns) {
      const std::string sql = (std::string("UPDATE OR IGNORE ") += table)
                                  .append(" SET ")
                                  .append(column)
                                  .append(" = ")
                                  .append(value)
                                  .append(" WHERE rowid % 2 = 1");
      INFO(sql);
      CHECK(opens(database(sql, dataFile("contexts.sqlite"))));
    }
  }
}
