#pragma once

#include "importers/chrome/event_decoder.h"

namespace warpline {

/// What an event's own fields and name say: the device and stream that it is drawn on, and a copy's direction.
[[nodiscard]] GpuPart gpuPartOf(const JsonEvent& json, EventClass eventClass);

/// Takes in one of PyTorch's or XLA's arguments. False if it is none that Warpline shows or works out itself.
bool readGpuArgument(const JsonArgument& argument, GpuPart& part);

/// The first whole number in `text`, as in "stream 7" or "$$1"; kUnknown if it has none or a negative one.
[[nodiscard]] std::int64_t numberIn(std::string_view text);

}  // namespace warpline
