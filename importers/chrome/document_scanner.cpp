#include "importers/chrome/document_scanner.h"

#include <algorithm>

#include "importers/chrome/json_repair.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kEventsKey = "traceEvents";
constexpr std::string_view kSpace = " \t\r\n";
/// Enough text to see a key, and so to judge what a bracket means.
constexpr std::size_t kLookAhead = 1024;
constexpr std::size_t kLargestMember = std::size_t{1} << 20;

/// Within a valid string the quote would have a backslash before it, so this is seldom wrong.
bool startsEvent(std::string_view text, std::size_t brace) {
  if (brace == 0) return false;
  std::size_t before = text.find_last_not_of(kSpace, brace - 1);
  if (before == kNowhere || before == 0) return false;
  const bool followsComma = text[before] == ',';
  if (followsComma) before = text.find_last_not_of(kSpace, before - 1);
  const bool followsEvent = before != kNowhere && (text[before] == '}' || (followsComma && text[brace - 1] == '\n'));
  return followsEvent && isEventKey(jsonKeyAt(text, skipJsonSpace(text, brace + 1)));
}

std::size_t nextEventStart(std::string_view text) {
  std::size_t brace = text.find('{', 1);
  while (brace != kNowhere && !startsEvent(text, brace)) brace = text.find('{', brace + 1);
  return brace;
}

}  // namespace

std::size_t lastEventStart(std::string_view text) {
  std::size_t brace = text.rfind('{');
  while (brace != kNowhere && !startsEvent(text, brace)) brace = brace == 0 ? kNowhere : text.rfind('{', brace - 1);
  return brace;
}

void DocumentScanner::feed(std::string_view text, std::string& events) {
  if (place_ == Place::End && !pending_.empty()) return;
  pending_ += text;
  if (pending_.size() < retryAt_) return;
  scan(events);
  if (pending_.size() > kLargestJsonValue) {
    const std::string cause = "It holds one event or value larger than " + formatBytes(kLargestJsonValue) + ".";
    if (!hasEvents_) throw NotATrace(cause, kNotATrace);
    throw InputError(cause, kNotATrace);
  }
  // A huge value is measured again only each time it has doubled.
  retryAt_ = pending_.size() > kLargestMember ? std::min(2 * pending_.size(), kLargestJsonValue + 1) : 0;
}

void DocumentScanner::finish(std::string& events) {
  isAtEnd_ = true;
  scan(events);
  if (!hasEvents_ && place_ == Place::End)
    throw NotATrace("It is JSON, but not a trace: it has no list of traceEvents.", kHowToExport);
  if (!hasEvents_)
    throw InputError("It is JSON, but is truncated or damaged before any list of traceEvents.", kHowToExport);
  const bool hasLeftover = pending_.find_first_not_of(std::string(kSpace) + std::string("\0\x1A", 2)) != kNowhere;
  if (place_ == Place::End && hasLeftover)
    report_(Problem::DamagedData, "text after the end of the trace: " + pending_.substr(0, 80));
  // The format lets a bare array end without its bracket.
  if (place_ != Place::End && (hasLeftover || wasCut_ || !isBareArray_)) report_(Problem::CutShort, pending_);
}

bool DocumentScanner::beginsDocument(std::size_t at) {
  at = skipJsonSpace(pending_, at);
  if (!hasEvents_ || at == pending_.size() || (pending_[at] != '{' && pending_[at] != '[')) return false;
  place_ = Place::Start;
  return true;
}

void DocumentScanner::keepMember(std::string_view key, std::string value) {
  const auto [entry, isNew] = members_.try_emplace(std::string(key), value);
  if (isNew || entry->second == value) return;
  if (key == "baseTimeNanoseconds" || key == "distributedInfo")
    throw InputError("It holds several traces, whose " + std::string(key) + " differ.",
                     "Put each in a file of its own, and open the files together.");
  entry->second = std::move(value);
}

void DocumentScanner::scan(std::string& events) {
  std::size_t at = 0;
  while (place_ != Place::End || beginsDocument(at)) {
    at = std::min(pending_.find_first_not_of(", \t\r\n", at), pending_.size());
    const std::string_view text = std::string_view(pending_).substr(at);
    if (text.empty()) break;
    std::size_t taken = 1;
    if (place_ == Place::Start) {
      isBareArray_ = documentHasEvents_ = text[0] == '[';
      hasEvents_ = hasEvents_ || isBareArray_;
      place_ = isBareArray_ ? Place::Events : Place::Members;
    } else {
      taken = place_ == Place::Events ? scanEvent(text, events) : scanMember(text);
    }
    if (taken == 0) break;
    at += taken;
  }
  pending_.erase(0, skipJsonSpace(pending_, at));
}

std::size_t DocumentScanner::scanMember(std::string_view text) {
  if (text[0] == '}') {
    if (hasEvents_ && !documentHasEvents_) report_(Problem::DamagedData, "a further document without traceEvents");
    place_ = Place::End;
    return 1;
  }
  const std::string_view key = jsonKeyAt(text, 0);
  const std::size_t eventsAt = documentHasEvents_ ? kNowhere : text.find("\"traceEvents\"");
  if (key.empty()) {
    if (eventsAt == kNowhere || eventsAt == 0) return 0;
    report_(Problem::RepairedEvent, text.substr(0, eventsAt));
    return eventsAt;
  }
  const std::size_t start = skipJsonSpace(text, text.find(':', key.size() + 2) + 1);
  if (start == text.size()) return 0;
  if (key == kEventsKey && text[start] == '[') {
    place_ = Place::Events;
    hasEvents_ = documentHasEvents_ = true;
    return start + 1;
  }
  JsonExtent extent = measureJson(text.substr(start));
  const std::size_t after = skipJsonSpace(text, start + extent.length);
  if (!isAtEnd_ && (extent.state == JsonState::Unfinished || after == text.size())) return 0;
  std::string value(text.substr(start, std::min(extent.length, kLargestMember + 1)));
  if (extent.state != JsonState::Whole || (after < text.size() && text[after] != ',' && text[after] != '}')) {
    const bool isBounded = eventsAt != kNowhere && eventsAt > start;
    if (!isBounded && !isAtEnd_) return 0;
    value.clear();
    extent = repairJson(text.substr(start, isBounded ? eventsAt - start : kNowhere), value);
    if (!isBounded && extent.state != JsonState::Whole) return 0;
    report_(Problem::RepairedEvent, text.substr(0, start + extent.length));
  }
  if (value.size() <= kLargestMember) keepMember(key, std::move(value));
  return start + extent.length;
}

/// A bracket in the remains of a damaged event must not end the list.
bool DocumentScanner::endsEvents(std::string_view text) const {
  const std::size_t next = skipJsonSpace(text, 1);
  if (next == text.size() || (isBareArray_ && text[next] == '[')) return true;
  if (isBareArray_ || text[next] == '}')
    return nextEventStart(text.substr(0, kLookAhead)) == kNowhere ||
           contains("{[", text.substr(skipJsonSpace(text, next + 1) % text.size(), 1));
  const std::string_view key = jsonKeyAt(text, skipJsonSpace(text, next + 1));
  return text[next] == ',' && (key.empty() ? isAtEnd_ && !contains(text, "{") : !isEventKey(key) || key == "name");
}

std::size_t DocumentScanner::scanEvent(std::string_view text, std::string& events) {
  if (text[0] == ']') {
    if (text.size() < kLookAhead && !isAtEnd_) return 0;
    if (endsEvents(text)) {
      place_ = isBareArray_ ? Place::End : Place::Members;
      return 1;
    }
  }
  const JsonExtent extent = measureJson(text);
  const std::size_t after = skipJsonSpace(text, extent.length);
  // What follows an event says whether it is whole.
  if (!isAtEnd_ && (extent.state == JsonState::Unfinished || after == text.size())) return 0;
  if (extent.state != JsonState::Whole ||
      (after < text.size() && !contains(std::string_view(",]{\0", 4), text.substr(after, 1)))) {
    return scanDamagedEvent(text, events);
  }
  events.append(text.substr(0, extent.length)) += ',';
  return extent.length;
}

/// Repair looks no further than where the next event begins, so damage costs at most its own event.
std::size_t DocumentScanner::scanDamagedEvent(std::string_view text, std::string& events) {
  const std::size_t next = nextEventStart(text);
  if (next == kNowhere && !isAtEnd_) return 0;
  if (text[0] != '{') {
    const std::size_t end = next != kNowhere ? next : text.rfind(']');
    if (end == kNowhere || end == 0) return 0;
    report_(Problem::UnreadableEvent, text.substr(0, end));
    return end;
  }
  std::string_view own = text.substr(0, next);
  if (next != kNowhere) own = own.substr(0, own.find_last_not_of(", \t\r\n") + 1);
  std::string repaired;
  const JsonExtent extent = repairJson(own, repaired);
  if (extent.state != JsonState::Whole && next == kNowhere) {
    wasCut_ = true;
    return 0;
  }
  report_(Problem::RepairedEvent, own.substr(0, extent.length));
  events.append(repaired) += ',';
  return extent.length;
}

}  // namespace warpline
