#include "app/recorder/injected/measuring_policy.h"

#include <set>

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
  return wanted_ ? Stage::Measuring : Stage::Untried;
}

bool MeasuringPolicy::lacks(const Configuration& one, std::size_t list) const {
  if (one.stage != Stage::Measuring || list >= listCount_ || one.lists[list]) return false;
  const double share = kernelTime_ > 0 ? one.nanoseconds * static_cast<double>(one.launches) / kernelTime_ : 1;
  // The first two lists give a verdict. As the budget shrinks, the first goes only to kernels that take some time, and
  // at last leaves the rest to the second.
  if (list == 0)
    return listCount_ == 1 || (spent_ * 5 < budget_ * 4 && (spent_ * 2 < budget_ || wanted_ || share >= 0.002));
  if (!one.lists[0]) return false;
  if (list == 1 || wanted_) return true;
  // The rest add detail. They go to the kernels that matter, once no new ones appear, and leave some of the budget to
  // those that are yet to come.
  return share >= 0.02 && sinceNew_ >= 2 * patience_ * configurations_.size() && spent_ * 4 < budget_ * 3;
}

bool MeasuringPolicy::mayChangeTo(std::size_t list) {
  const bool isOverdue = sinceMeasured_ > patience_ * configurations_.size();
  bool isAnyAwaited = false;
  for (auto& [key, other] : configurations_) {
    bool isAwaited = lacks(other, currentList_);
    for (std::size_t earlier = 0; earlier < list; ++earlier) isAwaited = isAwaited || lacks(other, earlier);
    if (!isAwaited || other.isDormant) continue;
    if (!isOverdue) return false;
    other.isDormant = isAnyAwaited = true;
  }
  if (isAnyAwaited) patience_ *= 2;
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
  ++sinceMeasured_;
  sinceNew_ = isNew ? 0 : sinceNew_ + 1;
  one.isDormant = false;
  kernelTime_ += one.nanoseconds;
  if (isSpent()) return {};
  if (one.stage == Stage::Untried) return {&one};
  if (!lacks(one, currentList_)) {
    std::size_t list = 0;
    while (list < listCount_ && !lacks(one, list)) ++list;
    if (list == listCount_ || (list > 0 && !mayChangeTo(list))) return {};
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
        "kernels that were launched once, or for which the budget did not suffice. Raise --counters-budget, or name "
        "them with --counters-kernel");
    say(Stage::Untried, "kernels that came after the time for counters ran out. Raise --counters-budget");
  } else {
    say(Stage::Untried, "kernels that were launched only beside other work");
    say(Stage::Measuring,
        "kernels that were launched once, since a first launch is only traced. Name them with --counters-kernel");
  }
  if (wanted_ && measured.empty() && missed.size() == 1 && missed.contains(Stage::Unwanted))
    sentences.emplace_back("No kernel matched --counters-kernel.");
  return sentences;
}

}  // namespace warpline::injected
