#pragma once

#include <QMenu>

#include <functional>
#include <span>
#include <string>

#include "timeline/model/trace_set.h"
#include "timeline/table/field_catalog.h"

namespace warpline {

/// Adds an entry for each field that the traces' kernels have, but for those whose keys are in `leftOut`. It marks the
/// one with the key `current`.
void addKernelFields(QMenu& menu, const ReportRequest& request, std::string_view current,
                     const std::function<void(const std::string& key)>& choose,
                     std::span<const std::string_view> leftOut = {});

}  // namespace warpline
