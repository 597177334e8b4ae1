#include "timeline/store/trace_builder.h"

#include <algorithm>
#include <cmath>

#include "timeline/base/text.h"
#include "timeline/store/store_assembler.h"

namespace warpline {

TraceBuilder::TraceBuilder(TraceFormat format, const LoadOptions& load) : format_(format), load_(load) {
  format.key.copy(facts_.format.data(), facts_.format.size() - 1);
}

NameId TraceBuilder::name(EventKind kind, std::string_view fullText, std::string_view shortText) {
  if (fullText.size() > kLongestText) {
    report(Problem::LongText, fullText);
    return names_.intern(kind, oneLine(toValidUtf8(fullText.substr(0, kLongestText)), kLongestText / 4));
  }
  if (const NameId known = names_.find(kind, fullText); known != NameId::None) return known;
  if (!isValidUtf8(fullText)) report(Problem::BadText, fullText);
  return names_.intern(kind, toValidUtf8(fullText), toValidUtf8(shortText));
}

RowId TraceBuilder::counter(RowId parent, std::string_view title, CounterUnit unit) {
  const RowId row = rows_.track(parent, RowKind::Counter, label(title));
  counterUnits_.emplace(row, unit);
  return row;
}

void TraceBuilder::addSample(RowId counter, Sample sample) {
  if (!std::isfinite(sample.value)) {
    report(Problem::NotFinite, text(rows_[counter].label));
    return;
  }
  samples_.add(counter, sample);
  noteStart(sample.time, sample.time);
}

void TraceBuilder::report(Problem problem, std::string_view example, std::uint64_t count) {
  constexpr std::size_t kLongestExample = 400;
  Diagnostic& diagnostic = diagnostics_[problem];
  if (diagnostic.problem != problem) diagnostic.examples.fill(NameId::None);
  diagnostic.problem = problem;
  diagnostic.count += count;
  auto vacant = std::ranges::find(diagnostic.examples, NameId::None);
  if (example.empty() || vacant == diagnostic.examples.end()) return;
  const std::string text = oneLine(toValidUtf8(trimmed(example).substr(0, 4 * kLongestExample + 4)), kLongestExample);
  const NameId name = names_.intern(EventKind::Label, text);
  if (std::find(diagnostic.examples.begin(), vacant, name) == vacant) *vacant = name;
}

void TraceBuilder::setWallClock(std::int64_t origin) {
  facts_.wallClockOrigin = origin;
  facts_.hasWallClock = kAllTime.contains({origin}) ? 1 : 0;
}

Time TraceBuilder::latestStart() const {
  const TimeValidator validator(sampledStarts_);
  Time latest = kAllTime.start;
  for (const Time start : sampledStarts_) {
    if (!validator.checkInstant(start)) latest = std::max(latest, start);
  }
  return latest;
}

void TraceBuilder::sampleStart(Time start) {
  constexpr std::size_t kMostSamples = 1 << 16;
  if (sampledStarts_.size() == kMostSamples) {
    for (std::size_t i = 0; i < kMostSamples / 2; ++i) sampledStarts_[i] = sampledStarts_[2 * i];
    sampledStarts_.resize(kMostSamples / 2);
    sampleStride_ *= 2;
  }
  sampledStarts_.push_back(start);
}

void TraceBuilder::finish(const Path& store, Job& job) { StoreAssembler(*this, job).write(store); }

}  // namespace warpline
