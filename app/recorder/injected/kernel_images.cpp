#include "app/recorder/injected/kernel_images.h"

#include <cupti_pcsampling.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <functional>

#include "app/recorder/injected/cubin.h"

namespace warpline::injected {
namespace {

std::pair<std::size_t, std::uint32_t> imageKey(std::string_view name, std::uint32_t registers) {
  // A launch has at least this many, whatever its code uses.
  constexpr std::uint32_t kFewestRegisters = 16;
  return {std::hash<std::string_view>()(name), std::max(registers, kFewestRegisters)};
}

}  // namespace

void KernelImages::add(std::string_view cubin) {
  const CubinContents contents = readCubin(cubin);
  const auto copy = contents.hasLines ? std::make_shared<const std::string>(cubin) : nullptr;
  const std::scoped_lock lock(mutex_);
  for (const CubinContents::Kernel& kernel : contents.kernels) {
    const auto [entry, isNew] = images_.try_emplace(imageKey(kernel.name, kernel.registers), Image{kernel.localBytes});
    if (entry->second.localBytes != kernel.localBytes) entry->second.localBytes = 0;
    if (copy) entry->second.cubins.push_back(copy);
  }
}

std::uint32_t KernelImages::localBytesOf(std::string_view name, std::uint32_t registers) {
  Image image;
  {
    const std::scoped_lock lock(mutex_);
    const auto found = images_.find(imageKey(name, registers));
    if (found == images_.end()) return 0;
    image = {found->second.localBytes, std::exchange(found->second.cubins, {})};
  }
  for (const std::shared_ptr<const std::string>& cubin : image.cubins) writeDefinition(std::string(name), *cubin);
  return image.localBytes;
}

void KernelImages::writeDefinition(const std::string& name, const std::string& cubin) {
  CUpti_GetSassToSourceCorrelationParams asked{CUpti_GetSassToSourceCorrelationParamsSize, cubin.data(), name.c_str(),
                                               cubin.size()};
  if (cupti_.call("cuptiGetSassToSourceCorrelation", &asked) == CUPTI_SUCCESS && asked.fileName != nullptr &&
      asked.lineNumber > 0) {
    const std::filesystem::path file =
        std::filesystem::path(asked.dirName == nullptr ? "" : asked.dirName) / asked.fileName;
    writer_.add(spool::Definition{asked.lineNumber}, {name, file.lexically_normal().native()});
  }
  std::free(asked.fileName);
  std::free(asked.dirName);
}

}  // namespace warpline::injected
