#include "tests/support/simulator.h"

#include <algorithm>
#include <array>
#include <map>
#include <random>

namespace warpline::test {
namespace {

using Op = Program::Op;

constexpr int kStreams = 4;
constexpr std::int64_t kStart = 1'000'000;
constexpr std::int64_t kLaunchCall = 4000;
constexpr std::int64_t kOtherCall = 3000;
constexpr std::int64_t kPause = 1000;

struct Timing {
  std::int64_t callStart = 0;
  std::int64_t callEnd = 0;
  std::int64_t workStart = 0;
  /// The statement that last recorded the event that this one waits for.
  std::optional<std::size_t> record;
};

struct Simulation {
  std::vector<Timing> timings;
  std::int64_t host = kStart;
  std::array<std::int64_t, kStreams> done{};
  /// When each event is complete, and its statement.
  std::map<int, std::pair<std::int64_t, std::size_t>> events;

  explicit Simulation(const Program& program) {
    for (const Program::Statement& statement : program.statements) execute(statement);
  }

  void execute(const Program::Statement& statement) {
    Timing timing{host};
    std::int64_t& own = done.at(static_cast<std::size_t>(statement.stream));
    const auto event = events.find(statement.event);
    const std::int64_t complete = event == events.end() ? 0 : event->second.first;
    if (event != events.end()) timing.record = event->second.second;
    if (statement.op == Op::Launch) {
      const std::int64_t before = statement.stream < 2 ? std::max(done[0], done[1]) : own;
      timing.workStart = std::max(host + kLaunchCall, before + kPause);
      own = timing.workStart + statement.length;
    }
    if (statement.op == Op::Record) events[statement.event] = {own, timings.size()};
    if (statement.op == Op::StreamWaitEvent) own = std::max(own, complete);
    if (statement.op == Op::StreamSynchronize) host = std::max(host, own);
    if (statement.op == Op::EventSynchronize) host = std::max(host, complete);
    if (statement.op == Op::DeviceSynchronize) host = std::max(host, std::ranges::max(done));
    host += statement.op == Op::Host ? statement.length : statement.op == Op::Launch ? kLaunchCall : kOtherCall;
    timing.callEnd = host;
    timings.push_back(timing);
  }
};

class Profiler {
 public:
  Profiler(TraceBuilder& builder, std::optional<std::uint64_t> damage)
      : builder_(builder),
        thread_(builder.rows().thread(builder.rows().process(1, 1), 1)),
        context_(builder.rows().context(builder.rows().gpu(0), builder.rows().process(1, 1), 1)) {
    if (damage) damage_.emplace(*damage);
    builder.rows()[streamRow(0)].streamKind = StreamKind::Legacy;
    builder.rows()[streamRow(1)].streamKind = StreamKind::Blocking;
  }

  void write(const Program& program) {
    const Simulation simulation(program);
    builder_.add(builder_.rows().track(thread_, RowKind::Ranges),
                 {{kStart}, {simulation.host}, builder_.name(EventKind::Range, "run")});
    for (std::size_t i = 0; i < program.statements.size(); ++i) write(program, i, simulation.timings[i]);
  }

 private:
  RowId streamRow(int stream) { return builder_.rows().stream(context_, stream + 7); }

  void write(const Program& program, std::size_t index, const Timing& timing) {
    const Program::Statement& statement = program.statements[index];
    const auto correlation = static_cast<std::uint32_t>(index + 1);
    const TimeRange call{{timing.callStart}, {timing.callEnd}};
    if (statement.op == Op::Host)
      return add(builder_.rows().track(thread_, RowKind::Ranges), call, builder_.name(EventKind::Range, statement.name),
                 0, 0);
    add(builder_.rows().track(thread_, RowKind::Calls), call,
        builder_.name(EventKind::Call, statement.op == Op::Launch ? "cudaLaunchKernel" : statement.name), 0,
        correlation);
    if (statement.op == Op::Launch) {
      const RowId stream = streamRow(statement.stream);
      const Launch launch{.name = builder_.name(EventKind::Kernel, statement.name), .gpu = builder_.rows()[stream].gpu};
      return add(stream, {{timing.workStart}, {timing.workStart + statement.length}}, launch.name,
                 builder_.detail(launch), correlation);
    }
    Wait wait{.stream = statement.op == Op::StreamWaitEvent || statement.op == Op::StreamSynchronize
                            ? statement.stream + 7
                            : kUnknown};
    if (timing.record && (statement.op == Op::StreamWaitEvent || statement.op == Op::EventSynchronize))
      wait = {wait.stream, statement.event, program.statements[*timing.record].stream + 7,
              static_cast<std::int64_t>(*timing.record + 1)};
    if (statement.op != Op::Record)
      add(builder_.rows().track(context_, RowKind::Waits), call, builder_.name(EventKind::Wait, "Wait"),
          builder_.detail(wait), correlation);
  }

  void add(RowId row, TimeRange span, NameId name, std::uint32_t detail, std::uint32_t correlation) {
    const std::uint64_t fate = damage_ ? (*damage_)() % 16 : 15;
    const Duration shift{fate == 1 ? static_cast<std::int64_t>((*damage_)() % 600'000) - 300'000 : 0};
    if (fate != 0)
      builder_.add(row,
                   {span.start + shift, span.end + shift, name, detail, fate == 2 ? correlation / 2 : correlation});
  }

  TraceBuilder& builder_;
  RowId thread_;
  RowId context_;
  std::optional<std::mt19937_64> damage_;
};

}  // namespace

Program Program::random(std::uint64_t seed) {
  constexpr std::array kCalls{"cudaEventRecord", "cudaStreamWaitEvent", "cudaStreamSynchronize", "cudaEventSynchronize",
                              "cudaDeviceSynchronize"};
  std::mt19937_64 engine(seed);
  const auto below = [&engine](int limit) { return static_cast<int>(engine() % static_cast<std::uint64_t>(limit)); };
  const auto length = [&](int most) { return std::int64_t{1000} * (1 + below(most)); };
  Program program;
  // Every name is used, and every stream and event, so that any change applies to something.
  for (int i = 0; i < kStreams; ++i) {
    program.statements.push_back({Op::Host, "host" + std::string(1, static_cast<char>('A' + i)), length(50)});
    program.statements.push_back({Op::Launch, "kernel" + std::to_string(i), length(200), i});
    program.statements.push_back({Op::Record, kCalls[0], 0, i, i});
  }
  for (int i = 0; i < 120; ++i) {
    const int choice = i < 5 ? i : below(4) == 0 ? below(5) : 5 + below(5);
    if (choice < 5) {
      program.statements.push_back({static_cast<Op>(indexOf(Op::Record) + choice),
                                    kCalls.at(static_cast<std::size_t>(choice)), 0, below(kStreams), below(kStreams)});
    } else if (choice < 7) {
      program.statements.push_back(
          {Op::Host, "host" + std::string(1, static_cast<char>('A' + below(kStreams))), length(150)});
    } else {
      program.statements.push_back(
          {Op::Launch, "kernel" + std::to_string(below(kStreams)), length(200), below(kStreams)});
    }
  }
  return program;
}

std::int64_t Program::simulate() const {
  const Simulation simulation(*this);
  return std::max(simulation.host, std::ranges::max(simulation.done)) - kStart;
}

Traces Program::record(std::optional<std::uint64_t> damage) const {
  return build([&](TraceBuilder& builder) { Profiler(builder, damage).write(*this); });
}

}  // namespace warpline::test
