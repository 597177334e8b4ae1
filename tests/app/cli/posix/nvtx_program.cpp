// Uses NVTX without CUDA, which the recorder takes on a machine that has no GPU.

#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <initializer_list>

int main() {
  nvtxMarkW(L"größe");
  if (nvtxRangePushA("outer") != 0 || nvtxRangePushA("inner") != 1) return 1;
  nvtxMarkA("inside");
  for (const int level : {1, 0}) {
    if (nvtxRangePop() != level) return 1;
  }
  if (nvtxRangePop() >= 0) return 1;

  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t range = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  range.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  range.message.registered = nvtxDomainRegisterStringA(domain, "work");
  nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &range));

  if (fork() == 0) nvtxMarkA("child");
  wait(nullptr);
  _exit(0);
}
