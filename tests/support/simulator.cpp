#include "tests/support/simulator.h"

#include <algorithm>
#include <array>
#include <map>
#include <random>

namespace warpline::test {
namespace {

using Op = Program::Op;

constexpr int kWorkingStreams = 4;
constexpr int kStreams = 5;
constexpr int kManyStreams = 64;
constexpr int kGraphNodes = 3;
constexpr std::int64_t kStart = 1'000'000;
constexpr std::int64_t kLaunchCall = 4000;
constexpr std::int64_t kOtherCall = 3000;
constexpr std::int64_t kPause = 1000;
constexpr std::int64_t kWakeUp = 10'000;
constexpr std::int64_t kPageableRate = 10;
constexpr std::int64_t kStagedBytes = 64 << 10;

constexpr bool isBlocking(int stream) { return stream == 1 || (stream >= kStreams && stream % 2 == 1); }

struct Span {
  std::int64_t start = 0;
  std::int64_t end = 0;
};

struct Timing {
  Span call;
  std::vector<Span> work;
  /// The statement that last recorded the event that this one waits for.
  std::optional<std::size_t> record;
};

class Simulation {
 public:
  explicit Simulation(const Program& program) : program_(program) {
    for (const Program::Statement& statement : program.statements) execute(statement);
  }

  [[nodiscard]] const Timing& timingOf(std::size_t statement) const { return timings_[statement]; }
  [[nodiscard]] std::int64_t hostEnd() const { return host_; }
  [[nodiscard]] std::int64_t end() const { return std::max(host_, std::ranges::max(done_)); }

 private:
  /// The legacy stream and the blocking ones wait for each other.
  [[nodiscard]] std::int64_t readyAt(int stream) const {
    std::int64_t ready = std::max(done_.at(stream), isBlocking(stream) ? done_[0] : 0);
    for (int other = 1; stream == 0 && other < kManyStreams; ++other) {
      if (isBlocking(other)) ready = std::max(ready, done_.at(other));
    }
    return ready;
  }

  Span enqueue(int stream, std::int64_t earliest, std::int64_t length, std::int64_t pause = kPause) {
    const std::int64_t start = std::max(earliest, readyAt(stream) + pause);
    lastWork_.at(stream) = {start, start + length};
    done_.at(stream) = start + length;
    return lastWork_.at(stream);
  }

  Span enqueueEarly(int stream, std::int64_t earliest, std::int64_t length) {
    const Span before = lastWork_.at(stream);
    const std::int64_t start = std::max(earliest, before.start + 1);
    if (start >= before.end || before.end != readyAt(stream)) return enqueue(stream, earliest, length);
    lastWork_.at(stream) = {start, before.end + length};
    done_.at(stream) = before.end + length;
    return lastWork_.at(stream);
  }

  void launch(const Program::Statement& statement, Timing& timing) {
    const bool isLaterNode = program_.capturesBursts && statement.isInBurst && wasInBurst_;
    timing.work = {enqueue(statement.stream, host_ + kLaunchCall, statement.length, isLaterNode ? 300 : kPause)};
    host_ += isLaterNode ? 1000 : kLaunchCall;
  }

  void upload(const Program::Statement& statement, Timing& timing) {
    const bool isPinned = program_.pinnedRate > 0;
    const std::int64_t length = statement.length / (isPinned ? program_.pinnedRate : kPageableRate);
    const Span copy = enqueue(statement.stream, host_ + kLaunchCall, length);
    timing.work = {copy};
    const bool isStaged = statement.length < kStagedBytes;
    host_ = isPinned && !program_.keepsMemcpy ? host_ + kLaunchCall : (isStaged ? copy.start : copy.end) + 1000;
  }

  void execute(const Program::Statement& statement) {
    Timing timing{{host_}};
    const auto event = events_.find(statement.event);
    const std::int64_t complete = event == events_.end() ? 0 : event->second.first;
    if (event != events_.end()) timing.record = event->second.second;
    const auto waitUntil = [this](std::int64_t time) { host_ = std::max(host_, time) + kOtherCall; };
    switch (statement.op) {
      case Op::Host:
        host_ += program_.capturesBursts && statement.isInBurst ? 0 : statement.length;
        break;
      case Op::ProfilerStall:
        host_ += statement.length;
        break;
      case Op::Launch:
        launch(statement, timing);
        break;
      case Op::DependentLaunch:
        host_ += kLaunchCall;
        timing.work = {enqueueEarly(statement.stream, host_, statement.length)};
        break;
      case Op::GraphLaunch:
        host_ += kLaunchCall;
        timing.work = {enqueue(statement.stream, host_, statement.length)};
        for (int i = 1; i < kGraphNodes; ++i)
          timing.work.push_back(enqueueEarly(statement.stream, host_, statement.length));
        break;
      case Op::Upload:
        upload(statement, timing);
        break;
      case Op::Record:
        // A record is work in its stream, so one in the legacy stream holds all blocking streams up.
        done_.at(statement.stream) = readyAt(statement.stream);
        events_[statement.event] = {done_.at(statement.stream), timings_.size()};
        waitUntil(0);
        break;
      case Op::StreamWaitEvent:
        done_.at(statement.stream) = std::max(done_.at(statement.stream), complete);
        waitUntil(0);
        break;
      case Op::StreamSynchronize:
      case Op::Poll:
        waitUntil(readyAt(statement.stream));
        break;
      case Op::EventSynchronize:
        waitUntil(complete);
        break;
      case Op::WaitThroughThread:
        host_ += kWakeUp;
        waitUntil(complete);
        host_ += kWakeUp;
        break;
      case Op::DeviceSynchronize:
        waitUntil(std::ranges::max(done_));
        break;
    }
    timing.call.end = host_;
    timings_.push_back(timing);
    wasInBurst_ = statement.isInBurst;
  }

  const Program& program_;
  std::vector<Timing> timings_;
  std::int64_t host_ = kStart;
  std::array<std::int64_t, kManyStreams> done_{};
  std::array<Span, kManyStreams> lastWork_{};
  /// When each event is complete, and its statement.
  std::map<int, std::pair<std::int64_t, std::size_t>> events_;
  bool wasInBurst_ = false;
};

std::string_view callOf(const Program::Statement& statement) {
  const std::map<Op, std::string_view> calls{
      {Op::Launch, "cudaLaunchKernel"},     {Op::DependentLaunch, "cudaLaunchKernelExC"},
      {Op::GraphLaunch, "cudaGraphLaunch"}, {Op::Upload, "cudaMemcpy"},
      {Op::Poll, "cuStreamQuery"},          {Op::WaitThroughThread, "cuEventSynchronize"}};
  return calls.contains(statement.op) ? calls.at(statement.op) : statement.name;
}

class Profiler {
 public:
  Profiler(TraceBuilder& builder, Program::Damage damage, std::uint64_t seed)
      : builder_(builder),
        process_(builder.rows().process(1, 1)),
        thread_(builder.rows().thread(process_, 1)),
        context_(builder.rows().context(builder.rows().gpu(0), process_, 1)),
        damage_(damage),
        fates_(seed) {}

  void write(const Program& program) {
    const Simulation simulation(program);
    addRange({kStart, simulation.hostEnd()}, "run");
    const std::vector<Program::Statement>& statements = program.statements;
    for (std::size_t i = 0, burst = 0; i < statements.size(); ++i) {
      write(program, i, simulation.timingOf(i));
      if (!statements[i].isInBurst) {
        burst = i + 1;
      } else if (i + 1 == statements.size() || !statements[i + 1].isInBurst) {
        addRange({simulation.timingOf(burst).call.start, simulation.timingOf(i).call.end}, "burst");
      }
    }
  }

 private:
  RowId streamRow(int stream) {
    const RowId row = builder_.rows().stream(context_, stream + 7);
    if (stream == 0) builder_.rows()[row].streamKind = StreamKind::Legacy;
    if (isBlocking(stream)) builder_.rows()[row].streamKind = StreamKind::Blocking;
    return row;
  }

  void addRange(Span span, std::string_view name) {
    builder_.add(builder_.rows().track(thread_, RowKind::Ranges),
                 {{span.start}, {span.end}, builder_.name(EventKind::Range, name)});
  }

  void writeWork(const Program::Statement& statement, Span span, std::uint32_t correlation) {
    const RowId stream = streamRow(statement.stream);
    if (statement.op == Op::Upload) {
      const Transfer transfer{.bytes = statement.length, .source = MemoryKind::Pageable, .target = MemoryKind::Device};
      return add(stream, span, builder_.name(EventKind::Copy, "Memcpy HtoD"), builder_.detail(transfer), correlation);
    }
    const Launch launch{.name = builder_.name(EventKind::Kernel, statement.name), .gpu = builder_.rows()[stream].gpu};
    add(stream, span, launch.name, builder_.detail(launch), correlation);
  }

  void write(const Program& program, std::size_t index, const Timing& timing) {
    const Program::Statement& statement = program.statements[index];
    const auto correlation = static_cast<std::uint32_t>(index + 1);
    RowTree& rows = builder_.rows();
    Span call = timing.call;
    if (statement.op == Op::ProfilerStall) {
      builder_.add(rows.track(rows.thread(rows.process(-1, -1), 0), RowKind::Overhead),
                   {{call.start}, {call.end}, builder_.name(EventKind::Overhead, "Activity Buffer Request")});
    }
    if (statement.op == Op::Host || statement.op == Op::ProfilerStall) return addRange(call, statement.name);
    RowId caller = thread_;
    if (statement.op == Op::WaitThroughThread) {
      add(rows.track(thread_, RowKind::OsCalls), call, builder_.name(EventKind::OsCall, "pthread_cond_wait"), 0, 0);
      caller = rows.thread(process_, 2);
      call = {call.start + kWakeUp, call.end - kWakeUp};
    }
    add(rows.track(caller, RowKind::Calls), call, builder_.name(EventKind::Call, callOf(statement)), 0, correlation);
    for (const Span work : timing.work) writeWork(statement, work, correlation);
    if (!timing.work.empty() || statement.op == Op::Record) return;

    const bool isOfStream =
        statement.op == Op::StreamWaitEvent || statement.op == Op::StreamSynchronize || statement.op == Op::Poll;
    const bool isOfEvent = statement.op == Op::StreamWaitEvent || statement.op == Op::EventSynchronize ||
                           statement.op == Op::WaitThroughThread;
    Wait wait{.stream = isOfStream ? statement.stream + 7 : kUnknown};
    if (timing.record && isOfEvent)
      wait = {wait.stream, statement.event, program.statements[*timing.record].stream + 7,
              static_cast<std::int64_t>(*timing.record + 1)};
    add(rows.track(context_, RowKind::Waits), call, builder_.name(EventKind::Wait, "Wait"), builder_.detail(wait),
        correlation);
  }

  void add(RowId row, Span span, NameId name, std::uint32_t detail, std::uint32_t correlation) {
    enum class Fate : std::uint8_t { Lost, Shifted, Misnumbered, Kept };
    Fate fate = Fate::Kept;
    if (damage_ == Program::Damage::LostRecords && fates_() % 150 == 0) fate = Fate::Lost;
    if (damage_ == Program::Damage::LostAndWrongRecords) fate = idAt<Fate>(std::min<std::uint64_t>(fates_() % 16, 3));
    const std::int64_t shift = fate == Fate::Shifted ? static_cast<std::int64_t>(fates_() % 600'000) - 300'000 : 0;
    if (fate != Fate::Lost)
      builder_.add(row, {{span.start + shift},
                         {span.end + shift},
                         name,
                         detail,
                         fate == Fate::Misnumbered ? correlation / 2 : correlation});
  }

  TraceBuilder& builder_;
  RowId process_;
  RowId thread_;
  RowId context_;
  Program::Damage damage_;
  std::mt19937_64 fates_;
};

/// Writes a random program.
class Author {
 public:
  explicit Author(std::uint64_t seed) : engine_(seed) {}

  Program write(Program::Repertoire repertoire) {
    // Every name is used, and every stream and event, so that any change applies to something.
    for (int i = 0; i < kWorkingStreams; ++i) {
      add({Op::Host, hostName(i), length(50)});
      add({Op::Launch, "kernel" + std::to_string(i), length(200), i});
      add({Op::Record, kCalls[0], 0, i, i});
    }
    for (int i = 0; i < 120; ++i) {
      if (repertoire == Program::Repertoire::All && i % 5 == 4) addRarer(i / 5 % 8);
      for (int j = 0; repertoire == Program::Repertoire::ManyStreams && i % 20 == 10 && j < 50; ++j)
        add({Op::Launch, kernelName(), length(200), kStreams + below(kManyStreams - kStreams)});
      const int choice = i < 5 ? i : below(4) == 0 ? below(5) : 5 + below(5);
      if (choice < 5) {
        add({idAt<Op>(indexOf(Op::Record) + choice), kCalls.at(choice), 0, below(kStreams), below(kWorkingStreams)});
      } else if (choice < 7) {
        add({Op::Host, hostName(below(kWorkingStreams)), length(150)});
      } else {
        add({Op::Launch, kernelName(), length(200), below(kWorkingStreams)});
      }
      // A trace gives the stream of a record only where something waits for it, and with many blocking streams one
      // in the legacy stream matters even if nothing does.
      if (repertoire == Program::Repertoire::ManyStreams && choice == 0)
        add({Op::StreamWaitEvent, kCalls[1], 0, kWorkingStreams, program_.statements.back().event});
    }
    return std::move(program_);
  }

 private:
  static constexpr std::array kCalls{"cudaEventRecord", "cudaStreamWaitEvent", "cudaStreamSynchronize",
                                     "cudaEventSynchronize", "cudaDeviceSynchronize"};

  int below(int limit) { return static_cast<int>(engine_() % static_cast<std::uint64_t>(limit)); }
  std::int64_t length(int most) { return std::int64_t{1000} * (1 + below(most)); }
  std::string kernelName() { return "kernel" + std::to_string(below(kWorkingStreams)); }
  static std::string hostName(int number) { return "host" + std::string(1, static_cast<char>('A' + number)); }
  void add(Program::Statement statement) { program_.statements.push_back(std::move(statement)); }

  /// A wait that does not wait leaves no trace, so each of those that must be inferred gets a long kernel before it.
  void addRarer(int which) {
    const int stream = below(kWorkingStreams);
    if (which < 4) add({Op::Launch, kernelName(), 300'000 + length(300), stream});
    if (which == 0) add({Op::DependentLaunch, kernelName(), length(100), stream});
    if (which == 1) add({Op::Poll, {}, 0, stream});
    if (which == 2) {
      add({Op::Record, kCalls[0], 0, stream, stream});
      add({Op::WaitThroughThread, {}, 0, 0, stream});
    }
    if (which == 3) add({Op::Upload, {}, 32'000, stream});
    if (which == 4) add({Op::Upload, {}, 1000 * length(4), stream});
    if (which == 5) add({Op::GraphLaunch, kernelName(), length(100), stream});
    if (which == 6) add({Op::ProfilerStall, hostName(stream), 300'000});
    for (int i = 0; which == 7 && i < 30; ++i) {
      if (i > 0) add({.op = Op::Host, .name = "dispatch", .length = length(20), .isInBurst = true});
      add({.op = Op::Launch, .name = kernelName(), .length = length(4), .stream = stream, .isInBurst = true});
    }
  }

  std::mt19937_64 engine_;
  Program program_;
};

}  // namespace

Program Program::random(std::uint64_t seed, Repertoire repertoire) { return Author(seed).write(repertoire); }

std::int64_t Program::simulate() const { return Simulation(*this).end() - kStart; }

Traces Program::record(Damage damage, std::uint64_t seed) const {
  return build([&](TraceBuilder& builder) { Profiler(builder, damage, seed).write(*this); });
}

}  // namespace warpline::test
