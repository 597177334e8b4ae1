#include "tests/fuzz/targets.h"

#include <cstring>

#include "app/cli/report_options.h"
#include "app/files/html/svg_pictures.h"
#include "app/files/pictures/timeline_pictures.h"
#include "importers/chrome/chrome_importer.h"
#include "tests/fuzz/file_targets.h"
#include "tests/support/store_forger.h"
#include "timeline/analysis/diagnosis/diagnosis.h"
#include "timeline/analysis/idle/idle_table.h"
#include "timeline/analysis/launches/launch_table.h"
#include "timeline/analysis/memory/live_memory.h"
#include "timeline/analysis/search/search.h"
#include "timeline/analysis/statistics/call_stats.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/statistics/kernel_tab.h"
#include "timeline/analysis/statistics/memory_stats.h"
#include "timeline/analysis/statistics/range_stats.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/analysis/steps/step_table.h"
#include "timeline/base/text.h"
#include "timeline/names/kernel_name.h"
#include "timeline/names/range_family.h"
#include "timeline/platform/folders.h"
#include "timeline/store/store_file.h"

namespace warpline::fuzz {
namespace {

using namespace warpline::test;
using Seeds = std::vector<std::string>;

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

Traces mapStore(const Path& store) {
  return std::make_shared<const TraceSet>(std::vector<OpenTrace>{{openStore(store), "trace", {}}});
}

bool takeJson(std::string_view input) {
  const TemporaryFolder folder;
  const Path file = writeFile(input, folder.path() / "json");
  const auto reportIn = [&](std::size_t pieceBytes) -> std::string {
    try {
      Job job;
      TraceBuilder builder(TraceFormat{"chrome"});
      importChrome(file, builder, job, pieceBytes);
      builder.finish(folder.path() / "store", job);
    } catch (const InputError&) {
      return "";
    }
    const Traces traces = mapStore(folder.path() / "store");
    return outline(traces) + reportEverything(traces);
  };
  const std::string whole = reportIn(kChromePieceBytes);
  require(reportIn(64) == whole, "the result depends on where the file is split");
  return !whole.empty();
}

Seeds jsonSeeds() {
  const std::string torch = readFile(dataFile("fuzz/torch.json"));
  const std::string generic = readFile(dataFile("fuzz/generic.json"));
  return {torch, gzipped(torch), generic, torch + "\n" + generic + "\n" + torch};
}

/// What the input says to add to a trace.
struct Order {
  std::uint8_t kind;
  std::uint8_t place;
  std::uint8_t name;
  std::uint8_t correlation;
  std::int16_t start;
  std::int8_t length;
  std::uint8_t scale;
};

void obey(TraceBuilder& builder, const Order& order) {
  constexpr std::array kKinds{EventKind::Kernel, EventKind::Copy,  EventKind::Graph,
                              EventKind::Call,   EventKind::Range, EventKind::Operator};
  constexpr std::array kNames{"step", "ncclAllReduce", "cudaMalloc", "cudaDeviceSynchronize", "cudaLaunchKernel"};
  constexpr std::array kTracks{RowKind::Calls, RowKind::Ranges, RowKind::Operators};
  const std::size_t which = order.kind % kKinds.size();
  RowTree& rows = builder.rows();
  const RowId process = rows.process(order.place / 128, 1);
  const RowId row = which < 3 ? rows.stream(rows.context(rows.gpu(order.place % 2), process, 1), order.place % 3)
                              : rows.track(rows.thread(process, order.place % 3), kTracks.at(which - 3));
  const NameId name = builder.name(kKinds.at(which), kNames.at(order.name % kNames.size()));
  std::uint32_t detail = 0;
  if (which == 0) detail = builder.detail(Launch{.name = name, .gpu = rows[row].gpu, .grid = {order.name, 1, 1}});
  if (which == 1) detail = builder.detail(Transfer{.bytes = order.start, .source = MemoryKind::Pageable});
  const std::int64_t unit = std::int64_t{1} << order.scale % 48;
  builder.add(row, {{order.start * unit}, {(order.start + order.length) * unit}, name, detail, order.correlation});
}

/// Builds a store of any events, and then damages it: that must be found out, or change nothing.
bool takeStore(std::string_view input) {
  const TemporaryFolder folder;
  const Path store = folder.path() / "store";
  TraceBuilder builder(kNsysFormat);
  Order order{};
  for (; input.size() >= sizeof order; input.remove_prefix(sizeof order)) {
    std::memcpy(&order, input.data(), sizeof order);
    obey(builder, order);
  }
  Job job;
  builder.finish(store, job);
  const std::string intact = reportEverything(mapStore(store));
  std::string bytes = readFile(store);
  bytes[bytes.size() - 1 - static_cast<std::uint16_t>(order.start) % bytes.size()] ^= order.length;
  bytes.resize(bytes.size() - input.size());
  try {
    require(reportEverything(mapStore(writeFile(bytes, store))) == intact, "a damaged store gives other figures");
  } catch (const DamagedCache&) {
    return false;
  }
  return true;
}

constexpr std::array kForgedFiles{"recording_1.sqlite", "fuzz/torch.json", "contexts.sqlite", "kernels_samples.sqlite",
                                  "oom_fragmented.pickle"};

std::string pictureOfAll(const Traces& traces) {
  return svgOf(TimelinePictures(*traces).draw(traces->extent(), {}, Job()), "");
}

/// Changes bytes of a real store, and gives it right checksums again. It must be refused, or else be safe to read.
bool takeForgedStore(std::string_view input) {
  struct Change {
    std::uint8_t column;
    std::uint8_t value;
    std::uint16_t place;
  };
  static const std::vector<std::string> kStores = [] {
    std::vector<std::string> stores;
    stores.reserve(kForgedFiles.size());
    for (const char* name : kForgedFiles) stores.push_back(readFile(only(open(dataFile(name))).store()));
    return stores;
  }();
  if (input.empty()) return false;
  StoreForger forger(kStores.at(static_cast<std::uint8_t>(input[0]) % kStores.size()));
  Change change{};
  for (input.remove_prefix(1); input.size() >= sizeof change; input.remove_prefix(sizeof change)) {
    std::memcpy(&change, input.data(), sizeof change);
    const std::span<char> bytes = forger.column(change.column % forger.columnCount());
    if (!bytes.empty())
      bytes[change.place % bytes.size()] = static_cast<char>(bytes[change.place % bytes.size()] ^ change.value);
  }
  const TemporaryFolder folder;
  const Job job;
  writeFile(forger.sealed(), folder.path() / "store");
  Traces traces;
  try {
    traces = std::make_shared<const TraceSet>(
        std::vector<OpenTrace>{{openForeignStore(folder.path() / "store", job), "trace"}});
  } catch (const DamagedCache&) {
    return false;
  }
  return !(outline(traces) + reportEverything(traces) + pictureOfAll(traces)).empty();
}

Seeds forgedStoreSeeds() {
  Seeds seeds;
  seeds.reserve(kForgedFiles.size());
  for (std::size_t store = 0; store < kForgedFiles.size(); ++store)
    seeds.push_back(static_cast<char>(store) + std::string("\1\0\7\7", 4));
  return seeds;
}

Seeds storeSeeds() {
  std::vector<Order> orders;
  for (std::uint8_t step = 1; step < 8; ++step) {
    const auto at = [step](int offset) { return static_cast<std::int16_t>(100 * step + offset); };
    orders.insert(orders.end(), {{4, 0, 0, 0, at(0), 90, 10},
                                 {3, 0, 4, step, at(5), 5, 10},
                                 {0, 0, 1, step, at(20), 30, 10},
                                 {1, 0, 2, 0, at(60), 0, 10}});
  }
  return {std::string(reinterpret_cast<const char*>(orders.data()), orders.size() * sizeof(Order))};
}

bool takeName(std::string_view input) {
  const std::string text = toValidUtf8(input);
  require(toValidUtf8(text) == text, "repaired text is not valid");
  const std::optional<std::string> demangled = demangle(text);
  for (const std::string& name : {text, demangled.value_or("")}) {
    for (const std::string& part : {shortKernelName(name), kernelFunctionName(name), oneLine(name, 20), familyOf(name)})
      require(toValidUtf8(part) == part || toValidUtf8(name) != name, "a name was cut within a character");
    require(name.empty() || !shortKernelName(name).empty(), "a name has no short name");
  }
  return text == input;
}

Seeds nameSeeds() {
  return {
      "_ZN3sph7densityILi96EfEEvPT0_i", "void (anonymous namespace)::größe<(int)3, (bool)1>(T1 *, int)",
      "void at::elementwise_kernel<4, at::f(at::T&)::{lambda()#1}::operator()() const::{lambda(float)#1}, 2ul>(int)",
      "void cutlass::Kernel2<cutlass_80_gemm>(cutlass_80_gemm::Params) [clone .kd]", "ProfilerStep#12"};
}

bool takeSearch(std::string_view input) {
  static const ReportRequest kSample{open(dataFile("contexts.sqlite"))};
  try {
    static_cast<void>(search(kSample, SearchTerms(toValidUtf8(input), FieldCatalog::of(*kSample.traces)), Job()));
  } catch (const InputError&) {
    return false;
  }
  return true;
}

Seeds searchSeeds() {
  return {"density dur>1.5us regs>=64 kind=kernel", R"("write check" /^sph::(forces|d.*)$/ stream=27)",
          "shared>48K occupancy<50 bytes>=1M a|b thread=802 grid<1e3"};
}

}  // namespace

std::span<const Target> targets() {
  static const std::vector<Target> kTargets = withSystemTargets({{"json", takeJson, jsonSeeds},
                                                                 {"store", takeStore, storeSeeds},
                                                                 {"forged", takeForgedStore, forgedStoreSeeds},
                                                                 {"names", takeName, nameSeeds},
                                                                 {"search", takeSearch, searchSeeds},
                                                                 reportTarget(),
                                                                 xspaceTarget(),
                                                                 snapshotTarget(),
                                                                 packedTarget()});
  return kTargets;
}

std::string reportEverything(const Traces& traces) {
  const ReportRequest request{traces};
  const Job job;
  const std::vector<GpuProfile> gpus = *profileGpus(request, job);
  const std::vector<ScopedEvents> scope = resolveScope(*traces, request.scope, job);
  for (const GpuProfile& gpu : gpus) {
    const TimeRange extent = GpuWork(only(traces), gpu.gpu.row).extent();
    // The windows leave out the times at which the recorder held the program up to measure counters.
    Duration judged;
    for (const TimeRange window : scope.front().windows()) {
      if (const TimeRange part = window.clippedTo(extent); !part.empty()) judged += part.length();
    }
    require(gpu.wall.total() == judged, "a GPU's time does not add up");
  }
  std::string json;
  for (const TablePtr& table :
       {kernelTree(request, job), launchTable(request, job), apiTable(request, job), memoryTable(request, job),
        liveMemoryTable(request, MemoryOwner::Line, job), rangeTree(request, job), idleTree(request, job),
        stepTable(request, job), findingTable(diagnose(request, job)),
        findingTable(diagnose(narrowed({request.traces, {.part = RunPart::SteadySteps}}, job), job))}) {
    printTable(*table, TableFormat::Json, [&](std::string_view text) { json += text; });
    printTable(*table, TableFormat::Text, [](std::string_view /*text*/) {});
  }
  return json;
}

}  // namespace warpline::fuzz
