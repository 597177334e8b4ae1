#pragma once

#include <cupti.h>
#include <dlfcn.h>

#include <string>

namespace warpline::injected {

/// More than CUPTI has ids of runtime or driver functions.
inline constexpr std::uint32_t kMostCallIds = 2048;
/// The version of CUDA 13.0's CUPTI. From there on, the ten thousands are CUDA's major version.
inline constexpr std::uint32_t kCuda13 = 130000;
/// From this version on, a green context has a kind of record of its own.
inline constexpr std::uint32_t kCuda13Point2 = 130200;
inline constexpr auto kGreenContextKind = static_cast<CUpti_ActivityKind>(59);

/// A function of a loaded library, or null.
template <typename Function>
[[nodiscard]] Function* findFunction(void* library, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(library, name));
}

/// The `structSize` for one of CUPTI's parameter structs, given its last field in CUDA 12.8. The headers' own sizes
/// grow with each Toolkit, and an older library, such as that of a PyTorch wheel, refuses a size that it does not know.
template <typename Struct, typename Field>
[[nodiscard]] std::size_t sizeUpTo(Field Struct::*last) {
  const Struct example{};
  const auto* start = reinterpret_cast<const char*>(&example);
  return static_cast<std::size_t>(reinterpret_cast<const char*>(&(example.*last) + 1) - start);
}

/// CUPTI, loaded at run time: the program's own copy if it has one, since two in a process may not get on.
/// It is never unloaded.
class CuptiLibrary {
 public:
  /// Throws a std::runtime_error whose text is for the user.
  CuptiLibrary();

  [[nodiscard]] std::uint32_t version() const { return version_; }
  [[nodiscard]] std::string path() const;
  /// What a failure means, and what to do about it.
  [[nodiscard]] std::string explain(CUptiResult result) const;
  void require(CUptiResult result) const;

  /// Calls a function by name; one that this version lacks is not supported.
  template <typename... Parameters>
  CUptiResult call(const char* name, Parameters... arguments) const {
    const auto function = find<CUptiResult(Parameters...)>(name);
    return function == nullptr ? CUPTI_ERROR_NOT_SUPPORTED : function(arguments...);
  }
  /// For a function that is called too often to be looked up each time.
  template <typename Function>
  [[nodiscard]] Function* find(const char* name) const {
    return findFunction<Function>(handle_, name);
  }

  /// Moves to the first record if `record` is null, else to the next. False at the end, and at one that is incomplete.
  [[nodiscard]] bool nextRecord(std::uint8_t* buffer, std::size_t bytes, CUpti_Activity*& record) const {
    return nextRecord_(buffer, bytes, &record) == CUPTI_SUCCESS;
  }
  /// Null for an id that is no function.
  [[nodiscard]] const char* callName(CUpti_CallbackDomain domain, std::uint32_t id) const;
  /// Calls `visit(id, name)` for each function of the runtime or of the driver.
  template <typename Visit>
  void forEachCall(CUpti_CallbackDomain domain, Visit visit) const {
    for (CUpti_CallbackId id = 1; id < kMostCallIds; ++id) {
      if (const char* name = callName(domain, id)) visit(id, std::string_view(name));
    }
  }

 private:
  void* handle_ = nullptr;
  std::uint32_t version_ = 0;
  decltype(&cuptiActivityGetNextRecord) nextRecord_ = nullptr;
};

/// The subscription, through which each listener asks for its callbacks.
struct Subscription {
  void listenTo(CUpti_CallbackDomain domain, CUpti_CallbackId id) const {
    cupti.require(cupti.call("cuptiEnableCallback", 1U, handle, domain, id));
  }

  const CuptiLibrary& cupti;
  CUpti_SubscriberHandle handle = nullptr;
};

/// A parameter of a call whose parameters up to that one are all pointers.
template <typename Handle>
[[nodiscard]] Handle parameter(const CUpti_CallbackData& call, std::size_t index) {
  return static_cast<const Handle*>(call.functionParams)[index];
}

[[nodiscard]] inline bool hasSucceeded(const CUpti_CallbackData& call) {
  return *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS;
}

}  // namespace warpline::injected
