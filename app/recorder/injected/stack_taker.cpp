#include "app/recorder/injected/stack_taker.h"

#include <dlfcn.h>
#include <elf.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>

#include "app/recorder/injected/guarded.h"
#include "timeline/names/call_kind.h"

namespace warpline::injected {
namespace {

using Unwind = int(void**, int);

/// libunwind is twenty times as fast as the C library. It is loaded apart from all else, or it would take over the
/// program's exceptions.
Unwind* fastestUnwinder() {
  void* library = ::dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? &::backtrace : findFunction<Unwind>(library, "unw_backtrace");
}

template <typename Item>
std::string_view bytesOf(std::span<const Item> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

/// Several times as fast as the standard library's hash of the same bytes.
std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 32;
}

std::uint64_t bitsOf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

std::pair<std::uint64_t, std::uint64_t> moduleChanges() {
  std::pair<std::uint64_t, std::uint64_t> changes;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
        *static_cast<decltype(changes)*>(result) = {info->dlpi_adds, info->dlpi_subs};
        return 1;
      },
      &changes);
  return changes;
}

struct ModuleImage {
  std::string path;
  std::string buildId;
  std::uintptr_t bias = 0;
  std::vector<std::pair<std::uintptr_t, std::uintptr_t>> code;
};

std::string buildIdIn(std::string_view notes, std::size_t alignment) {
  const auto aligned = [&](std::size_t size) { return (size + alignment - 1) / alignment * alignment; };
  for (ElfW(Nhdr) note{}; notes.size() >= sizeof note;) {
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t start = std::min(aligned(sizeof note + note.n_namesz), notes.size());
    if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note).starts_with("GNU"))
      return spool::hexadecimal(notes.substr(start, note.n_descsz));
    notes.remove_prefix(std::min(aligned(start + note.n_descsz), notes.size()));
  }
  return {};
}

ModuleImage imageOf(const dl_phdr_info& info) {
  std::error_code ignored;
  // The program itself has no name here.
  ModuleImage image{
      std::filesystem::weakly_canonical(*info.dlpi_name == '\0' ? "/proc/self/exe" : info.dlpi_name, ignored),
      {},
      info.dlpi_addr};
  for (const ElfW(Phdr) & part : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
    const std::uintptr_t start = info.dlpi_addr + part.p_vaddr;
    if (part.p_type == PT_LOAD && (part.p_flags & PF_X) != 0) image.code.emplace_back(start, start + part.p_memsz);
    if (part.p_type == PT_NOTE && image.buildId.empty())
      image.buildId =
          buildIdIn({std::bit_cast<const char*>(start), part.p_memsz}, std::max<std::size_t>(part.p_align, 4));
  }
  return image;
}

}  // namespace

StackTaker::StackTaker(SpoolWriter& writer) : writer_(writer), unwind_(fastestUnwinder()) {
  if (!python_.unknownVersion().empty())
    writer_.add(spool::Message{}, {"The stacks have no Python frames, since Warpline cannot read those of Python " +
                                   python_.unknownVersion() + ". It knows 3.9 to 3.14, with the GIL."});
  if (unwind_ == &::backtrace)
    writer_.add(spool::Message{}, {"Stacks slow the program more than they need to. Install libunwind (libunwind8)."});
  // The first call loads what it needs.
  void* first = nullptr;
  unwind_(&first, 1);
}

void StackTaker::listen(const Subscription& subscription) {
  subscription.cupti.forEachCall(CUPTI_CB_DOMAIN_DRIVER_API, [&](CUpti_CallbackId id, std::string_view name) {
    wanted_[id] = callKindOf(name) <= CallKind::Allocation || blockingOf(name) == Blocking::StreamForEvent;
    if (wanted_[id]) subscription.listenTo(CUPTI_CB_DOMAIN_DRIVER_API, id);
  });
}

void StackTaker::onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (call.callbackSite == CUPTI_API_ENTER && id < kMostCallIds && wanted_[id] && isOn_)
    writer_.add(spool::CallStack{call.correlationId, take()});
}

spool::Stacks StackTaker::take() {
  // Unwinding is half of what a stack costs. Under Python, this reaches past the code that has called CUDA, and what
  // lies further out is a framework's dispatcher and the interpreter.
  constexpr int kMostUnderPython = 20;
  // To ask for changes among the modules takes the loader's lock, so for known stacks it is done only now and then.
  constexpr std::uint32_t kCallsBetweenLooks = 64;
  std::array<void*, 128> room;
  std::array<PythonFrames::Frame, PythonFrames::kMostFrames> pythonRoom;
  const std::span<const PythonFrames::Frame> frames = python_.take(pythonRoom);
  const int depth = unwind_(room.data(), frames.empty() ? static_cast<int>(room.size()) : kMostUnderPython);
  const std::span<void* const> addresses(room.data(), static_cast<std::size_t>(std::max(depth, 0)));
  std::uint64_t nativeHash = 1;
  std::uint64_t pythonHash = 2;
  for (const void* address : addresses) nativeHash = mixed(nativeHash, bitsOf(address));
  for (const PythonFrames::Frame& frame : frames)
    pythonHash = mixed(mixed(pythonHash, bitsOf(frame.code) + (frame.instruction << 48)),
                       bitsOf(frame.function) * 31 + bitsOf(frame.file));

  std::unique_lock lock(mutex_);
  auto known = known_.find(nativeHash + pythonHash);
  if (known == known_.end() || ++calls_ % kCallsBetweenLooks == 0) {
    // A library's constructor may call CUDA, under the loader's own lock.
    lock.unlock();
    followModules();
    lock.lock();
    known = known_
                .try_emplace(nativeHash + pythonHash,
                             spool::Stacks{idOf(addresses, nativeHash), frames.empty() ? 0 : idOf(frames, pythonHash)})
                .first;
  }
  if (frames.empty()) return {known->second.native, lastPython_, 1};
  lastPython_ = known->second.python;
  return known->second;
}

std::uint32_t StackTaker::idOf(std::span<void* const> addresses, std::uint64_t hash) {
  const auto [entry, isNew] = nativeIds_.try_emplace(hash, lastId_ + 1);
  if (!isNew) return entry->second;
  std::vector<spool::NativeFrame> frames;
  for (void* pointer : addresses) {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    const auto module = std::ranges::lower_bound(modules_, address, {}, &LoadedModule::end);
    const bool isKnown = module != modules_.end() && module->start <= address;
    frames.push_back(isKnown ? spool::NativeFrame{address - module->bias, module->id} : spool::NativeFrame{address});
  }
  writer_.add(spool::NativeStack{++lastId_}, {bytesOf<spool::NativeFrame>(frames)});
  return lastId_;
}

std::uint32_t StackTaker::idOf(std::span<const PythonFrames::Frame> frames, std::uint64_t hash) {
  const auto [entry, isNew] = pythonIds_.try_emplace(hash, lastId_ + 1);
  if (!isNew) return entry->second;
  ++lastId_;
  for (const PythonFrames::Frame& frame : frames) {
    const PythonFrames::Place place = python_.placeOf(frame);
    writer_.add(spool::PythonFrame{lastId_, place.line}, {place.file, place.function});
  }
  return lastId_;
}

void StackTaker::followModules() {
  const auto changes = moduleChanges();
  if (const std::scoped_lock lock(mutex_); changes == listedAt_) return;
  std::vector<ModuleImage> images;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
        guarded([&] { static_cast<std::vector<ModuleImage>*>(list)->push_back(imageOf(*info)); });
        return 0;
      },
      &images);
  const std::scoped_lock lock(mutex_);
  // Other code may now lie at the old addresses.
  if (std::exchange(listedAt_, changes).second != changes.second) {
    nativeIds_.clear();
    known_.clear();
  }
  modules_.clear();
  for (const ModuleImage& image : images) {
    const auto [entry, isNew] = moduleIds_.try_emplace(image.path + image.buildId, moduleIds_.size() + 1);
    if (isNew) writer_.add(spool::Module{entry->second}, {image.path, image.buildId});
    for (const auto& [start, end] : image.code) modules_.push_back({start, end, image.bias, entry->second});
  }
  std::ranges::sort(modules_, {}, &LoadedModule::end);
}

}  // namespace warpline::injected
