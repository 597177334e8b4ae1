#pragma once

#include <QMenu>

#include <functional>
#include <string>

#include "timeline/model/trace_set.h"

namespace warpline {

/// Adds an entry for each field of the traces' kernels, and marks the one with the key `current`.
void addKernelFields(QMenu& menu, const TraceSet& traces, std::string_view current,
                     const std::function<void(const std::string& key)>& choose);

}  // namespace warpline
