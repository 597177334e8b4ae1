#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "importers/nsys/nsys_readers.h"
#include "timeline/names/busy_frame.h"
#include "timeline/names/thread_activity.h"

namespace warpline {
namespace {

struct SampledStretch {
  TimeRange span;
  std::int64_t chain = 0;
  /// The frame that says what the thread does, if it does not just run.
  NameId activity = NameId::None;
};

/// By globalTid.
using SampledThreads = std::map<std::int64_t, std::vector<SampledStretch>>;

/// Turns stacks into nested events. A frame lasts for as long as it and all that are outside it stay the same. A
/// second row has only the frames that the time goes to, since those lie at any depth.
class SampleNester {
 public:
  SampleNester(NsysExport& file, const CallChains& chains) : file_(file), chains_(chains) {}

  void addThread(std::int64_t thread, std::vector<SampledStretch>& stretches) {
    std::ranges::stable_sort(stretches, {}, [](const SampledStretch& stretch) { return stretch.span.start; });
    thread_ = thread;
    end_ = kAllTime.start;
    for (const SampledStretch& stretch : stretches) {
      if (stretch.span.end <= end_) continue;
      const Time start = std::max(stretch.span.start, end_);
      const Stack& stack = stackOf(stretch.chain);
      std::vector<NameId> names = stack.names;
      if (stretch.activity != NameId::None) names.push_back(stretch.activity);
      if (start > end_ || stack.busy != busy_.name) {
        closeBusy();
        busy_ = {start + Duration{std::ssize(names)}, {}, stack.busy};
      }
      closeFrom(start > end_ ? 0 : std::ranges::mismatch(open_, names, {}, &RawEvent::name).in1 - open_.begin());
      // Each frame starts a nanosecond after its caller, so that frames with the same samples keep their order.
      while (open_.size() < names.size())
        open_.push_back({start + Duration{std::ssize(open_)}, {}, names[open_.size()]});
      end_ = stretch.span.end;
    }
    closeBusy();
    closeFrom(0);
  }

 private:
  struct Stack {
    /// Outermost first, without the frames that only start the program or the thread.
    std::vector<NameId> names;
    /// The frame that the time goes to, if any.
    NameId busy = NameId::None;
  };

  const Stack& stackOf(std::int64_t chain) {
    const std::span<const std::uint32_t> inward = chains_.framesOf(chain);
    const std::vector<std::uint32_t> numbers(inward.rbegin(), inward.rend());
    const auto [entry, isNew] = stacks_.try_emplace(numbers);
    Stack& stack = entry->second;
    if (!isNew) return stack;
    std::vector<StackFrame> frames(numbers.size());
    std::ranges::transform(numbers, frames.begin(),
                           [this](std::uint32_t frame) { return parseFrame(chains_.textOf(frame)); });
    const auto nameAt = [&](std::size_t depth) {
      return file_.builder.name(EventKind::SampledFrame, chains_.textOf(numbers[depth]));
    };
    const auto first =
        std::ranges::find_if(frames, [](const StackFrame& frame) { return frame.owner < FrameOwner::Framework; });
    for (std::size_t depth = first == frames.end() ? 0 : first - frames.begin(); depth < frames.size(); ++depth)
      stack.names.push_back(nameAt(depth));
    if (const std::optional<std::size_t> busy = busyFrameOf(frames)) stack.busy = nameAt(*busy);
    return stack;
  }

  void closeBusy() {
    busy_.end = end_;
    if (busy_.name != NameId::None && busy_.start < end_)
      file_.builder.add(file_.threadTrack(thread_, RowKind::Samples, file_.builder.label("Your function")), busy_);
    busy_.name = NameId::None;
  }

  void closeFrom(std::ptrdiff_t depth) {
    for (; std::ssize(open_) > depth; open_.pop_back()) {
      open_.back().end = end_;
      if (open_.back().start < end_) file_.builder.add(file_.threadTrack(thread_, RowKind::Samples), open_.back());
    }
  }

  NsysExport& file_;
  const CallChains& chains_;
  std::map<std::vector<std::uint32_t>, Stack> stacks_;
  std::int64_t thread_ = 0;
  std::vector<RawEvent> open_;
  RawEvent busy_;
  Time end_;
};

void readOwnSamples(NsysExport& file) {
  enum : std::uint8_t { kThread = 2, kChain, kActivity, kHolder };
  SampledThreads threads;
  file.database.scan(
      "WARPLINE_HOST_SAMPLES", "start end globalTid callchainId activity gilHolder", [&](const SqlRow& row) {
        SampledStretch stretch{{{row[0]}, {row[1]}}, row[kChain]};
        if (!kAllTime.contains(stretch.span.start) || !kAllTime.contains(stretch.span.end)) return;
        if (row[kActivity] > 0 && row[kActivity] < std::ssize(kActivityFrames)) {
          const std::string holder = row.has(kHolder) ? fmt::format(" held by thread {}", row[kHolder]) : "";
          stretch.activity = file.builder.name(EventKind::SampledFrame,
                                               fmt::format("{}{}", kActivityFrames.at(row.small(kActivity)), holder));
        }
        threads[row[kThread]].push_back(stretch);
      });
  SampleNester nester(file, file.chains);
  for (auto& [thread, stretches] : threads) nester.addThread(thread, stretches);
}

/// The usual time between two samples of a thread that runs, which the file does not state.
Duration samplingPeriodOf(const SampledThreads& threads) {
  std::vector<Duration> pauses;
  for (const auto& [thread, samples] : threads) {
    for (std::size_t i = 1; i < samples.size(); ++i)
      pauses.push_back(samples[i].span.start - samples[i - 1].span.start);
  }
  if (pauses.empty()) return {};
  // The longer pauses are those in which the thread slept.
  const auto quartile = pauses.begin() + std::ssize(pauses) / 4;
  std::ranges::nth_element(pauses, quartile);
  return *quartile;
}

/// Nsight Systems samples threads only while they run. A sample stands for the time that is nearest to it.
void readNsysSamples(NsysExport& file) {
  enum : std::uint8_t { kStart, kId, kThread, kCycles };
  SampledThreads threads;
  file.database.scan("COMPOSITE_EVENTS", "start id globalTid cpuCycles", [&](const SqlRow& row) {
    // A stack without cycles was taken as its thread left the CPU.
    if (const Time time{row[kStart]}; kAllTime.contains(time) && row[kCycles] != 0)
      threads[row[kThread]].push_back({{time, time}, row[kId]});
  });
  for (auto& [thread, samples] : threads)
    std::ranges::stable_sort(samples, {}, [](const SampledStretch& sample) { return sample.span.start; });
  const Duration period = samplingPeriodOf(threads);
  const CallChains chains(file.database, file.strings, CallChains::Use::Samples);
  SampleNester nester(file, chains);
  for (auto& [thread, samples] : threads) {
    Duration before = period / 2;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Time time = samples[i].span.start;
      const Duration pause = i + 1 < samples.size() ? samples[i + 1].span.start - time : period * 2;
      const bool keptRunning = pause < period * 2;
      samples[i].span = {time - before, time + (keptRunning ? pause : period) / 2};
      before = keptRunning ? pause - pause / 2 : period / 2;
    }
    nester.addThread(thread, samples);
  }
}

}  // namespace

void readHostSamples(NsysExport& file) {
  readOwnSamples(file);
  readNsysSamples(file);
}

}  // namespace warpline
