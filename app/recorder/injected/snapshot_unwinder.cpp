#include "app/recorder/injected/snapshot_unwinder.h"

#include <libunwind.h>
#include <link.h>

#include <algorithm>
#include <bit>

#include "app/recorder/injected/cupti_library.h"

// libunwind's names are macros for symbols that have the processor in them.
#define WARPLINE_QUOTED(name) #name
#define WARPLINE_EXPANDED(name) WARPLINE_QUOTED(name)
#define WARPLINE_UNWIND_SYMBOL(name) findFunction<decltype(name)>(library, WARPLINE_EXPANDED(name))

namespace warpline::injected {
namespace {

#if defined(__x86_64__)
constexpr unw_regnum_t kFramePointer = UNW_X86_64_RBP;
#else
constexpr unw_regnum_t kFramePointer = UNW_AARCH64_X29;
#endif

class Libunwind final : public SnapshotUnwinder {
 public:
  explicit Libunwind(void* library)
      : start_(WARPLINE_UNWIND_SYMBOL(unw_init_remote)),
        step_(WARPLINE_UNWIND_SYMBOL(unw_step)),
        registerOf_(WARPLINE_UNWIND_SYMBOL(unw_get_reg)),
        functionOf_(WARPLINE_UNWIND_SYMBOL(unw_get_proc_info)),
        flush_(WARPLINE_UNWIND_SYMBOL(unw_flush_cache)) {
    // The tables of this process are found as for its own stack, but registers and memory come from the snapshot.
    unw_accessors_t accessors =
        *WARPLINE_UNWIND_SYMBOL(unw_get_accessors)(*WARPLINE_UNWIND_SYMBOL(unw_local_addr_space));
    accessors.access_mem = readMemory;
    accessors.access_reg = readRegister;
    accessors.get_dyn_info_list_addr = [](unw_addr_space_t, unw_word_t*, void*) { return -UNW_ENOINFO; };
    space_ = WARPLINE_UNWIND_SYMBOL(unw_create_addr_space)(&accessors, 0);
    WARPLINE_UNWIND_SYMBOL(unw_set_caching_policy)(space_, UNW_CACHE_GLOBAL);
    // Newer releases, such as 1.8, crash unless a new address space is told how to list the libraries.
    using SetLister = void(unw_addr_space_t, decltype(&::dl_iterate_phdr));
    if (auto* setLister = findFunction<SetLister>(library, WARPLINE_EXPANDED(UNW_OBJ(set_iterate_phdr_function))))
      setLister(space_, &::dl_iterate_phdr);
  }

  std::span<void* const> unwind(const StackSnapshot& snapshot, std::span<void*> room) override {
    constexpr std::size_t kMostBytesKept = std::size_t{16} << 20;
    if (code_.bytesKept() > kMostBytesKept) code_.forget();
    snapshot_ = &snapshot;
    const Walk plain = walk(snapshot.framePointer, room);
    if (plain.isWhole || snapshot.framePointer != 0) return room.first(plain.count);
    // The kernel does not tell a sleeping thread's frame pointer. It points to a word that points further up the stack.
    constexpr std::size_t kMostSearched = 2048;
    for (std::size_t offset = 0; offset + sizeof(Address) <= std::min(snapshot.size, kMostSearched);
         offset += sizeof(Address)) {
      Address outer = 0;
      std::memcpy(&outer, &snapshot.stack[offset], sizeof outer);
      if (outer - snapshot.stackPointer <= offset || outer - snapshot.stackPointer >= snapshot.size) continue;
      if (const Walk guessed = walk(snapshot.stackPointer + offset, room);
          guessed.isWhole && guessed.count > plain.count)
        return room.first(guessed.count);
    }
    return room.first(walk(0, room).count);
  }

  void forgetCode() override {
    code_.forget();
    flush_(space_, 0, 0);
  }

 private:
  struct Walk {
    std::size_t count = 0;
    /// Each frame has tables for unwinding, and the last is the thread's first or fills the room.
    bool isWhole = false;
  };

  Walk walk(Address framePointer, std::span<void*> room) {
    framePointer_ = framePointer;
    Walk result{1, true};
    room[0] = std::bit_cast<void*>(snapshot_->instruction + 1);
    unw_cursor_t cursor;
    int status = start_(&cursor, space_, this);
    for (unw_word_t address = 0; status >= 0 && result.count < room.size();) {
      status = step_(&cursor);
      if (status <= 0 || registerOf_(&cursor, UNW_REG_IP, &address) != 0 || address == 0) break;
      room[result.count++] = std::bit_cast<void*>(address);
      // Only a guess needs this check, and a function without tables has no range.
      if (unw_proc_info_t function; snapshot_->framePointer == 0 &&
                                    (functionOf_(&cursor, &function) != 0 || function.end_ip - function.start_ip <= 1))
        result.isWhole = false;
    }
    result.isWhole = result.isWhole && (status == 0 || result.count == room.size());
    return result;
  }

  static int readMemory(unw_addr_space_t /*space*/, unw_word_t address, unw_word_t* value, int writes, void* self) {
    constexpr Address kLargestFrame = Address{16} << 10;
    if (writes != 0) return -UNW_EINVAL;
    auto& unwinder = *static_cast<Libunwind*>(self);
    const StackSnapshot& snapshot = *unwinder.snapshot_;
    const Address offset = address - snapshot.stackPointer;
    if (offset < snapshot.size && snapshot.size - offset >= sizeof *value) {
      std::memcpy(value, &snapshot.stack[offset], sizeof *value);
      return 0;
    }
    // Here the copy ends, and the rest of the stack has changed since.
    if (offset < snapshot.size + kLargestFrame) return -UNW_EINVAL;
    unwinder.code_.clearFailure();
    *value = valueAt(unwinder.code_, address);
    return unwinder.code_.hasFailed() ? -UNW_EINVAL : 0;
  }

  static int readRegister(unw_addr_space_t /*space*/, unw_regnum_t number, unw_word_t* value, int writes, void* self) {
    const StackSnapshot& snapshot = *static_cast<Libunwind*>(self)->snapshot_;
    if (writes != 0) return -UNW_EREADONLYREG;
    if (number == UNW_REG_IP) {
      *value = snapshot.instruction;
    } else if (number == UNW_REG_SP) {
      *value = snapshot.stackPointer;
    } else if (number == kFramePointer) {
      *value = static_cast<Libunwind*>(self)->framePointer_;
    } else {
      return -UNW_EBADREG;
    }
    return 0;
  }

  decltype(&unw_init_remote) start_;
  decltype(&unw_step) step_;
  decltype(&unw_get_reg) registerOf_;
  decltype(&unw_get_proc_info) functionOf_;
  decltype(&unw_flush_cache) flush_;
  unw_addr_space_t space_ = nullptr;
  CopiedMemory code_{4096};
  const StackSnapshot* snapshot_ = nullptr;
  Address framePointer_ = 0;
};

}  // namespace

std::unique_ptr<SnapshotUnwinder> SnapshotUnwinder::load() {
  // It is loaded apart from all else, or it would take over the program's exceptions.
  void* library = ::dlopen("libunwind-" WARPLINE_EXPANDED(UNW_TARGET) ".so.8", RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? nullptr : std::make_unique<Libunwind>(library);
}

}  // namespace warpline::injected
