#pragma once

#include <map>
#include <unordered_map>

#include "importers/chrome/generic_spans.h"

namespace warpline {

/// Hands decoded events to the builder, one batch after the other.
class EventPlacer {
 public:
  explicit EventPlacer(TraceBuilder& builder)
      : builder_(builder), names_(builder), places_(builder), spans_(builder, places_) {}

  void place(const EventDecoder& batch);
  /// Places what had to wait for the end of the file.
  void finish(const Job& job);
  [[nodiscard]] ChromePlaces& places() { return places_; }
  [[nodiscard]] bool sawHipCalls() const { return sawHipCalls_; }
  /// The times are microseconds since 1970, as in PyTorch's traces until 2024.
  [[nodiscard]] bool sawEpochTimes() const { return sawEpochTimes_; }

 private:
  struct UnsizedTransfer {
    RowId stream;
    RawEvent event;
    Transfer transfer;
  };

  [[nodiscard]] RawEvent rawEvent(const DecodedEvent& event, NameId name, std::string_view arguments);
  void placeWork(const DecodedEvent& event, const GpuPart& part, std::string_view arguments);
  void placeCall(const DecodedEvent& event, std::string_view arguments);
  void placeOnGpu(const DecodedEvent& event, const GpuPart& part, std::string_view arguments);
  void placeOnThread(const DecodedEvent& event, EventKind kind, RowKind row, std::string_view arguments);
  void placeMemory(const DecodedEvent& event, std::string_view arguments);
  void placeCounter(const DecodedEvent& event, std::string_view arguments);
  void readMetadata(const DecodedEvent& event, std::string_view arguments);
  [[nodiscard]] NameId kernelName(std::string_view text);

  TraceBuilder& builder_;
  CudaNames names_;
  ChromePlaces places_;
  GenericSpans spans_;
  std::map<std::string, NameId, std::less<>> demangled_;
  /// ROCm gives a copy's size only on its call.
  std::vector<UnsizedTransfer> unsized_;
  std::unordered_map<std::uint32_t, std::int64_t> sizeOfCall_;
  /// Old traces give the allocator's changes, but no totals.
  std::map<RowId, std::vector<Sample>> memoryChanges_;
  bool sawHipCalls_ = false;
  bool sawEpochTimes_ = false;
};

}  // namespace warpline
