#include "app/recorder/injected/cupti_library.h"

#include <array>
#include <cstdlib>
#include <stdexcept>

namespace warpline::injected {
namespace {

constexpr std::array kNames{"libcupti.so.13", "libcupti.so.12"};
constexpr std::array kFolders{WARPLINE_CUPTI_FOLDER, "", "/usr/local/cuda/lib64/",
                              "/usr/local/cuda/extras/CUPTI/lib64/"};

void* load() {
  if (const char* chosen = std::getenv("WARPLINE_CUPTI"); chosen != nullptr && *chosen != '\0') {
    if (void* handle = ::dlopen(chosen, RTLD_NOW)) return handle;
    throw std::runtime_error(std::string("The CUPTI named in WARPLINE_CUPTI cannot be loaded: ") + ::dlerror() + ".");
  }
  for (const char* name : kNames) {
    if (void* handle = ::dlopen(name, RTLD_NOW | RTLD_NOLOAD)) return handle;
  }
  for (const std::string folder : kFolders) {
    for (const char* name : kNames) {
      if (void* handle = ::dlopen((folder + name).c_str(), RTLD_NOW)) return handle;
    }
  }
  throw std::runtime_error(
      "CUPTI was not found. Install the CUDA Toolkit 12 or 13, or name a libcupti.so in WARPLINE_CUPTI.");
}

}  // namespace

CuptiLibrary::CuptiLibrary()
    : handle_(load()),
      nextRecord_(findFunction<decltype(cuptiActivityGetNextRecord)>(handle_, "cuptiActivityGetNextRecord")) {
  constexpr std::uint32_t kCuda12 = 18;
  if (nextRecord_ == nullptr || call("cuptiGetVersion", &version_) != CUPTI_SUCCESS || version_ < kCuda12)
    throw std::runtime_error("The CUPTI that was found is older than CUDA 12. Name a newer one in WARPLINE_CUPTI.");
}

std::string CuptiLibrary::path() const {
  Dl_info found{};
  return ::dladdr(reinterpret_cast<void*>(nextRecord_), &found) != 0 ? found.dli_fname : "";
}

const char* CuptiLibrary::callName(CUpti_CallbackDomain domain, std::uint32_t id) const {
  const char* name = nullptr;
  return call("cuptiGetCallbackName", domain, id, &name) == CUPTI_SUCCESS ? name : nullptr;
}

std::string CuptiLibrary::explain(CUptiResult result) const {
  const char* name = "an unknown error";
  call("cuptiGetResultString", result, &name);
  const std::string said = std::string(" (") + name + ").";
  switch (result) {
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return "Another profiler or debugger is in the process" + said + " Run it with one at a time.";
    case CUPTI_ERROR_NOT_INITIALIZED:
      return "The driver is too old for this CUPTI" + said +
             " Update it, or name an older libcupti.so in WARPLINE_CUPTI.";
    case CUPTI_ERROR_INVALID_DEVICE:
      return "This CUPTI does not know the GPU" + said + " Name one as new as the GPU in WARPLINE_CUPTI.";
    case CUPTI_ERROR_UNKNOWN:
      return "CUPTI cannot start, as when there is no driver or no GPU" + said + " See: warpline record --check";
    default:
      return "CUPTI refuses to trace" + said + " See: warpline record --check";
  }
}

void CuptiLibrary::require(CUptiResult result) const {
  if (result != CUPTI_SUCCESS) throw std::runtime_error(explain(result));
}

}  // namespace warpline::injected
