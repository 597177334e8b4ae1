// Warpline takes NVTX calls itself instead of passing them to CUPTI, so that they are recorded before CUDA starts, and
// in processes that never start it.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCuda.h>
#include <nvtx3/nvToolsExtCudaRt.h>

#include <bit>
#include <cstddef>

#include "app/recorder/injected/guarded.h"
#include "app/recorder/injected/nvtx_payloads.h"
#include "app/recorder/injected/recorder.h"
#include "timeline/base/text.h"

namespace warpline::injected {
namespace {

using Attributes = const nvtxEventAttributes_t*;
using Domain = nvtxDomainHandle_t;
using Payloads = std::span<const PayloadData>;
using spool::Annotating;
using spool::Named;

// The id of a range says what its end must do.
constexpr std::uint64_t kWasRecorded = 1;
constexpr std::uint64_t kOpensCapture = 2;
constexpr std::uint64_t kIdStep = 4;
std::atomic<std::uint64_t> lastId = 0;

std::string textOf(const char* text) { return text == nullptr ? "" : text; }

std::string textOf(const wchar_t* text) {
  std::string utf8;
  for (; text != nullptr && *text != 0; ++text) appendUtf8(utf8, std::bit_cast<char32_t>(*text));
  return utf8;
}

/// The handle of a domain or a registered string is its text, kept once and forever.
template <typename Handle, typename Char>
Handle handleFor(const Char* text) {
  struct Kept {
    std::string text;
    Kept* next;
  };
  // Lists that only grow need no lock, so a fork cannot leave one held.
  static std::array<std::atomic<Kept*>, 1024> lists{};
  return guarded([&] {
    std::string wanted = textOf(text);
    std::atomic<Kept*>& list = lists[std::hash<std::string>()(wanted) % lists.size()];
    Kept* kept = list;
    while (kept != nullptr && kept->text != wanted) kept = kept->next;
    if (kept == nullptr) {
      kept = new Kept{std::move(wanted), list};
      while (!list.compare_exchange_weak(kept->next, kept)) {
      }
    }
    return reinterpret_cast<Handle>(kept->text.data());
  });
}

std::string_view nameOf(Domain domain) { return domain == nullptr ? "" : reinterpret_cast<const char*>(domain); }

std::string textOf(std::int32_t type, const nvtxMessageValue_t& message) {
  if (type == NVTX_MESSAGE_TYPE_UNICODE) return textOf(message.unicode);
  if (type == NVTX_MESSAGE_TYPE_REGISTERED) return textOf(reinterpret_cast<const char*>(message.registered));
  return type == NVTX_MESSAGE_TYPE_ASCII ? textOf(message.ascii) : "";
}

std::string textOf(Attributes attributes) {
  return attributes == nullptr ? "" : textOf(attributes->messageType, attributes->message);
}

/// An event of the payload extension has no name but the one that its payloads may give it.
std::string textOf(Payloads /*payloads*/) { return ""; }

Payloads payloadsOf(const void* /*text*/) { return {}; }
Payloads payloadsOf(Payloads payloads) { return payloads; }
Payloads payloadsOf(const PayloadData* first, std::size_t count) { return {first, first == nullptr ? 0 : count}; }

Payloads payloadsOf(Attributes attributes) {
  if (attributes == nullptr || attributes->payloadType != kExtendedPayload || attributes->reserved0 < 0) return {};
  return payloadsOf(std::bit_cast<const PayloadData*>(attributes->payload.ullValue),
                    static_cast<std::size_t>(attributes->reserved0));
}

spool::Annotation detailsOf(Payloads /*payloads*/) { return {}; }
spool::Annotation detailsOf(const void* /*text*/) { return {}; }

spool::Annotation detailsOf(Attributes attributes) {
  if (attributes == nullptr) return {};
  const auto whole = [&](auto value) {
    return spool::Annotation{
        .whole = static_cast<std::int64_t>(value), .category = attributes->category, .payload = spool::Payload::Whole};
  };
  const auto real = [&](double value) {
    return spool::Annotation{.real = value, .category = attributes->category, .payload = spool::Payload::Real};
  };
  switch (attributes->payloadType) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64: {
      spool::Annotation annotation = whole(attributes->payload.ullValue);
      if (annotation.whole < 0) annotation.payload = spool::Payload::Unsigned;
      return annotation;
    }
    case NVTX_PAYLOAD_TYPE_INT64:
      return whole(attributes->payload.llValue);
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32:
      return whole(attributes->payload.uiValue);
    case NVTX_PAYLOAD_TYPE_INT32:
      return whole(attributes->payload.iValue);
    case NVTX_PAYLOAD_TYPE_DOUBLE:
      return real(attributes->payload.dValue);
    case NVTX_PAYLOAD_TYPE_FLOAT:
      return real(attributes->payload.fValue);
    default:
      return {.category = attributes->category};
  }
}

/// What each thread keeps. It needs no destructor, since the program's own may still call NVTX after that.
struct ThreadState {
  struct Pushed {
    Domain domain;
    std::uint64_t id;
  };
  const Recorder* recorder = nullptr;
  std::uint32_t thread = 0;
  /// Null while no range is open.
  std::vector<Pushed>* pushed = nullptr;
};
thread_local ThreadState state;

template <typename Source>
std::uint64_t annotate(Annotating kind, Domain domain, Source source) {
  return guarded([&]() -> std::uint64_t {
    Recorder* recorder = Recorder::get();
    if (recorder == nullptr) return 0;
    const spool::Plan& plan = recorder->plan();
    std::string name = textOf(source);
    if (name.empty() && !payloadsOf(source).empty()) name = messageIn(nameOf(domain), payloadsOf(source));
    std::uint64_t id = lastId += kIdStep;
    if (plan.settings.capture == spool::Capture::NvtxRange && kind != Annotating::Mark &&
        (plan.captureRange == name || plan.captureRange == std::string(nameOf(domain)) + ":" + name)) {
      id |= kOpensCapture;
      recorder->changeCaptureDepth(1);
    }
    if ((plan.settings.traced & spool::kNvtx) == 0 || !recorder->isRecording()) return id;
    if (state.recorder != recorder) {
      state = {recorder, currentThread(), state.pushed};
      recorder->threadNames().noteCurrent();
    }
    spool::Annotation annotation = detailsOf(source);
    annotation.id = id | kWasRecorded;
    annotation.thread = state.thread;
    annotation.kind = kind;
    writePayloads(recorder->writer(), annotation.id, payloadsOf(source));
    annotation.time = now();
    recorder->writer().add(annotation, {nameOf(domain), name});
    return annotation.id;
  });
}

void endWithPayloads(Domain /*domain*/, nvtxRangeId_t id, const PayloadData* payloads, std::size_t count) {
  guarded([&] {
    Recorder* recorder = Recorder::existing();
    if (recorder == nullptr) return;
    if ((id & kWasRecorded) != 0) {
      writePayloads(recorder->writer(), id, payloadsOf(payloads, count));
      recorder->writer().add(spool::RangeEnd{now(), id});
    }
    if ((id & kOpensCapture) != 0) recorder->changeCaptureDepth(-1);
  });
}

void endRange(Domain domain, nvtxRangeId_t id) { endWithPayloads(domain, id, nullptr, 0); }

int depthIn(Domain domain) {
  int depth = 0;
  for (const ThreadState::Pushed& range : *state.pushed) depth += range.domain == domain ? 1 : 0;
  return depth;
}

template <typename Source>
void mark(Domain domain, Source source) {
  annotate(Annotating::Mark, domain, source);
}

template <typename Source>
nvtxRangeId_t startRange(Domain domain, Source source) {
  return annotate(Annotating::Start, domain, source);
}

template <typename Source>
int pushRange(Domain domain, Source source) {
  return guarded([&] {
    if (state.pushed == nullptr) state.pushed = new std::vector<ThreadState::Pushed>;
    state.pushed->push_back({domain, annotate(Annotating::Push, domain, source)});
    return depthIn(domain) - 1;
  });
}

int popWithPayloads(Domain domain, const PayloadData* payloads, std::size_t count) {
  const int depth = state.pushed == nullptr ? -1 : depthIn(domain) - 1;
  if (depth < 0) return depth;
  auto range = state.pushed->end() - 1;
  while (range->domain != domain) --range;
  endWithPayloads(domain, range->id, payloads, count);
  state.pushed->erase(range);
  if (state.pushed->empty()) {
    delete state.pushed;
    state.pushed = nullptr;
  }
  return depth;
}

int popRange(Domain domain) { return popWithPayloads(domain, nullptr, 0); }

template <auto Function>
auto withPayloads(Domain domain, const PayloadData* payloads, std::size_t count) {
  return Function(domain, payloadsOf(payloads, count));
}

std::uint64_t registerSchema(Domain domain, const PayloadSchema* schema) {
  return guarded([&]() -> std::uint64_t {
    Recorder* recorder = Recorder::get();
    return recorder == nullptr || schema == nullptr ? 0 : writeSchema(recorder->writer(), nameOf(domain), *schema);
  });
}

template <typename Char>
void nameCategory(Domain domain, std::uint32_t category, const Char* name) {
  guarded([&] {
    if (Recorder* recorder = Recorder::get())
      recorder->writer().add(spool::Name{Named::Category, category}, {nameOf(domain), textOf(name)});
  });
}

template <Named What, typename Char>
void nameNumbered(std::uint32_t id, const Char* name) {
  guarded([&] {
    if (Recorder* recorder = Recorder::get()) recorder->writer().add(spool::Name{What, id}, {textOf(name)});
  });
}

/// For a context or a stream, whose id CUPTI knows.
template <Named What, typename Char>
void nameHandle(void* handle, const Char* name) {
  const Recorder* recorder = Recorder::existing();
  if (recorder == nullptr || recorder->session() == nullptr) return;
  const CuptiLibrary& cupti = recorder->session()->library();
  std::uint32_t id = 0;
  const CUptiResult result = What == Named::Context
                                 ? cupti.call("cuptiGetContextId", handle, &id)
                                 : cupti.call("cuptiGetStreamIdEx", CUcontext(), handle, std::uint8_t{0}, &id);
  if (result == CUPTI_SUCCESS) nameNumbered<What>(id, name);
}

nvtxResourceHandle_t nameResource(Domain /*domain*/, nvtxResourceAttributes_t* resource) {
  guarded([&] {
    if (resource == nullptr) return;
    const std::string name = textOf(resource->messageType, resource->message);
    const auto number = static_cast<std::uint32_t>(resource->identifier.ullValue);
    void* handle = const_cast<void*>(resource->identifier.pValue);
    switch (resource->identifierType) {
      case NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE:
        return nameNumbered<Named::Thread>(number, name.c_str());
      case NVTX_RESOURCE_TYPE_CUDA_DEVICE:
      case NVTX_RESOURCE_TYPE_CUDART_DEVICE:
        return nameNumbered<Named::Device>(number, name.c_str());
      case NVTX_RESOURCE_TYPE_CUDA_CONTEXT:
        return nameHandle<Named::Context>(handle, name.c_str());
      case NVTX_RESOURCE_TYPE_CUDA_STREAM:
      case NVTX_RESOURCE_TYPE_CUDART_STREAM:
        return nameHandle<Named::Stream>(handle, name.c_str());
      default:
        return;
    }
  });
  return nullptr;
}

template <typename Char>
nvtxStringHandle_t registerString(Domain /*domain*/, const Char* text) {
  return handleFor<nvtxStringHandle_t>(text);
}

/// Makes the function for the default domain from the one that takes a domain.
template <auto Function, typename... Parameters>
auto inDefault(Parameters... arguments) {
  return Function(nullptr, arguments...);
}

/// One of the tables of functions that each module with NVTX in it has.
class FunctionTable {
 public:
  FunctionTable(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &slots_, &size_) == 0) size_ = 0;
  }

  template <typename Function>
  void set(unsigned id, Function* function) const {
    if (id <= size_ && size_ > 0 && slots_[id] != nullptr)
      *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable slots_ = nullptr;
  unsigned size_ = 0;
};

/// The id of each function for wide text follows that of the one for bytes.
template <typename Char>
void hookTextFunctions(const NvtxExportTableCallbacks& callbacks) {
  using Text = const Char*;
  constexpr unsigned kWide = std::is_same_v<Char, wchar_t> ? 1 : 0;
  const FunctionTable core(callbacks, NVTX_CB_MODULE_CORE);
  core.set(NVTX_CBID_CORE_MarkA + kWide, inDefault<mark<Text>, Text>);
  core.set(NVTX_CBID_CORE_RangeStartA + kWide, inDefault<startRange<Text>, Text>);
  core.set(NVTX_CBID_CORE_RangePushA + kWide, inDefault<pushRange<Text>, Text>);
  core.set(NVTX_CBID_CORE_NameCategoryA + kWide, inDefault<nameCategory<Char>, std::uint32_t, Text>);
  core.set(NVTX_CBID_CORE_NameOsThreadA + kWide, nameNumbered<Named::Thread, Char>);
  const FunctionTable domains(callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainNameCategoryA + kWide, nameCategory<Char>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA + kWide, registerString<Char>);
  domains.set(NVTX_CBID_CORE2_DomainCreateA + kWide, handleFor<Domain, Char>);
  const FunctionTable driver(callbacks, NVTX_CB_MODULE_CUDA);
  driver.set(NVTX_CBID_CUDA_NameCuDeviceA + kWide, nameNumbered<Named::Device, Char>);
  driver.set(NVTX_CBID_CUDA_NameCuContextA + kWide, nameHandle<Named::Context, Char>);
  driver.set(NVTX_CBID_CUDA_NameCuStreamA + kWide, nameHandle<Named::Stream, Char>);
  const FunctionTable runtime(callbacks, NVTX_CB_MODULE_CUDART);
  runtime.set(NVTX_CBID_CUDART_NameCudaDeviceA + kWide, nameNumbered<Named::Device, Char>);
  runtime.set(NVTX_CBID_CUDART_NameCudaStreamA + kWide, nameHandle<Named::Stream, Char>);
}

void hook(const NvtxExportTableCallbacks& callbacks) {
  hookTextFunctions<char>(callbacks);
  hookTextFunctions<wchar_t>(callbacks);
  const FunctionTable core(callbacks, NVTX_CB_MODULE_CORE);
  core.set(NVTX_CBID_CORE_MarkEx, inDefault<mark<Attributes>, Attributes>);
  core.set(NVTX_CBID_CORE_RangeStartEx, inDefault<startRange<Attributes>, Attributes>);
  core.set(NVTX_CBID_CORE_RangeEnd, inDefault<endRange, nvtxRangeId_t>);
  core.set(NVTX_CBID_CORE_RangePushEx, inDefault<pushRange<Attributes>, Attributes>);
  core.set(NVTX_CBID_CORE_RangePop, inDefault<popRange>);
  const FunctionTable domains(callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainMarkEx, mark<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, startRange<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangeEnd, endRange);
  domains.set(NVTX_CBID_CORE2_DomainRangePushEx, pushRange<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangePop, popRange);
  domains.set(NVTX_CBID_CORE2_DomainResourceCreate, nameResource);
}

void hook(const ExtensionModule& module) {
  if (module.id != ExtensionModule::kPayloads || module.segmentCount == 0) return;
  const auto set = [&](ExtensionModule::Slot slot, auto* function) {
    if (slot < module.segments->slotCount) module.segments->slots[slot] = reinterpret_cast<std::intptr_t>(function);
  };
  set(ExtensionModule::kRegisterSchema, registerSchema);
  set(ExtensionModule::kMark, withPayloads<mark<Payloads>>);
  set(ExtensionModule::kPush, withPayloads<pushRange<Payloads>>);
  set(ExtensionModule::kPop, popWithPayloads);
  set(ExtensionModule::kStart, withPayloads<startRange<Payloads>>);
  set(ExtensionModule::kEnd, endWithPayloads);
}

}  // namespace
}  // namespace warpline::injected

/// Each module calls this before its first NVTX call, because NVTX_INJECTION64_PATH names this library.
// NOLINTNEXTLINE(readability-identifier-naming): NVTX's name
extern "C" int InitializeInjectionNvtx2(const void* (*exportTable)(std::uint32_t)) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(exportTable(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  warpline::injected::hook(*callbacks);
  return 1;
}

/// The same for each extension. NCCL closes some ranges through that of payloads.
// NOLINTNEXTLINE(readability-identifier-naming): NVTX's name
extern "C" int InitializeInjectionNvtxExtension(const warpline::injected::ExtensionModule* module) {
  warpline::injected::hook(*module);
  return 1;
}
