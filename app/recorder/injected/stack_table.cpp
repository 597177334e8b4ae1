#include "app/recorder/injected/stack_table.h"

#include <elf.h>
#include <link.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <utility>

#include "app/recorder/injected/guarded.h"

namespace warpline::injected {
namespace {

/// Samples bring new stacks without end. One that has been forgotten is only written again.
constexpr std::size_t kMostStacksKept = 200'000;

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

std::uint32_t StackTable::idOf(std::span<void* const> addresses) {
  if (addresses.empty()) return 0;
  std::uint64_t hash = 1;
  for (const void* address : addresses) hash = mixed(hash, addressOf(address));
  const std::scoped_lock lock(mutex_);
  if (nativeIds_.size() > kMostStacksKept) nativeIds_.clear();
  const auto [entry, isNew] = nativeIds_.try_emplace(hash, lastId_ + 1);
  if (!isNew) return entry->second;
  std::vector<spool::NativeFrame> frames;
  frames.reserve(addresses.size());
  for (const void* pointer : addresses) {
    const Address address = addressOf(pointer);
    const auto module = std::ranges::lower_bound(modules_, address, {}, &LoadedModule::end);
    const bool isKnown = module != modules_.end() && module->start <= address;
    frames.push_back(isKnown ? spool::NativeFrame{address - module->bias, module->id} : spool::NativeFrame{address});
  }
  writer_.add(spool::NativeStack{++lastId_},
              {{reinterpret_cast<const char*>(frames.data()), std::span(frames).size_bytes()}});
  return lastId_;
}

std::uint32_t StackTable::idOf(std::span<const PythonFrames::Frame> frames, const PlaceOf& placeOf) {
  if (frames.empty()) return 0;
  const std::scoped_lock lock(mutex_);
  if (pythonIds_.size() > kMostStacksKept) pythonIds_.clear();
  // Stacks that differ only in the instructions within their lines are one.
  std::vector<const PythonFrames::Place*> places;
  places.reserve(frames.size());
  std::uint64_t hash = 1;
  for (const PythonFrames::Frame& frame : frames) {
    const PythonFrames::Place*& place = placeOfFrame_[mixed(1, frame)];
    if (place == nullptr) place = &*places_.insert(placeOf(frame)).first;
    hash = mixed(hash, addressOf(places.emplace_back(place)));
  }
  const auto [entry, isNew] = pythonIds_.try_emplace(hash, lastId_ + 1);
  if (!isNew) return entry->second;
  ++lastId_;
  for (const PythonFrames::Place* place : places)
    writer_.add(spool::PythonFrame{lastId_, place->line}, {place->file, place->function});
  return lastId_;
}

std::uint64_t StackTable::followModules() {
  const auto changes = moduleChanges();
  if (const std::scoped_lock lock(mutex_); changes == listedAt_) return changes.first + changes.second;
  std::vector<ModuleImage> images;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
        guarded([&] { static_cast<std::vector<ModuleImage>*>(list)->push_back(imageOf(*info)); });
        return 0;
      },
      &images);
  const std::scoped_lock lock(mutex_);
  // Other code may now lie at the old addresses.
  if (std::exchange(listedAt_, changes).second != changes.second) nativeIds_.clear();
  modules_.clear();
  for (const ModuleImage& image : images) {
    const auto [entry, isNew] = moduleIds_.try_emplace(image.path + image.buildId, moduleIds_.size() + 1);
    if (isNew) writer_.add(spool::Module{entry->second}, {image.path, image.buildId});
    for (const auto& [start, end] : image.code) modules_.push_back({start, end, image.bias, entry->second});
  }
  std::ranges::sort(modules_, {}, &LoadedModule::end);
  return changes.first + changes.second;
}

}  // namespace warpline::injected
