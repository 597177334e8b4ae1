#include <fmt/format.h>

#include "app/files/open_run.h"
#include "importers/open_trace.h"
#include "tests/support/archives.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/protobuf_traces.h"
#include "tests/support/traces.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"
#include "timeline/store/cache.h"
#include "timeline/store/output_target.h"

using namespace warpline;
using namespace warpline::test;

namespace {

std::string rankJson(int rank, int kernels = 1) {
  std::string text = fmt::format(R"({{"distributedInfo": {{"rank": {}}}, "traceEvents": [)", rank);
  for (int i = 0; i < kernels; ++i)
    text += fmt::format(R"({{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": {}, "dur": {}}},)",
                        1 + i * 977, 5 + std::abs(rank));
  return text + "{}]}";
}

Texts titlesOf(const Traces& traces) {
  Texts titles;
  for (const TraceId id : traces->ids()) titles.push_back(traces->title(id));
  return titles;
}

Traces openFolder(const Path& folder) {
  Job job;
  return openRun({folder}, {}, job);
}

}  // namespace

TEST_CASE("every format opens within every packing as it does by itself") {
  const std::vector<std::string> contents{rankJson(0),
                                          gzipped(rankJson(0)),
                                          readFile(dataFile("recording_1.sqlite")),
                                          readFile(dataFile("export_1.sqlite")),
                                          smallReport().pack(),
                                          smallXSpace()};
  const std::string& content = contents[GENERATE_COPY(range<std::size_t>(0, contents.size()))];
  const std::string tar = archived(ArchiveFormat::Tar, {{"run/trace", content}});
  const Traces plain = open(writeFile(content));
  int packing = 0;
  for (const std::string& packed :
       {gzipped(content), compressed(Compression::Zstd, content), compressed(Compression::Xz, content),
        compressed(Compression::Bzip2, content), tar, gzipped(tar), compressed(Compression::Zstd, tar),
        archived(ArchiveFormat::Zip, {{"trace", content}}),
        archived(ArchiveFormat::Zip, {{"a.tar.xz", compressed(Compression::Xz, tar)}})}) {
    CAPTURE(packing++);
    const Traces traces = open(writeFile(packed));
    CHECK((outline(traces) == outline(plain)));
    CHECK(diagnostics(traces) == diagnostics(plain));
  }
}

TEST_CASE("an archive opens as ranks, skips what is no trace, and is unpacked only once") {
  const Path path =
      writeFile(archived(GENERATE(ArchiveFormat::Zip, ArchiveFormat::Tar), {{"b10", rankJson(-2)},
                                                                            {"run/0.json.gz", gzipped(rankJson(0))},
                                                                            {"README", "hello"},
                                                                            {"run/._0.json.gz", "\1\5"},
                                                                            {"config.json", "{}"},
                                                                            {"b9ü", rankJson(-1)}}));
  for (int time = 0; time < 2; ++time) {
    Job job;
    const Traces traces = openTraces({path}, {}, job);
    CHECK(titlesOf(traces) == Texts{"b9ü", "b10", "Rank 0"});
    CHECK(traces->noticesOf(TraceId{}).back().examples == Texts{"config.json", "README"});
    CHECK((std::string(job.stage()) == "Opening") == (time == 1));
  }
  CHECK(run({"export", path, "-o", path.string() + ".json"}).status == ExitStatus::Done);

  const Path store = (*open(path))[TraceId{}].store();
  std::filesystem::remove(store);
  CHECK(open(path)->size() == 3);
  trimCache(cacheFolder(), 0);
  CHECK(std::filesystem::is_empty(cacheFolder()));
}

TEST_CASE("the members of another program's zip file keep their letters") {
  CHECK(titlesOf(open(dataFile("non_latin_names.zip"))) == Texts{"é.json", "Трасса 轨迹.json"});
}

TEST_CASE("the names of members are never used as paths, and links are not followed") {
  const Path outside = newPath("outside.json");
  const Path other = writeFile(rankJson(7));
  const Path path = writeFile(archived(
      GENERATE(ArchiveFormat::Zip, ArchiveFormat::Tar),
      {{outside.string(), rankJson(0)}, {"../../up\x1B.json", rankJson(-1)}, {"link.json", other.string(), true}}));
  CHECK(titlesOf(open(path)) == Texts{"../../up .json", "Rank 0"});
  CHECK_FALSE(std::filesystem::exists(outside));
  CHECK(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}) == 1);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(homeFolder()))
    CHECK_FALSE(entry.path().filename().string().starts_with("up"));
}

TEST_CASE("a database in an archive is read with its write-ahead log") {
  const Path source = database("PRAGMA journal_mode = WAL; DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid > 5",
                               dataFile("contexts.sqlite"), true);
  CHECK(totals(open(writeFile(archived(ArchiveFormat::Tar, {{"a.sqlite-wal", readFile(source.string() + "-wal")},
                                                            {"a.sqlite", readFile(source)}}))))
            .kernels == 5);
}

TEST_CASE("compressed JSON that is cut gives what came before, and a warning") {
  const std::string packed =
      compressed(GENERATE(Compression::Zstd, Compression::Xz, Compression::Bzip2), rankJson(0, 20'000));
  const Traces traces = open(writeFile(packed.substr(0, packed.size() * 3 / 4)));
  CHECK((totals(traces).kernels > 5000 && totals(traces).kernels < 20'000));
  CHECK(diagnostics(traces).contains("cut_short"));
}

TEST_CASE("a packed file that is damaged, or holds no trace, is refused with the cause") {
  const std::vector<ArchiveEntry> ranks{{"0.json", rankJson(0, 500)}, {"1.json", rankJson(1, 500)}};
  const auto cut = [](const std::string& bytes) { return bytes.substr(0, bytes.size() * 3 / 4); };
  const auto flipped = [](std::string bytes, std::size_t fromEnd) {
    bytes[bytes.size() - fromEnd] ^= 1;
    return bytes;
  };
  const std::string tar = archived(ArchiveFormat::Tar, ranks);
  const std::string zip = archived(ArchiveFormat::Zip, ranks);
  const std::string xz = compressed(Compression::Xz, tar);
  std::string deep = rankJson(0);
  for (int i = 0; i < 5; ++i) deep = archived(ArchiveFormat::Zip, {{"again", deep}});
  const std::vector<std::pair<std::string, std::string>> cases{
      {cut(tar), "truncated"},
      {cut(zip), "truncated"},
      {cut(gzipped(tar)), "truncated"},
      {cut(xz), "truncated"},
      {flipped(zip, zip.size() / 3), "damaged"},
      {flipped(xz, xz.size() / 2), "damaged"},
      {flipped(gzipped(tar), 6), "fails its checks"},
      {compressed(Compression::Zstd, ""), "empty"},
      {compressed(Compression::Xz, "hello"), "not a trace"},
      {archived(ArchiveFormat::Zip, {{"a", "hello"}, {"b", "there"}}), "no trace in it. Its files: a, b"},
      {archived(ArchiveFormat::Tar, {{"k.ncu-rep", std::string("NVR\0x", 5)}}), "k.ncu-rep: It is an Nsight Compute"},
      {archived(ArchiveFormat::Tar, {ranks[0], {"1.nsys-rep", cut(smallReport().pack())}}),
       "1.nsys-rep: The Nsight Systems report is truncated"},
      {deep, "four times"},
      {compressed(Compression::Zstd, "[" + std::string(600, '[') + std::string(601, ']')), "512 levels"},
      {compressed(Compression::Zstd, std::string(std::size_t{80} << 20, 'x')), "over 500 times"}};
  for (const auto& [bytes, cause] : cases) CHECK_THROWS_WITH(open(writeFile(bytes)), mentions(cause));
  for (const auto& entry : std::filesystem::directory_iterator(cacheFolder())) CHECK_FALSE(entry.is_directory());
}

TEST_CASE("a folder gives its compressed traces, and its archives only if it has nothing else") {
  const Path folder = newPath().parent_path();
  writeFile(archived(ArchiveFormat::Zip, {{"a", rankJson(5)}}), folder / "old.zip");
  CHECK(titlesOf(openFolder(folder)) == Texts{"Rank 5"});
  writeFile(compressed(Compression::Zstd, rankJson(0)), folder / "0.json.zst");
  writeFile(compressed(Compression::Xz, rankJson(1)), folder / "1.JSON.xz");
  CHECK(titlesOf(openFolder(folder)) == Texts{"Rank 0", "Rank 1"});
}

TEST_CASE("a JAX profile opens as one trace, from its folder, the folder above, or an archive") {
  const Path logs = newPath().parent_path();
  const std::string json = readFile(dataFile("jax_copies.json.gz"));
  const std::vector<ArchiveEntry> files{
      {"plugins/profile/2026_01_02/vm.trace.json.gz", json},
      {"plugins/profile/2026_01_02/perfetto_trace.json.gz", json},
      {"plugins/profile/2026_01_02/vm.xplane.pb", readFile(dataFile("jax_copies.xplane.pb"))}};
  for (const char* run : {"2026_01_01", "2026_01_02"})
    std::filesystem::create_directories(logs / "plugins/profile" / run);
  for (const ArchiveEntry& file : files) writeFile(file.content, logs / file.name);
  for (const Traces& traces : {openFolder(logs), openFolder(logs / "plugins/profile/2026_01_02"),
                               open(writeFile(archived(ArchiveFormat::Tar, files)))})
    CHECK(std::tuple(traces->size(), only(traces).format(), traces->members()[0].runNotices.size()) ==
          std::tuple(1, "xspace", 0));
  std::filesystem::remove(logs / files[2].name);
  CHECK(titlesOf(openFolder(logs)) == Texts{"vm.trace.json.gz"});
}

TEST_CASE("all members of one name count, each with its own write-ahead log") {
  const ArchiveFormat format = GENERATE(ArchiveFormat::Zip, ArchiveFormat::Tar);
  const Path ranks = writeFile(
      archived(format, {{"trace.json", rankJson(0)}, {"trace.json", rankJson(1)}, {"trace.json", rankJson(1)}}));
  CHECK(titlesOf(openFolder(ranks)).size() == 2);
  const Path logged =
      database("DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid > 10", dataFile("contexts.sqlite"), true);
  const Path other =
      database("DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid > 20", dataFile("contexts.sqlite"), true);
  const Path both = writeFile(archived(format, {{"a.sqlite", readFile(logged)},
                                                {"a.sqlite-wal", readFile(logged.string() + "-wal")},
                                                {"a.sqlite", readFile(other)},
                                                {"a.sqlite-wal", readFile(other.string() + "-wal")}}));
  CHECK(report({"info", both})["kernels"] == 30);
}

TEST_CASE("of a report and an export of one name, the newer opens") {
  const Path exported = writeFile(readFile(dataFile("contexts.sqlite")), newPath("run.sqlite"));
  const Path native = writeFile(smallReport().pack(), exported.parent_path() / "run.nsys-rep");
  const Path& newer = GENERATE(true, false) ? exported : native;
  std::filesystem::last_write_time(newer, std::filesystem::last_write_time(newer) + std::chrono::hours(1));
  CHECK(pathsOf(*openFolder(exported.parent_path())) == std::vector{newer});
}

TEST_CASE("members are limited by what is on disk at once, and by what they take in all") {
  const std::string zeros = compressed(Compression::Zstd, std::string(std::size_t{40} << 20, '\0'));
  std::vector<ArchiveEntry> entries{{"rank0.json", rankJson(0)}};
  for (int i = 0; i < 3; ++i) entries.push_back({fmt::format("zeros{}.zst", i), zeros});
  CHECK(totals(open(writeFile(archived(ArchiveFormat::Zip, entries)))).kernels == 1);
  for (int i = 3; i < 10; ++i) entries.push_back({fmt::format("zeros{}.zst", i), zeros});
  CHECK_THROWS_WITH(open(writeFile(archived(ArchiveFormat::Zip, entries))), mentions("times as much"));
  CHECK(listLeftovers(cacheFolder()).empty());
}

TEST_CASE("a sound file that needs what the library lacks is not called damaged") {
  std::string zip = archived(ArchiveFormat::Zip, {{"rank0.json", rankJson(0)}});
  constexpr char kDeflate64 = 9;
  zip[8] = zip[zip.find("PK\1\2") + 10] = kDeflate64;
  CHECK_THROWS_WITH(open(writeFile(zip)), mentions("cannot unpack") && mentions("64") && !mentions("damaged"));
  // A zstd frame with a window of 2 GiB, whose one block holds "[]" as it is.
  const std::string longWindow("\x28\xB5\x2F\xFD\x00\xA8\x11\x00\x00[]", 11);
  CHECK_THROWS_WITH(open(writeFile(longWindow)), mentions("--long=31") && !mentions("damaged"));
}

TEST_CASE("index keeps all that it has written, however small the cache's limit is") {
  const Path folder = newPath("cache");
  const Path before = cacheFolder();
  setEnvironmentVariable("WARPLINE_CACHE_LIMIT", "1K");
  const Outcome outcome = run({"index", dataFile("ranks"), "--cache-dir", folder});
  setEnvironmentVariable("WARPLINE_CACHE_LIMIT", "");
  setEnvironmentVariable("WARPLINE_CACHE_DIR", before.string());
  CHECK(listCache(folder).size() == 4);
  CHECK_THAT(outcome.err, mentions("over its limit"));
}
