#include "app/recorder/injected/python_threads.h"

#include <link.h>
#include <pthread.h>

#include <bit>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/thread_names.h"

namespace warpline::injected {
namespace {

/// The offset differs between versions of the C library, so it is looked for in the calling thread's own struct.
int findIdInPthread() {
  constexpr int kLargestOffset = 1024;
  CopiedMemory memory;
  int offset = 0;
  while (offset < kLargestOffset && valueAt<std::uint32_t>(memory, ::pthread_self() + offset) != currentThread())
    offset += sizeof(std::uint32_t);
  return offset;
}

/// The collector's state lies at an offset that changes within a version. It has a pointer to its own three
/// generations right after them, and the flag lies at a fixed distance from that pointer.
int findCollectingFlag(CopiedMemory& memory, Address interpreter) {
  constexpr int kLargestOffset = 16384;
  constexpr int kGenerationsBytes = 72;
  constexpr int kFlagAfterPointer = 104;
  for (int offset = kGenerationsBytes; offset < kLargestOffset; offset += sizeof(Address)) {
    if (valueAt(memory, interpreter + offset) == interpreter + offset - kGenerationsBytes)
      return offset + kFlagAfterPointer;
  }
  return -1;
}

/// From 3.13, _PyRuntime starts with a table of offsets for debuggers.
int listedCollectingFlag(CopiedMemory& memory, Address runtime, int minor) {
  const auto [collector, flag] = minor == 13 ? std::pair(80, 576) : std::pair(88, 656);
  return valueAt<int>(memory, runtime + collector) + valueAt<int>(memory, runtime + flag);
}

}  // namespace

PythonThreads::PythonThreads(const PythonLayout& layout)
    : layout_(layout),
      isInitialized_(findFunction<int()>(RTLD_DEFAULT, "Py_IsInitialized")),
      mainInterpreter_(findFunction<const void*()>(RTLD_DEFAULT, "PyInterpreterState_Main")),
      firstState_(findFunction<const void*(const void*)>(RTLD_DEFAULT, "PyInterpreterState_ThreadHead")),
      currentState_(findFunction<const void*()>(RTLD_DEFAULT, "_PyThreadState_UncheckedGet")),
      runtime_(addressOf(::dlsym(RTLD_DEFAULT, "_PyRuntime"))),
      idInPthread_(findIdInPthread()) {
  Dl_info library;
  void* symbol = nullptr;
  if (::dladdr1(std::bit_cast<void*>(runtime_), &library, &symbol, RTLD_DL_SYMENT) != 0 && symbol != nullptr)
    runtimeBytes_ = static_cast<const ElfW(Sym)*>(symbol)->st_size;
}

Address PythonThreads::firstState(CopiedMemory& memory, const void* interpreter) const {
  // Up to 3.10 the interpreter may be freed at any moment. Later it is a part of _PyRuntime.
  constexpr int kFirstStateOffset = 8;
  return layout_.minor <= 10 ? valueAt(memory, addressOf(interpreter) + kFirstStateOffset)
                             : addressOf(firstState_(interpreter));
}

bool PythonThreads::isCollecting(CopiedMemory& memory, Address interpreter) const {
  if (collectingInInterpreter_ < 0)
    collectingInInterpreter_ = layout_.minor <= 12 ? findCollectingFlag(memory, interpreter)
                                                   : listedCollectingFlag(memory, runtime_, layout_.minor);
  return collectingInInterpreter_ >= 0 && valueAt<int>(memory, interpreter + collectingInInterpreter_) == 1;
}

std::vector<PythonThreads::Thread> PythonThreads::list(CopiedMemory& memory) const {
  constexpr std::size_t kMostThreads = 1024;
  constexpr int kNextOffset = 8;
  constexpr std::uint32_t kHoldsGil = 0x10;
  const void* interpreter = isInitialized_() != 0 ? mainInterpreter_() : nullptr;
  if (interpreter == nullptr) return {};
  const bool collects = isCollecting(memory, addressOf(interpreter));
  const Address holder = layout_.status < 0 ? addressOf(currentState_()) : 0;
  std::vector<Thread> threads;
  for (Address state = firstState(memory, interpreter); state != 0 && threads.size() < kMostThreads;
       state = valueAt(memory, state + kNextOffset)) {
    const bool holdsGil = layout_.status < 0
                              ? state == holder
                              : (valueAt<std::uint32_t>(memory, state + layout_.status) & kHoldsGil) != 0;
    threads.push_back({valueAt<std::uint32_t>(memory, valueAt(memory, state + layout_.pthread) + idInPthread_), state,
                       holdsGil, holdsGil && collects});
  }
  return threads;
}

}  // namespace warpline::injected
