#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include "app/recorder/injected/cupti_library.h"

namespace warpline::injected {

/// CUDA's driver, loaded at run time. It is never unloaded.
class DriverLibrary {
 public:
  /// Throws a std::runtime_error whose text is for the user, as require() does.
  DriverLibrary();

  /// Calls a function by name; one that this version lacks is not supported.
  template <typename... Parameters>
  CUresult call(const char* name, Parameters... arguments) const {
    const auto function = find<CUresult(Parameters...)>(name);
    return function == nullptr ? CUDA_ERROR_NOT_SUPPORTED : function(arguments...);
  }

  template <typename... Parameters>
  void require(const char* name, Parameters... arguments) const {
    check(name, call(name, arguments...));
  }

  template <typename Function>
  [[nodiscard]] Function* find(const char* name) const {
    return findFunction<Function>(handle_, name);
  }

  /// Makes the GPU's primary context the current one, and loads a kernel that does nothing.
  [[nodiscard]] CUfunction emptyKernelOn(CUdevice device) const;
  void launch(CUfunction kernel) const;

 private:
  static void check(const char* name, CUresult result);

  void* handle_;
};

}  // namespace warpline::injected
