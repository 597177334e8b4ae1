#include "timeline/query/operator_names.h"

#include <algorithm>

namespace warpline {
namespace {

bool hasNameOfKind(const TraceSet& traces, std::string_view (*nameOf)(const Trace&, NameId)) {
  for (const TraceId id : traces.ids()) {
    for (std::size_t i = 0; i < traces[id].nameCount(); ++i) {
      if (!nameOf(traces[id], idAt<NameId>(i)).empty()) return true;
    }
  }
  return false;
}

}  // namespace

bool hasOperators(const TraceSet& traces) { return hasNameOfKind(traces, operatorNameOf); }

bool hasModules(const TraceSet& traces) {
  return hasNameOfKind(traces, moduleNameOf) || std::ranges::any_of(traces.ids(), [&](TraceId id) {
           return keyNamed(traces[id], kModulePathKey).has_value();
         });
}

bool hasSizesInNames(const TraceSet& traces) {
  return hasNameOfKind(traces,
                       [](const Trace& trace, NameId name) { return partOfName(trace.fullName(name), ", sizes = "); });
}

std::string_view partOfName(std::string_view name, std::string_view label) {
  const std::size_t start = name.find(label);
  if (start == std::string_view::npos) return {};
  name.remove_prefix(start + label.size());
  const std::size_t next = name.find(" = ");
  return name.substr(0, next == std::string_view::npos ? next : name.rfind(',', next));
}

std::string_view operatorNameOf(const Trace& trace, NameId name) {
  const EventKind kind = trace.kindOf(name);
  if (kind != EventKind::Operator && !isRange(kind)) return {};
  const std::string_view text = trace.fullName(name);
  const std::size_t end = std::min({text.find(", seq = "), text.find(", op_id = "), text.find(", sizes = ")});
  return kind == EventKind::Operator || end != std::string_view::npos ? text.substr(0, end) : "";
}

std::string_view moduleNameOf(const Trace& trace, NameId name) {
  constexpr std::string_view kPrefix = "nn.Module: ";
  std::string_view text = trace.fullName(name);
  if (!text.starts_with(kPrefix)) return {};
  text.remove_prefix(kPrefix.size());
  const std::size_t last = text.find_last_not_of("0123456789");
  return last != std::string_view::npos && last > 0 && text[last] == '_' && last + 1 < text.size()
             ? text.substr(0, last)
             : text;
}

std::optional<AttributeKeyId> keyNamed(const Trace& trace, std::string_view name) {
  for (std::size_t i = 0; i < trace.attributes().keys().size(); ++i) {
    if (trace.keyName(idAt<AttributeKeyId>(i)) == name) return idAt<AttributeKeyId>(i);
  }
  return std::nullopt;
}

}  // namespace warpline
