#pragma once

#include <map>
#include <string>
#include <vector>

#include "importers/chrome/chrome_places.h"
#include "importers/chrome/event_decoder.h"

namespace warpline {

/// The spans that cannot be placed until the whole file is read: begins and ends come in any order, and only metadata,
/// which may come last, tells whether a thread is the host's, a stream, or one that repeats a GPU's time.
class GenericSpans {
 public:
  GenericSpans(TraceBuilder& builder, ChromePlaces& places) : builder_(builder), places_(places) {}

  /// For the classes from Span to AsyncEnd.
  void add(const DecodedEvent& event, std::string_view arguments);
  void finish(const Job& job);

 private:
  /// Names are labels until their kind is known, and arguments lie in `arguments_` until an end's have been merged in.
  struct Pending {
    Time start;
    Time end;
    std::uint64_t argumentsAt;
    std::uint32_t argumentBytes;
    NameId name;
    /// For an async event: its category, and its id with the scope of that.
    NameId category;
    NameId id;
    /// Where it began.
    RowId process;
    std::uint32_t correlation;
    EventClass eventClass;
  };

  [[nodiscard]] std::string_view argumentsOf(const Pending& span);
  /// Calls `place(span, arguments)` for each span and each pair of a begin and its end.
  template <typename Place>
  void pair(RowId row, const Job& job, Place place);
  void placeOnGpu(ChromePlaces::Thread& thread, const std::string& name, std::int64_t context, RawEvent event);

  TraceBuilder& builder_;
  ChromePlaces& places_;
  /// By the row of the thread, or for async events of the process, or the root if their id is global.
  RowSpool<Pending> pending_;
  std::vector<RowId> asyncProcesses_;
  SpillFile arguments_;
};

}  // namespace warpline
