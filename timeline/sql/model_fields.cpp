#include "timeline/sql/model_fields.h"

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "timeline/analysis/operators/launch_sites.h"
#include "timeline/analysis/steps/step_work.h"
#include "timeline/analysis/steps/steps.h"

namespace warpline {
namespace {

class KernelPlaces {
 public:
  KernelPlaces(ReportRequest request, const Job& job)
      : request_(std::move(request)), job_(job), sites_(request_.traces->size()), steps_(request_.traces->size()) {}

  Value operatorOf(const FieldInput& kernel) {
    const LaunchSites& sites = sitesOf(kernel.traceId);
    return textOr(sites.shapes[sites.of(kernel.event.id).shape].name);
  }

  Value moduleOf(const FieldInput& kernel) {
    const LaunchSites& sites = sitesOf(kernel.traceId);
    const std::vector<std::string_view>& modules = sites.modules[sites.of(kernel.event.id).modules];
    return modules.empty() ? Value() : textOr(modules.back());
  }

  Value stepOf(const FieldInput& kernel) {
    std::vector<std::uint32_t>& numbers = steps_[indexOf(kernel.traceId)];
    if (numbers.empty()) numbers = stepNumbersOf(kernel.traceId);
    const std::int64_t number = numbers[indexOf(kernel.event.id)];
    return number == 0 ? Value() : Value(number);
  }

 private:
  const LaunchSites& sitesOf(TraceId id) {
    const LaunchSites*& sites = sites_[indexOf(id)];
    if (sites == nullptr) sites = &launchSitesOf(*request_.traces, id, job_);
    return *sites;
  }

  /// By EventId. Steps count from 1, so 0 stands for none.
  [[nodiscard]] std::vector<std::uint32_t> stepNumbersOf(TraceId id) const {
    const Trace& trace = (*request_.traces)[id];
    std::vector<std::uint32_t> numbers(trace.launchedCount());
    const StepsPtr steps = findSteps(*request_.traces, id, request_.scope, job_);
    StepWork work(trace);
    std::uint32_t number = 0;
    for (const Step& step : steps->all) {
      job_.throwIfCanceled();
      ++number;
      work.forEach(step, [&](const Event& kernel) { numbers[indexOf(kernel.id)] = number; });
    }
    return numbers;
  }

  ReportRequest request_;
  const Job& job_;
  /// Both are by TraceId.
  std::vector<const LaunchSites*> sites_;
  std::vector<std::vector<std::uint32_t>> steps_;
};

}  // namespace

std::vector<EventField> modelFields(const ReportRequest& request, const Job& job) {
  const auto places = std::make_shared<KernelPlaces>(request, job);
  const auto field = [&places](ColumnInfo info, Value (KernelPlaces::*read)(const FieldInput&)) {
    return EventField{.info = info, .kinds = {EventKind::Kernel}, .value = [places, read](const FieldInput& kernel) {
                        return ((*places).*read)(kernel);
                      }};
  };
  return {field({"operator", "Operator", ColumnType::Text}, &KernelPlaces::operatorOf),
          field({"module", "Module", ColumnType::Text}, &KernelPlaces::moduleOf),
          field({"step", "Step", ColumnType::Id}, &KernelPlaces::stepOf)};
}

}  // namespace warpline
