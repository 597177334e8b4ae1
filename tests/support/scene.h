#pragma once

#include "tests/support/traces.h"

namespace warpline::test {

/// A launch of that many blocks of 256 threads.
[[nodiscard]] inline Launch shapeOf(std::int32_t blocks, std::int32_t registers = 32) {
  return {.grid = {blocks, 1, 1}, .block = {256, 1, 1}, .registers = registers, .sharedBytes = 0};
}

/// Writes what one process does with one GPU of 132 SMs and compute capability 9.0. Times are microseconds.
class Scene {
 public:
  struct Span {
    std::int64_t start;
    std::int64_t end;
  };
  struct Kernel {
    std::string name = "work";
    /// Of 2 µs; by default it ends 1 µs before the kernel starts.
    std::optional<std::int64_t> calledAt;
    bool hasCall = true;
    std::int64_t stream = 7;
    /// One whole wave.
    Launch shape = shapeOf(132 * 8);
    EventKind kind = EventKind::Kernel;
  };

  explicit Scene(TraceBuilder& builder);

  void kernel(Span span);
  void kernel(Span span, Kernel kernel);
  /// From the host.
  void copy(Span span, std::int64_t bytes, MemoryKind source);
  /// A cudaMemcpy from the host, whose copy runs from 2 µs after the call's start to 2 µs before its end.
  void blockingCopy(Span span, std::int64_t bytes, MemoryKind source = MemoryKind::Pageable);
  /// The same, to pageable memory of the host.
  void blockingDownload(Span span, std::int64_t bytes);
  /// What follows is done by the thread of that number. The first is 1.
  void thread(std::int64_t number);
  void describeStream(std::int64_t stream, StreamKind kind);
  void call(Span span, std::string_view name, std::uint32_t correlation = 0);
  void range(Span span, std::string_view name);
  /// A sampled stack, outermost first.
  void sample(Span span, std::initializer_list<std::string_view> frames);
  void overhead(Span span);
  /// Stream 7 is made to wait for an event of `awaited`.
  void streamWait(std::int64_t at, std::int64_t awaited);

 private:
  void add(RowId row, Span span, NameId name, std::uint32_t detail, std::uint32_t correlation = 0);

  TraceBuilder& builder_;
  RowId thread_;
  RowId context_;
  std::uint32_t correlation_ = 0;
};

[[nodiscard]] Traces stage(const std::function<void(Scene&)>& play);

}  // namespace warpline::test
