#include "importers/chrome/chrome_places.h"

#include <algorithm>
#include <set>

#include "importers/chrome/gpu_arguments.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

/// Keys of rows that have no number of their own, or not yet, start here.
constexpr std::int64_t kFirstOtherKey = std::numeric_limits<std::int64_t>::min();

std::int64_t gpuOrdinalIn(const std::string& name) {
  const std::size_t at = lowerCase(name).find("gpu:");
  return at == std::string::npos ? kUnknown : numberIn(std::string_view(name).substr(at));
}

/// Where the last number of a pid such as "[TP01] 0" starts.
std::size_t lastNumberAt(std::string_view pid) { return pid.find_last_not_of("0123456789") + 1; }

/// What tools that merge ranks put before a pid, or "rank 3" from a process's name. Empty if there is neither.
std::string rankMarkOf(std::string_view pid, const std::string& name) {
  if (const std::string_view mark = pid.substr(0, lastNumberAt(pid)); numberIn(mark) != kUnknown)
    return std::string(mark);
  const std::size_t at = lowerCase(name).find("rank");
  const std::int64_t rank = at == std::string::npos ? kUnknown : numberIn(std::string_view(name).substr(at, 12));
  return rank == kUnknown ? "" : "rank " + std::to_string(rank);
}

}  // namespace

std::int64_t ChromePlaces::keyOf(std::string_view id, std::int64_t& number) {
  if (const std::optional<std::int64_t> parsed = parseScaled(trimmed(id), 0); parsed && kAllTime.contains({*parsed}))
    return number = *parsed;
  number = kUnknown;
  return textKeys_.emplace(id, kFirstOtherKey + std::ssize(textKeys_)).first->second;
}

ChromePlaces::Process& ChromePlaces::process(std::string_view pid) {
  std::int64_t number = 0;
  const std::int64_t key = keyOf(pid, number);
  const auto [entry, isNew] = processes_.try_emplace(key);
  if (isNew) entry->second = {builder_.rows().process(key, number), std::string(key == number ? "" : pid)};
  return entry->second;
}

ChromePlaces::Thread& ChromePlaces::thread(std::string_view pid, std::string_view tid) {
  if (lastThread_ != nullptr && tid == lastTid_ && pid == lastPid_) return *lastThread_;
  Process& owner = process(pid);
  std::int64_t number = 0;
  const std::int64_t key = keyOf(tid, number);
  const RowId row = builder_.rows().thread(owner.row, key);
  Thread*& found = threadOfRow_[row];
  if (found == nullptr) {
    builder_.rows()[row].number = number;
    found = &threads_.emplace_back(Thread{&owner, row, std::string(key == number ? "" : tid)});
  }
  lastPid_ = pid;
  lastTid_ = tid;
  return *(lastThread_ = found);
}

RowId ChromePlaces::track(Thread& thread, RowKind kind) {
  RowId& row = thread.tracks.at(indexOf(kind));
  if (row == kRootRow) row = builder_.rows().track(thread.row, kind);
  return row;
}

bool ChromePlaces::isGpu(const Process& process) {
  // TensorFlow 1 also names the host's side of a GPU's operators after it, but under a job.
  return gpuOrdinalIn(process.name) != kUnknown &&
         (!contains(process.name, "/job:") || contains(process.name, "/stream:"));
}

bool ChromePlaces::isXlaHost(std::string_view pid) {
  const std::string& name = process(pid).name;
  return name.empty() ? pid == "701" || pid == "501" : contains(name, "/host:");
}

RowId ChromePlaces::gpuOf(Process& process) {
  if (process.gpu != RowId::None) return process.gpu;
  const std::int64_t ordinal = gpuOrdinalIn(process.name);
  // TensorFlow 1 has several processes for one GPU. XLA may have one for each host's GPU 0, and may name it later.
  const bool isShared =
      ordinal != kUnknown && (contains(process.name, "/stream:") || contains(process.name, "/memcpy"));
  return process.gpu = builder_.rows().gpu(isShared ? ordinal : kFirstOtherKey + indexOf(process.row));
}

RowId ChromePlaces::gpuAt(std::string_view pid, std::int64_t device) {
  bool isTaken = false;
  for (const GpuPlace& place : gpus_) {
    if (place.device == device && place.pid == pid) return place.row;
    isTaken = isTaken || place.device == device;
  }
  // A peer copy is drawn under the device that made it, whichever it names.
  const bool isSecond = isTaken && std::ranges::count(gpus_, pid, &GpuPlace::pid) == 0 && pid != std::to_string(device);
  const RowId row = builder_.rows().gpu(isSecond ? kFirstOtherKey + indexOf(process(pid).row) : device);
  builder_.rows()[row].number = device;
  constexpr std::size_t kMostPlaces = 4096;
  if (gpus_.size() < kMostPlaces) gpus_.push_back({std::string(pid), device, row});
  return row;
}

RowId ChromePlaces::gpuAt(std::string_view pid) {
  const auto place = std::ranges::find(gpus_, pid, &GpuPlace::pid);
  if (place != gpus_.end()) return place->row;
  const std::int64_t device = numberIn(pid.substr(lastNumberAt(pid) < pid.size() ? lastNumberAt(pid) : 0));
  return lastNumberAt(pid) == 0 ? builder_.rows().gpu(device) : gpuAt(pid, device);
}

void ChromePlaces::matchRanks() {
  RowTree& rows = builder_.rows();
  std::map<RowId, std::string_view> textPids;
  for (const auto& [pid, key] : textKeys_) {
    if (const auto found = processes_.find(key); found != processes_.end()) textPids[found->second.row] = pid;
  }
  std::map<std::string, std::set<RowId>> callers;
  for (const Thread& thread : threads_) {
    if (thread.tracks.at(indexOf(RowKind::Calls)) != kRootRow)
      callers[rankMarkOf(textPids[thread.process->row], thread.process->name)].insert(thread.process->row);
  }
  std::map<RowId, RowId> owners;
  for (const GpuPlace& place : gpus_) {
    if (const RowId first = rows.gpu(place.device); first != place.row) {
      rows.describe(place.row) = rows.describe(first);
      rows.describe(place.row).row = place.row;
      rows[place.row].label = rows[first].label;
    }
    std::int64_t number = 0;
    const auto named = processes_.find(keyOf(place.pid, number));
    const std::string mark = rankMarkOf(place.pid, named == processes_.end() ? "" : named->second.name);
    if (!mark.empty() && callers[mark].size() == 1) owners[place.row] = *callers[mark].begin();
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Row& row = rows[idAt<RowId>(i)];
    if (row.kind == RowKind::Context && owners.contains(row.parent)) row.process = owners[row.parent];
  }
}

void ChromePlaces::applyNames() {
  RowTree& rows = builder_.rows();
  for (const auto& [key, process] : processes_) {
    builder_.setLabel(process.row, process.name);
    if (process.gpu == RowId::None) continue;
    const std::int64_t ordinal = gpuOrdinalIn(process.name);
    rows[process.gpu].number = ordinal != kUnknown ? ordinal : std::max<std::int64_t>(rows[process.row].number - 1, 0);
  }
  for (const Thread& thread : threads_) {
    // PyTorch writes "thread 4784 (pt_autograd_0)", and the header shows the id anyway.
    std::string_view name = trimmed(thread.name);
    const std::string prefix = "thread " + std::to_string(rows[thread.row].number) + " (";
    if (name.starts_with(prefix) && name.ends_with(')'))
      name = name.substr(prefix.size(), name.size() - prefix.size() - 1);
    builder_.setLabel(thread.row, name);
  }
}

}  // namespace warpline
