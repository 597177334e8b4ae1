#include "importers/chrome/chrome_places.h"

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

RowId ChromePlaces::gpuOf(Process& process) {
  if (process.gpu != RowId::None) return process.gpu;
  const std::int64_t ordinal = gpuOrdinalIn(process.name);
  // TensorFlow 1 has several processes for one GPU. XLA may have one for each host's GPU 0, and may name it later.
  const bool isShared =
      ordinal != kUnknown && (contains(process.name, "/stream:") || contains(process.name, "/memcpy"));
  return process.gpu = builder_.rows().gpu(isShared ? ordinal : kFirstOtherKey + indexOf(process.row));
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
