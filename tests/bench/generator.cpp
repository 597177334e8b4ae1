#include "tests/bench/generator.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <array>
#include <cmath>
#include <fstream>
#include <random>
#include <utility>

#include "tests/bench/report_writer.h"
#include "timeline/store/trace_builder.h"

namespace warpline::bench {
namespace {

constexpr int kKernelsPerStep = 60;
constexpr std::array kRangeNames{"step", "forward", "backward", "optimizer"};
constexpr int kEventsPerStep = 2 * kKernelsPerStep + 4;
constexpr int kFirstPid = 1000;
constexpr int kCollective = kKernelsPerStep;
constexpr int kCallName = 100;
constexpr std::int64_t kWallClock = 1'800'000'000'000'000'000;

struct Span {
  std::int64_t start;
  std::int64_t end;
  int gpu;
  int thread;
};

struct Kernel {
  Span call;
  Span work;
  int stream;
  std::int64_t correlation;
  int name;

  [[nodiscard]] int blocks() const { return 132 * (1 + name % 7) << (correlation % 3); }
  [[nodiscard]] int registers() const { return 24 + 8 * (name % 16); }
};

std::string hostOf(const Rank& rank) { return fmt::format("node{}", rank.number); }

std::string kernelName(int name) {
  if (name == kCollective) return "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)";
  return fmt::format("void model::layer_{}<float, {}>(float*, int)", name, 32 << name % 4);
}

std::int64_t globalPid(const Span& span) { return (std::int64_t{1} << 24 | (kFirstPid + span.gpu)) << 24; }

class SqliteWriter {
 public:
  SqliteWriter(const Path& path, int gpus, const std::optional<Rank>& rank) {
    sqlite3_open_v2(path.string().c_str(), &database_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                    nullptr);
    run("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; CREATE TABLE StringIds (id INTEGER PRIMARY KEY, "
        "value);"
        "CREATE TABLE TARGET_INFO_GPU (id, name, cuDevice, computeMajor, computeMinor, smCount);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, streamId, correlationId, globalPid, "
        "demangledName, gridX, gridY,"
        " gridZ, blockX, blockY, blockZ, registersPerThread, staticSharedMemory, dynamicSharedMemory);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId, "
        "returnValue);"
        "CREATE TABLE NVTX_EVENTS (start, end, eventType, globalTid, textId)");
    const auto name = [this](std::size_t id, const std::string& text) {
      run(fmt::format("INSERT INTO StringIds VALUES ({}, '{}')", id, text));
    };
    if (rank) {
      run(
          fmt::format("CREATE TABLE WARPLINE_RECORDING AS SELECT 'rank' name, {} value;"
                      "CREATE TABLE TARGET_INFO_SYSTEM_ENV AS SELECT 'Hostname' name, '{}' value;"
                      "CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT {} utcEpochNs",
                      rank->number, hostOf(*rank), kWallClock));
    }
    for (int i = 0; i <= kCollective; ++i) name(i, kernelName(i));
    name(kCallName, "cudaLaunchKernel_v7000");
    for (std::size_t i = 0; i < kRangeNames.size(); ++i) name(kCallName + 1 + i, kRangeNames.at(i));
    for (int gpu = 0; gpu < gpus; ++gpu)
      run(fmt::format("INSERT INTO TARGET_INFO_GPU VALUES ({0}, 'Generated', {0}, 9, 0, 132)", gpu));
    kernels_ =
        prepare("INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (?, ?, ?, 1, ?, ?, ?, ?, ?, 1, 1, 256, 1, 1, ?, 0, 0)");
    calls_ = prepare("INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (?, ?, 0, ?, ?, ?, 0)");
    ranges_ = prepare("INSERT INTO NVTX_EVENTS VALUES (?, ?, 59, ?, ?)");
  }
  SqliteWriter(const SqliteWriter&) = delete;
  SqliteWriter& operator=(const SqliteWriter&) = delete;
  ~SqliteWriter() {
    for (sqlite3_stmt* statement : {kernels_, calls_, ranges_}) sqlite3_finalize(statement);
    sqlite3_close(database_);
  }

  void add(const Kernel& k) {
    insert(kernels_, {k.work.start, k.work.end, k.work.gpu, k.stream, k.correlation, globalPid(k.work), k.name,
                      k.blocks(), k.registers()});
    insert(calls_, {k.call.start, k.call.end, globalPid(k.call) | k.call.thread, k.correlation, kCallName});
  }
  void add(const Span& range, int name) {
    insert(ranges_, {range.start, range.end, globalPid(range) | range.thread, kCallName + 1 + name});
  }
  void finish() { run("COMMIT"); }

 private:
  void require(bool isDone) const {
    if (!isDone) throw std::runtime_error(std::string("cannot write the trace: ") + sqlite3_errmsg(database_));
  }
  void run(const std::string& sql) {
    require(sqlite3_exec(database_, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
  }
  sqlite3_stmt* prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    require(sqlite3_prepare_v2(database_, sql, -1, &statement, nullptr) == SQLITE_OK);
    return statement;
  }
  void insert(sqlite3_stmt* statement, std::initializer_list<std::int64_t> values) {
    int column = 0;
    for (const std::int64_t value : values) sqlite3_bind_int64(statement, ++column, value);
    require(sqlite3_step(statement) == SQLITE_DONE);
    sqlite3_reset(statement);
  }

  sqlite3* database_ = nullptr;
  sqlite3_stmt* kernels_ = nullptr;
  sqlite3_stmt* calls_ = nullptr;
  sqlite3_stmt* ranges_ = nullptr;
};

class NsysReportWriter {
 public:
  NsysReportWriter(Path path, int gpus, const std::optional<Rank>& /*rank*/) : path_(std::move(path)) {
    for (int id = 0; id < kCallName; ++id) report_.addString(id <= kCollective ? kernelName(id) : "");
    report_.addString("cudaLaunchKernel_v7000");
    for (const char* name : kRangeNames) report_.addString(name);
    Proto devices;
    for (int gpu = 0; gpu < gpus; ++gpu)
      devices.message(7, Proto().number(1, gpu).text(2, "Generated").numbers(14, {132, gpu}).numbers(41, {9, 0}));
    report_.target.message(1, Proto().message(2, devices));
  }

  void add(const Kernel& k) {
    const Proto launch =
        Proto().numbers(1, {k.name, k.name}).numbers(10, {k.blocks(), 1, 1, 256, 1, 1, 0, 0}).number(21, k.registers());
    report_.addEvent(
        79, 107,
        Proto()
            .numbers(1, {k.work.start, k.work.end, k.correlation, k.work.gpu, 1, k.stream, 3, globalPid(k.work)})
            .message(101, launch));
    report_.addEvent(48, 108,
                     Proto()
                         .numbers(1, {k.call.start, k.call.end, k.correlation})
                         .numbers(6, {0, kCallName, 0})
                         .number(13, globalPid(k.call) | k.call.thread));
  }

  void add(const Span& range, int name) {
    report_.addEvent(59, 102,
                     Proto()
                         .numbers(1, {59, range.start})
                         .numbers(9, {globalPid(range) | range.thread, range.end})
                         .number(12, kCallName + 1 + name));
  }

  void finish() {
    const std::string bytes = report_.pack();
    File::create(path_).write(std::as_bytes(std::span(bytes)));
  }

 private:
  Path path_;
  ReportWriter report_;
};

class JsonWriter {
 public:
  JsonWriter(const Path& path, int gpus, const std::optional<Rank>& rank) : gpus_(gpus) {
    file_.exceptions(std::ios::failbit | std::ios::badbit);
    file_.open(path);
    file_ << R"({"schemaVersion": 1, )";
    if (rank) {
      file_ << fmt::format(R"("distributedInfo": {{"rank": {}}}, "host_name": "{}", "baseTimeNanoseconds": {}, )",
                           rank->number, hostOf(*rank), kWallClock);
    }
    file_ << R"("deviceProperties": [)";
    for (int gpu = 0; gpu < gpus; ++gpu) {
      file_ << fmt::format(
          R"({}{{"id": {}, "name": "Generated", "computeMajor": 9, "computeMinor": 0, "numSms": 132}})",
          gpu > 0 ? ", " : "", gpu);
    }
    file_ << "], \"traceEvents\": [\n";
  }

  void add(const Kernel& k) {
    const std::int64_t correlation = k.correlation * gpus_ + k.work.gpu;
    write("cuda_runtime", "cudaLaunchKernel", kFirstPid + k.call.gpu, k.call.thread, k.call,
          fmt::format(R"("cbid": 211, "correlation": {})", correlation));
    write(
        "kernel", kernelName(k.name), k.work.gpu, k.stream, k.work,
        fmt::format(
            R"("device": {}, "context": 1, "stream": {}, "correlation": {}, "registers per thread": {}, "shared memory": 0, "grid": [{}, 1, 1], "block": [256, 1, 1])",
            k.work.gpu, k.stream, correlation, k.registers(), k.blocks()));
  }
  void add(const Span& range, int name) {
    write("user_annotation", kRangeNames.at(name), kFirstPid + range.gpu, range.thread, range, "");
  }
  void finish() {
    file_ << "{}]}\n";
    file_.close();
  }

 private:
  void write(std::string_view category, std::string_view name, int pid, int tid, const Span& span,
             std::string_view arguments) {
    const std::int64_t duration = span.end - span.start;
    file_ << fmt::format(
        R"(  {{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {}, "ts": {}.{:03}, "dur": {}.{:03}, "args": {{{}}}}},)"
        "\n",
        category, name, pid, tid, span.start / 1000, span.start % 1000, duration / 1000, duration % 1000, arguments);
  }

  std::ofstream file_;
  int gpus_;
};

class StoreWriter {
 public:
  StoreWriter(Path path, int gpus, const std::optional<Rank>& /*rank*/) : path_(std::move(path)) {
    for (int name = 0; name <= kCollective; ++name)
      kernels_.push_back(builder_.name(EventKind::Kernel, kernelName(name)));
    for (const char* name : kRangeNames) ranges_.push_back(builder_.name(EventKind::Range, name));
    for (int gpu = 0; gpu < gpus; ++gpu) {
      Gpu& described = rows().describe(rows().gpu(gpu));
      described.major = 9;
      described.minor = 0;
    }
  }

  void add(const Kernel& k) {
    const auto correlation = static_cast<std::uint32_t>(k.correlation);
    const RowId gpu = rows().gpu(k.work.gpu);
    const Launch launch{.name = kernels_.at(k.name),
                        .gpu = rows()[gpu].gpu,
                        .grid = {k.blocks(), 1, 1},
                        .block = {256, 1, 1},
                        .registers = k.registers(),
                        .sharedBytes = 0};
    builder_.add(rows().stream(rows().context(gpu, processOf(k.work), 1), k.stream),
                 {{k.work.start}, {k.work.end}, launch.name, builder_.detail(launch), correlation});
    builder_.add(trackOf(k.call, RowKind::Calls), {{k.call.start}, {k.call.end}, call_, 0, correlation});
  }
  void add(const Span& range, int name) {
    builder_.add(trackOf(range, RowKind::Ranges), {{range.start}, {range.end}, ranges_.at(name)});
  }
  void finish() {
    Job job;
    builder_.finish(path_, job);
  }

 private:
  RowTree& rows() { return builder_.rows(); }
  RowId processOf(const Span& span) { return rows().process(span.gpu, kFirstPid + span.gpu); }
  RowId trackOf(const Span& span, RowKind kind) {
    return rows().track(rows().thread(processOf(span), span.thread), kind);
  }

  Path path_;
  TraceBuilder builder_{{"nsys", true, true}};
  NameId call_ = builder_.name(EventKind::Call, "cudaLaunchKernel");
  std::vector<NameId> kernels_;
  std::vector<NameId> ranges_;
};

struct Sizes {
  int gpus;
  int streams;
  int threads;
};

/// Writes true times as a rank's clock has them.
template <typename Writer>
class SkewedWriter {
 public:
  SkewedWriter(const Path& path, int gpus, const std::optional<Rank>& rank)
      : writer_(path, gpus, rank), clock_(rank.value_or(Rank())) {}

  void add(Kernel kernel) {
    kernel.call = skewed(kernel.call);
    kernel.work = skewed(kernel.work);
    writer_.add(kernel);
  }
  void add(const Span& range, int name) { writer_.add(skewed(range), name); }
  void finish() { writer_.finish(); }

 private:
  [[nodiscard]] Span skewed(Span span) const {
    for (std::int64_t* time : {&span.start, &span.end})
      *time += clock_.offsetNs + std::llround(clock_.drift * static_cast<double>(*time));
    return span;
  }

  Writer writer_;
  Rank clock_;
};

/// Adds the all-reduce after `last`, and returns its end, which is the same for all ranks.
template <typename Writer>
std::int64_t addCollective(Writer& writer, const Rank& rank, Kernel last) {
  const std::int64_t lag = rank.straggler >= 0 ? 300'000 : 0;
  const std::int64_t ready = last.work.end + 900;
  last.name = kCollective;
  last.correlation += std::int64_t{1} << 30;
  last.work.start = ready + (rank.number == rank.straggler ? lag : 0);
  last.work.end = ready + lag + 150'000;
  last.call.start = last.work.start - 6000;
  last.call.end = last.work.start - 2000;
  writer.add(last);
  return last.work.end;
}

template <typename Writer>
void simulate(const Recipe& recipe, Sizes sizes, const Path& path) {
  SkewedWriter<Writer> writer(path, sizes.gpus, recipe.rank);
  std::mt19937_64 random(recipe.seed);
  const auto below = [&random](std::int64_t limit) {
    return static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(limit));
  };
  std::array<std::int64_t, kKernelsPerStep> typical{};
  for (std::int64_t& duration : typical) duration = 1500 + (below(6) == 0 ? below(120'000) : below(12'000));
  std::vector<std::int64_t> hostTimes(sizes.gpus, 1'000'000);
  std::vector<std::int64_t> streamTimes(static_cast<std::size_t>(sizes.gpus) * sizes.streams);
  const std::int64_t steps = recipe.events / kEventsPerStep / sizes.gpus;
  for (std::int64_t step = 0; step < steps; ++step) {
    const std::int64_t pause = below(400) == 0 ? below(100'000'000) : 20'000;
    const int thread = 1 + static_cast<int>(step % sizes.threads);
    for (int gpu = 0; gpu < sizes.gpus; ++gpu) {
      std::int64_t& host = hostTimes[gpu] += pause;
      const std::int64_t stepStart = host;
      std::int64_t phaseStart = host;
      std::int64_t lastEnd = 0;
      Kernel last{};
      for (int name = 0; name < kKernelsPerStep; ++name) {
        const std::int64_t correlation = step * kKernelsPerStep + name + 1;
        const int stream = static_cast<int>(correlation % sizes.streams);
        const Span call{host + 500, host + 4000 + below(3000), gpu, thread};
        std::int64_t& free = streamTimes[static_cast<std::size_t>(gpu) * sizes.streams + stream];
        const std::int64_t start = std::max(free + 900, call.end + 1500);
        free = start + typical.at(name) + below(typical.at(name) / 10);
        last = {call, {start, free, gpu, thread}, 7 + stream, correlation, name};
        writer.add(last);
        lastEnd = std::max(lastEnd, free);
        host = call.end + below(4000);
        if (name % 20 == 19) writer.add(Span{std::exchange(phaseStart, host), host, gpu, thread}, 1 + name / 20);
      }
      if (recipe.rank) lastEnd = addCollective(writer, *recipe.rank, last);
      host = std::max(host, lastEnd) + 5000;
      writer.add(Span{stepStart, host, gpu, thread}, 0);
    }
  }
  writer.finish();
}

}  // namespace

void generate(const Recipe& recipe, const Path& path) {
  constexpr auto kSizes = std::to_array<Sizes>({{8, 5, 1}, {1, 1, 1}, {1, 1000, 1}, {1, 5, 10'000}});
  constexpr std::array kWriters{simulate<SqliteWriter>, simulate<JsonWriter>, simulate<NsysReportWriter>,
                                simulate<StoreWriter>};
  kWriters.at(static_cast<std::size_t>(recipe.form))(recipe, kSizes.at(static_cast<std::size_t>(recipe.shape)), path);
}

}  // namespace warpline::bench
