#include "timeline/store/name_table.h"

#include <algorithm>
#include <map>

#include "timeline/names/distinct_names.h"
#include "timeline/names/kernel_name.h"
#include "timeline/names/stack_frame.h"

namespace warpline {
namespace {

std::uint64_t hashOf(EventKind kind, std::string_view text) {
  return hashBytes(text.data(), text.size()) + indexOf(kind);
}

NameTraits classifyName(EventKind kind, std::string_view text) {
  switch (kind) {
    case EventKind::Kernel:
    case EventKind::MeasuredLaunch:
      return traitsOfKernel(text);
    case EventKind::Call:
      return traitsOfCall(text);
    case EventKind::Overhead:
      return traitsOfOverhead(text);
    case EventKind::Wait:
      return traitsOfWait(text);
    case EventKind::Copy:
      return traitsOfCopy(text);
    case EventKind::Range:
    case EventKind::LibraryRange:
    case EventKind::Operator:
      return traitsOfRange(text);
    default:
      return {};
  }
}

}  // namespace

NameId NameTable::find(EventKind kind, std::string_view fullText) const {
  const auto isSame = [&](std::uint32_t at) { return kinds_[at] == kind && text(idAt<NameId>(at)) == fullText; };
  const std::optional<std::uint32_t> position = index_.find(hashOf(kind, fullText), isSame);
  return position ? idAt<NameId>(*position) : NameId::None;
}

NameId NameTable::intern(EventKind kind, std::string_view fullText, std::string_view shortText) {
  if (const NameId known = find(kind, fullText); known != NameId::None) return known;
  std::string shortened = hasLaunch(kind) && shortText.empty() ? shortKernelName(fullText) : std::string(shortText);
  if (kind == EventKind::SampledFrame) shortened = parseFrame(fullText).title();
  if (shortened == fullText) shortened.clear();
  records_.push_back({text_.size() & NameRecord::kOffsetMask, fullText.size() & NameRecord::kLengthMask,
                      static_cast<std::uint32_t>(shortened.size()), classifyName(kind, fullText)});
  kinds_.push_back(kind);
  text_.append(fullText).append(shortened);
  return idAt<NameId>(index_.add(hashOf(kind, fullText)));
}

void NameTable::separateShortNames() {
  std::map<std::string, std::vector<NameId>> kernels;
  for (std::size_t i = 0; i < size(); ++i) {
    const NameRecord& record = records_[i];
    if (kinds_[i] != EventKind::Kernel) continue;
    kernels[record.shortLength == 0 ? std::string(text(idAt<NameId>(i)))
                                    : text_.substr(record.offset + record.fullLength, record.shortLength)]
        .push_back(idAt<NameId>(i));
  }
  for (const auto& [shared, names] : kernels) {
    if (names.size() < 2) continue;
    std::vector<std::string_view> fullNames(names.size());
    std::ranges::transform(names, fullNames.begin(), [this](NameId name) { return text(name); });
    const std::vector<std::string> distinct = distinctShortNames(shared, fullNames);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string both = std::string(text(names[i])) + distinct[i];
      NameRecord& record = records_[indexOf(names[i])];
      record.offset = text_.size() & NameRecord::kOffsetMask;
      record.shortLength = static_cast<std::uint32_t>(distinct[i].size());
      text_ += both;
    }
  }
}

std::string_view NameTable::text(NameId name) const {
  const NameRecord& record = records_[indexOf(name)];
  return {text_.data() + record.offset, record.fullLength};
}

void NameTable::expose(TraceColumns& columns) const {
  columns.names = Column<NameRecord>(records_);
  columns.nameKinds = Column<EventKind>(kinds_);
  columns.nameText = Column<char>(text_);
}

}  // namespace warpline
