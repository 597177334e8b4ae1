// The least that recording can cost: CUPTI writes the kinds of record that Warpline asks it for, and they are thrown
// away. With WHOLE_GRAPHS set, graphs are recorded whole. Name the library in CUDA_INJECTION64_PATH.

#include <cupti.h>

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "app/recorder/injected/polling_calls.h"

namespace {

void lend(std::uint8_t** buffer, std::size_t* bytes, std::size_t* mostRecords) {
  *bytes = std::size_t{8} << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
  *mostRecords = 0;
}

void discard(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t) { std::free(buffer); }

}  // namespace

extern "C" int InitializeInjection() {
  cuptiActivityRegisterCallbacks(lend, discard);
  for (const auto kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
        CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2, CUPTI_ACTIVITY_KIND_OVERHEAD})
    cuptiActivityEnable(kind);
  if (std::getenv("WHOLE_GRAPHS") != nullptr) cuptiActivityEnable(CUPTI_ACTIVITY_KIND_GRAPH_TRACE);
  for (CUpti_CallbackId id = 1; id < 2048; ++id) {
    const auto isWanted = [id](CUpti_CallbackDomain domain) {
      const char* name = nullptr;
      return cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name != nullptr &&
             !warpline::injected::isPolling(name);
    };
    if (isWanted(CUPTI_CB_DOMAIN_RUNTIME_API)) cuptiActivityEnableRuntimeApi(id, 1);
    if (isWanted(CUPTI_CB_DOMAIN_DRIVER_API)) cuptiActivityEnableDriverApi(id, 1);
  }
  return 1;
}
