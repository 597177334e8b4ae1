#include "app/recorder/injected/measuring_policy.h"

#include <cmath>
#include <set>
#include <utility>

#include "timeline/base/text.h"
#include "timeline/names/kernel_class.h"
#include "timeline/names/kernel_name.h"

namespace warpline::injected {

MeasuringPolicy::MeasuringPolicy(const spool::Plan& plan) : budget_(plan.counters.budget) {
  if (!plan.measuredKernels.empty()) wanted_.emplace(plan.measuredKernels);
}

MeasuringPolicy::Stage MeasuringPolicy::firstStageOf(const std::string& name) const {
  // The matcher recurses for each character, on a stack that is the program's.
  constexpr std::size_t kLongestMatched = 1000;
  if (wanted_ && !std::regex_search(shortKernelName(name).substr(0, kLongestMatched), *wanted_) &&
      !std::regex_search(name.substr(0, kLongestMatched), *wanted_))
    return Stage::Unwanted;
  if (kernelClassOf(name) == KernelClass::Communication) return Stage::Communicates;
  return Stage::Untried;
}

bool MeasuringPolicy::lacks(const Configuration& one, std::size_t list) const {
  if (one.stage != Stage::Measuring || list >= listCount_ || one.lists[list]) return false;
  const double share = kernelTime_ > 0 ? one.nanoseconds * static_cast<double>(one.launches) / kernelTime_ : 1;
  // The first two lists give a verdict. A kernel that has only begun to run is weighed by one launch.
  constexpr double kHeavyShare = 0.1;
  const double weight = std::max(share, longestKernel_ > 0 ? 4 * kHeavyShare * one.nanoseconds / longestKernel_ : 0);
  const double spent = std::chrono::duration<double>(spent_) / budget_;
  if (list < 2) return wanted_ || one.lists.any() || weight >= kHeavyShare * std::pow(spent, 4);
  if (!one.lists[0] || !one.lists[1]) return false;
  if (wanted_) return true;
  // The rest add detail. They go to the kernels that matter, once no new ones appear, and leave some of the budget to
  // those that are yet to come.
  return share >= 0.02 && sinceNew_ >= std::max<std::size_t>(2 * patience_ * configurations_.size(), 32) &&
         spent_ * 2 < budget_;
}

/// `period` is how many launches it has taken the configuration that asks to come again.
bool MeasuringPolicy::mayChangeTo(std::size_t list, std::size_t period) {
  const bool isOverdue =
      sinceMeasured_ >= patience_ * std::max(period, std::min(sinceNew_, configurations_.size()) / 2);
  bool isAnyAwaited = false;
  for (auto& [key, other] : configurations_) {
    bool isAwaited = lacks(other, currentList_);
    for (std::size_t earlier = 0; earlier < list; ++earlier) isAwaited = isAwaited || lacks(other, earlier);
    if (!isAwaited || other.isDormant) continue;
    if (!isOverdue) return false;
    other.isDormant = isAnyAwaited = true;
  }
  if (isAnyAwaited && period > 1) patience_ *= 2;
  return true;
}

MeasuringPolicy::Choice MeasuringPolicy::choose(const Key& key, std::string_view symbol) {
  const auto [entry, isNew] = configurations_.try_emplace(key);
  Configuration& one = entry->second;
  if (isNew) {
    one.name = demangle(symbol).value_or(std::string(symbol));
    one.stage = firstStageOf(one.name);
  }
  ++one.launches;
  ++launches_;
  const std::size_t period = launches_ - std::exchange(one.lastLaunch, launches_);
  ++sinceMeasured_;
  sinceNew_ = isNew ? 0 : sinceNew_ + 1;
  one.isDormant = false;
  kernelTime_ += one.nanoseconds;
  if (isSpent()) return {};
  if (one.stage == Stage::Untried) return {.configuration = &one, .isTimeToSample = true};
  const Choice nothing{.isTimeToSample = sinceMeasured_ > 4 * patience_ * configurations_.size()};
  // A model's first step repeats its layers between new kernels, before the heavy ones of its backward pass have come.
  // A program with few kernels cannot waste the budget so, and may launch each only a few times.
  constexpr std::size_t kFewKernels = 12;
  if (!wanted_ && configurations_.size() > kFewKernels && sinceNew_ < period) return nothing;
  if (!lacks(one, currentList_)) {
    std::size_t list = 0;
    while (list < listCount_ && !lacks(one, list)) ++list;
    if (list == listCount_ || !mayChangeTo(list, period)) return nothing;
    currentList_ = list;
  }
  sinceMeasured_ = 0;
  return {&one, currentList_};
}

void MeasuringPolicy::noteCrowding(Configuration& configuration) {
  constexpr int kMostCrowdings = 3;
  if (++configuration.crowdings == kMostCrowdings) configuration.stage = Stage::NeverAlone;
}

void MeasuringPolicy::noteDuration(Configuration& configuration, double nanoseconds) {
  kernelTime_ += (nanoseconds - configuration.nanoseconds) * static_cast<double>(configuration.launches);
  configuration.nanoseconds = nanoseconds;
  longestKernel_ = std::max(longestKernel_, nanoseconds);
}

std::vector<std::string> MeasuringPolicy::omissions() const {
  std::set<std::string> measured;
  std::map<Stage, std::set<std::string>> missed;
  for (const auto& [key, one] : configurations_) {
    if (one.lists.any()) measured.insert(one.name);
  }
  for (const auto& [key, one] : configurations_) {
    if (!measured.contains(one.name)) missed[one.stage].insert(shortKernelName(one.name));
  }
  std::vector<std::string> sentences;
  const auto say = [&](Stage stage, const std::string& why) {
    if (missed.contains(stage))
      sentences.push_back("No counters for " + why + ": " + oneLine(joined(missed[stage], ", "), 140) + ".");
  };
  say(Stage::Communicates, "kernels that communicate, since measuring could hang them");
  say(Stage::NeverEnded,
      "kernels that ran for over 0.2 s or waited for something. If they wait for nothing, name them with "
      "--counters-kernel");
  say(Stage::NeverAlone, "kernels before which the GPU never came to rest");
  if (spent_ * 2 >= budget_) {
    say(Stage::Measuring,
        "kernels that were launched once, or that took too little time for the budget. Raise --counters-budget, or "
        "name them with --counters-kernel");
    say(Stage::Untried, "kernels that came after the time for counters ran out. Raise --counters-budget");
  } else {
    say(Stage::Untried, "kernels that were launched only beside other work");
    say(Stage::Measuring,
        "kernels that were launched once or took little time. A first launch is only a trial against hangs");
  }
  if (wanted_ && measured.empty() && missed.size() == 1 && missed.contains(Stage::Unwanted))
    sentences.emplace_back("No kernel matched --counters-kernel.");
  return sentences;
}

}  // namespace warpline::injected
