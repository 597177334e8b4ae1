#include "importers/snapshot/pickle.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "timeline/base/errors.h"
#include "timeline/base/ids.h"

namespace warpline {
namespace {

/// The data opcodes of protocols 2 to 5, named after Python's pickletools.
enum class Opcode : std::uint8_t {
  Mark = 0x28,
  EmptyTuple = 0x29,
  Stop = 0x2E,
  BinFloat = 0x47,
  BinInt = 0x4A,
  BinInt1 = 0x4B,
  BinInt2 = 0x4D,
  None = 0x4E,
  BinUnicode = 0x58,
  EmptyList = 0x5D,
  Append = 0x61,
  Appends = 0x65,
  BinGet = 0x68,
  LongBinGet = 0x6A,
  BinPut = 0x71,
  LongBinPut = 0x72,
  SetItem = 0x73,
  Tuple = 0x74,
  SetItems = 0x75,
  EmptyDict = 0x7D,
  Proto = 0x80,
  Tuple1 = 0x85,
  Tuple2 = 0x86,
  Tuple3 = 0x87,
  NewTrue = 0x88,
  NewFalse = 0x89,
  Long1 = 0x8A,
  ShortBinUnicode = 0x8C,
  Memoize = 0x94,
  Frame = 0x95,
};

constexpr std::string_view kDumpAgain = "Write it again with torch.cuda.memory._dump_snapshot().";

}  // namespace

class Pickle::Reader {
 public:
  explicit Reader(Pickle& pickle) : pickle_(pickle) {}

  Id run(Job& job) {
    constexpr std::size_t kReportEvery = 1 << 16;
    for (std::size_t count = 0;; ++count) {
      if (count % kReportEvery == 0) job.report(static_cast<double>(at_) / static_cast<double>(pickle_.bytes_.size()));
      opcodeAt_ = at_;
      const auto opcode = static_cast<Opcode>(takeNumber(1));
      if (opcode == Opcode::Stop) return stack_[lastItems(1)];
      obey(opcode);
    }
  }

 private:
  /// Python sets and appends a thousand items at a time, so real files stay far below this.
  static constexpr std::size_t kDeepest = std::size_t{1} << 20;

  void obey(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
      case Proto:
        return skip(1);
      case Frame:
        return skip(8);
      case Mark:
        if (marks_.size() == kDeepest) fail("it is nested too deeply");
        return marks_.push_back(stack_.size());
      case None:
        return make({});
      case BinFloat:
        skip(8);
        return make({});
      case NewTrue:
      case NewFalse:
        return make({.value = opcode == NewTrue ? 1 : 0, .type = Type::Boolean});
      case BinInt1:
        return make({.value = static_cast<std::int64_t>(takeNumber(1)), .type = Type::Integer});
      case BinInt2:
        return make({.value = static_cast<std::int64_t>(takeNumber(2)), .type = Type::Integer});
      case BinInt:
        return makeSigned(4);
      case Long1:
        return makeSigned(takeNumber(1));
      case ShortBinUnicode:
        return makeText(takeNumber(1));
      case BinUnicode:
        return makeText(takeNumber(4));
      case EmptyDict:
        return makeContainer(Type::Dictionary, stack_.size());
      case EmptyList:
      case EmptyTuple:
        return makeContainer(Type::List, stack_.size());
      case Tuple1:
      case Tuple2:
      case Tuple3:
        return makeContainer(Type::List, lastItems(indexOf(opcode) - indexOf(Tuple1) + 1));
      case Tuple:
        return makeContainer(Type::List, takeMark());
      case Append:
        return fill(Type::List, lastItems(1));
      case Appends:
        return fill(Type::List, takeMark());
      case SetItem:
        return fill(Type::Dictionary, lastItems(2));
      case SetItems:
        return fill(Type::Dictionary, takeMark());
      case Memoize:
        return remember(memo_.size());
      case BinPut:
        return remember(takeNumber(1));
      case LongBinPut:
        return remember(takeNumber(4));
      case BinGet:
        return recall(takeNumber(1));
      case LongBinGet:
        return recall(takeNumber(4));
      default:
        throw InputError(fmt::format("The pickle holds more than plain data: opcode 0x{:02X} at byte {}. Warpline "
                                     "refuses such opcodes, because some of them run code.",
                                     indexOf(opcode), opcodeAt_),
                         std::string(kDumpAgain));
    }
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("The pickle is damaged at byte {}: {}.", opcodeAt_, cause), std::string(kDumpAgain));
  }

  void skip(std::size_t size) {
    if (size > pickle_.bytes_.size() - at_)
      throw InputError("The pickle is truncated.", "Copy it again, or wait until it has been written.");
    at_ += size;
  }

  /// Little-endian, of at most eight bytes.
  std::uint64_t takeNumber(std::size_t size) {
    skip(size);
    std::uint64_t number = 0;
    for (std::size_t i = 1; i <= size; ++i) number = number << 8 | static_cast<std::uint8_t>(pickle_.bytes_[at_ - i]);
    return number;
  }

  /// Where the last `count` items of the stack begin.
  [[nodiscard]] std::size_t lastItems(std::size_t count) const {
    if (stack_.size() - (marks_.empty() ? 0 : marks_.back()) < count) fail("an opcode lacks its operands");
    return stack_.size() - count;
  }

  std::size_t takeMark() {
    if (marks_.empty()) fail("an opcode lacks its mark");
    const std::size_t first = marks_.back();
    marks_.pop_back();
    return first;
  }

  void push(Id id) {
    if (stack_.size() == kDeepest) fail("it is nested too deeply");
    stack_.push_back(id);
  }

  void make(Object object) {
    // An object can take one byte in the file and forty here. A snapshot spends eight or more on each.
    if (pickle_.objects_.size() >= std::min(2 * kDeepest + at_ / 4, std::size_t{0xFFFFFFFF}))
      fail("it has more objects than a snapshot of its size can have");
    push(idAt<Id>(pickle_.objects_.size()));
    pickle_.objects_.push_back(object);
  }

  void makeSigned(std::size_t size) {
    if (size > 8) {
      skip(size);
      return make({});
    }
    std::uint64_t bits = takeNumber(size);
    if (size > 0 && size < 8 && bits >> (8 * size - 1) != 0) bits |= ~std::uint64_t{0} << 8 * size;
    make({.value = static_cast<std::int64_t>(bits), .type = Type::Integer});
  }

  void makeText(std::size_t size) {
    skip(size);
    make({static_cast<std::int64_t>(at_ - size), static_cast<std::uint32_t>(size), Type::Text});
  }

  void makeContainer(Type type, std::size_t first) {
    moveItems(first, pickle_.containers_.emplace_back());
    make({.value = std::ssize(pickle_.containers_) - 1, .type = type});
  }

  /// The container lies on the stack just below `first`.
  void fill(Type type, std::size_t first) {
    const std::size_t count = stack_.size() - first;
    const Object* container = pickle_.find(stack_[lastItems(count + 1)], type);
    if (container == nullptr) fail("items are added to an object of the wrong type");
    if (type == Type::Dictionary && count % 2 != 0) fail("a key has no value");
    moveItems(first, pickle_.containers_[container->value]);
  }

  void moveItems(std::size_t first, std::vector<Id>& items) {
    items.insert(items.end(), stack_.begin() + static_cast<std::ptrdiff_t>(first), stack_.end());
    pickle_.itemCount_ += stack_.size() - first;
    stack_.resize(first);
  }

  /// Python numbers the memo without gaps, so no index can ask for memory.
  void remember(std::size_t index) {
    if (index > memo_.size()) fail("a memo index is out of order");
    if (index == memo_.size()) memo_.emplace_back();
    memo_[index] = stack_[lastItems(1)];
  }

  void recall(std::size_t index) {
    if (index >= memo_.size()) fail("a memo index refers to nothing");
    push(memo_[index]);
  }

  Pickle& pickle_;
  std::size_t at_ = 0;
  std::size_t opcodeAt_ = 0;
  std::vector<Id> stack_;
  std::vector<std::size_t> marks_;
  std::vector<Id> memo_;
};

Pickle::Pickle(std::string_view bytes, Job& job) : bytes_(bytes) { root_ = Reader(*this).run(job); }

bool Pickle::isStart(std::string_view head) {
  return head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

const Pickle::Object* Pickle::find(Id id, Type type) const {
  return id != Id::None && objects_[indexOf(id)].type == type ? &objects_[indexOf(id)] : nullptr;
}

std::optional<std::int64_t> Pickle::integer(Id id) const {
  const Object* object = find(id, Type::Integer);
  return object == nullptr ? std::nullopt : std::optional(object->value);
}

std::string_view Pickle::text(Id id) const {
  const Object* object = find(id, Type::Text);
  return object == nullptr ? std::string_view() : bytes_.substr(object->value, object->length);
}

bool Pickle::isTrue(Id id) const {
  const Object* object = find(id, Type::Boolean);
  return object != nullptr && object->value != 0;
}

std::span<const Pickle::Id> Pickle::items(Id list) const {
  const Object* object = find(list, Type::List);
  if (object == nullptr) return {};
  return containers_[object->value];
}

Pickle::Id Pickle::member(Id dictionary, std::string_view key) const {
  constexpr std::size_t kMostKeys = 64;
  const Object* object = find(dictionary, Type::Dictionary);
  if (object == nullptr) return Id::None;
  const std::vector<Id>& pairs = containers_[object->value];
  for (std::size_t i = 0; i < std::min(pairs.size(), 2 * kMostKeys); i += 2) {
    if (text(pairs[i]) == key) return pairs[i + 1];
  }
  return Id::None;
}

}  // namespace warpline
