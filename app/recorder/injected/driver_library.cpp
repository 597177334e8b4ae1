#include "app/recorder/injected/driver_library.h"

#include <stdexcept>
#include <string>

namespace warpline::injected {

DriverLibrary::DriverLibrary() : handle_(::dlopen("libcuda.so.1", RTLD_NOW)) {
  if (handle_ == nullptr)
    throw std::runtime_error("There is no NVIDIA driver (libcuda.so.1). Install one, or give the container its GPU.");
}

void DriverLibrary::check(const char* name, CUresult result) {
  if (result == CUDA_ERROR_NO_DEVICE)
    throw std::runtime_error("The driver sees no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
  if (result != CUDA_SUCCESS)
    throw std::runtime_error(std::string("CUDA itself does not work: ") + name + " gave error " +
                             std::to_string(result) + ". Check nvidia-smi.");
}

CUfunction DriverLibrary::emptyKernelOn(CUdevice device) const {
  constexpr const char* kCode = ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry check() { ret; }\n";
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  require("cuDevicePrimaryCtxRetain", &context, device);
  require("cuCtxSetCurrent", context);
  require("cuModuleLoadData", &module, kCode);
  require("cuModuleGetFunction", &kernel, module, "check");
  return kernel;
}

void DriverLibrary::launch(CUfunction kernel) const {
  static const auto kLaunch = find<decltype(cuLaunchKernel)>("cuLaunchKernel");
  check("cuLaunchKernel", kLaunch(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
}

}  // namespace warpline::injected
