// Uses NVTX without CUDA, which the recorder takes on a machine that has no GPU.

#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <initializer_list>

#include "app/recorder/injected/nvtx_payloads.h"

namespace {

using warpline::injected::ExtensionModule;
using warpline::injected::PayloadData;
using warpline::injected::PayloadSchema;
using warpline::injected::SchemaEntry;

/// Does what NVTX's header for payloads does, which older Toolkits lack.
int markWithPayloads() {
  nvtxEventAttributes_t large = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  large.messageType = NVTX_MESSAGE_TYPE_ASCII;
  large.message.ascii = "large";
  large.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
  large.payload.ullValue = UINT64_MAX;
  nvtxMarkEx(&large);

  std::array<std::intptr_t, 8> slots{};
  ExtensionModule::Segment segment{0, slots.size(), slots.data()};
  const ExtensionModule module{.id = ExtensionModule::kPayloads, .segmentCount = 1, .segments = &segment};
  void* recorder = dlopen(std::getenv("NVTX_INJECTION64_PATH"), RTLD_NOW);
  reinterpret_cast<int (*)(const ExtensionModule*)>(dlsym(recorder, "InitializeInjectionNvtxExtension"))(&module);
  const auto mark = [&](const auto& payload, std::initializer_list<SchemaEntry> entries, std::size_t packing) {
    constexpr std::uint64_t kEntriesCountAndAlignment = 0xB0;
    const PayloadSchema schema{.givenFields = kEntriesCountAndAlignment,
                               .entries = entries.begin(),
                               .entryCount = entries.size(),
                               .alignment = packing};
    const auto registerSchema =
        std::bit_cast<std::uint64_t (*)(void*, const PayloadSchema*)>(slots[ExtensionModule::kRegisterSchema]);
    const PayloadData data{registerSchema(nullptr, &schema), sizeof payload, &payload};
    std::bit_cast<void (*)(void*, const PayloadData*, std::size_t)>(slots[ExtensionModule::kMark])(nullptr, &data, 1);
  };
  enum : std::uint64_t { kShort = 3, kLong = 7, kByte = 12, kDouble = 20, kText = 75 };
  enum : std::uint64_t { kPointer = 0x2, kFixedArray = 0x10, kMessage = 0x400 };
  const struct {
    std::uint8_t flag = 1;
    long count = -5;
    std::array<char, 11> name{"embedded"};
    std::array<short, 3> skipped{};
    std::uint8_t after = 7;
    double share = 0.5;
    std::array<char, 4> unit{"ms"};
  } natural;
  mark(natural,
       {{0, kByte, "flag"},
        {0, kLong, "count"},
        {kMessage, kText, "name", nullptr, 11},
        {kFixedArray, kShort, "skipped", nullptr, 3},
        {0, kByte, "after"},
        {0, kDouble, "share"},
        {0, kText, "unit", nullptr, 4}},
       0);
  const struct [[gnu::packed]] {
    std::uint8_t flag = 2;
    const char* name = "pointed to";
    long count = 3;
  } packed;
  mark(packed, {{0, kByte, "flag"}, {kMessage | kPointer, kText, "name"}, {0, kLong, "count"}}, 1);
  return 0;
}

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1) return markWithPayloads();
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
