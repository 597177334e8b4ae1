#include "app/files/source_paths.h"

#include <algorithm>
#include <cctype>

#include "timeline/base/text.h"
#include "timeline/names/stack_frame.h"

namespace warpline {
namespace {

constexpr std::string_view kPathSeparators = "/\\";

/// A trace may come from Linux or from Windows.
bool isAbsoluteInTrace(std::string_view path) {
  return path.starts_with('/') || path.starts_with("\\\\") ||
         (path.size() > 2 && path[1] == ':' && contains(kPathSeparators, path.substr(2, 1)));
}

/// With the separator at its end.
std::string_view folderOfPath(std::string_view path) { return path.substr(0, path.find_last_of(kPathSeparators) + 1); }

/// "/home/" of "/home/ada/a.py". Files that differ in this have no folder in common.
std::string_view topFolderOf(std::string_view path) {
  const std::size_t name = path.find_first_not_of(kPathSeparators, path.find_first_of(kPathSeparators));
  const std::size_t end = path.find_first_of(kPathSeparators, name);
  return end == std::string_view::npos ? folderOfPath(path) : path.substr(0, end + 1);
}

/// The shortest end of a path that still has its owner.
std::string tellingEndOf(const std::string& path) {
  for (std::size_t at = path.find_last_of(kPathSeparators); at != std::string::npos && at > 0;
       at = path.find_last_of(kPathSeparators, at - 1)) {
    if (std::string end = "..." + path.substr(at); ownerOfPath(end) == ownerOfPath(path)) return end;
  }
  return path;
}

bool continuesPath(char before) {
  return std::isalnum(static_cast<unsigned char>(before)) != 0 || contains("._-/\\", std::string_view(&before, 1));
}

std::string withDoubledBackslashes(std::string_view text) {
  std::string doubled;
  for (const char c : text) doubled.append(c == '\\' ? 2 : 1, c);
  return doubled;
}

}  // namespace

FrameOwner ownerOfPath(std::string_view path) { return parseFrame(sourceFrameText(path, 1, "")).owner; }

std::set<std::string> absolutePathsIn(const TraceSet& traces) {
  std::set<std::string> paths;
  const auto addFrames = [&paths](std::string_view stack) {
    for (const StackFrame& frame : parseStack(stack)) {
      if (isAbsoluteInTrace(frame.file)) paths.emplace(frame.file);
    }
  };
  for (const TraceId id : traces.ids()) {
    const Trace& trace = traces[id];
    for (std::size_t i = 0; i < trace.nameCount(); ++i) {
      // A kernel's definition is among the labels.
      const EventKind kind = trace.kindOf(idAt<NameId>(i));
      if (isFrame(kind) || kind == EventKind::Label) addFrames(trace.fullName(idAt<NameId>(i)));
    }
    for (std::size_t i = 0; i < trace.attributes().size(); ++i) {
      const Attribute attribute = trace.attributes()[idAt<AttributeId>(i)];
      if (attribute.type == AttributeType::Stack) addFrames(attribute.text);
    }
  }
  return paths;
}

PathTrimmer::PathTrimmer(const std::set<std::string>& paths) {
  std::map<std::string_view, std::string_view> rootByTopFolder;
  for (const std::string& path : paths) {
    if (ownerOfPath(path) != FrameOwner::User) continue;
    std::string_view& root = rootByTopFolder.try_emplace(topFolderOf(path), folderOfPath(path)).first->second;
    const auto shared = std::ranges::mismatch(root, path).in1 - root.begin();
    root = folderOfPath(root.substr(0, static_cast<std::size_t>(shared)));
  }
  for (const std::string& path : paths) {
    if (ownerOfPath(path) != FrameOwner::User) {
      add(path, tellingEndOf(path));
      continue;
    }
    const std::string relative = path.substr(rootByTopFolder.at(topFolderOf(path)).size());
    // A file of the user's such as torch/layers.py would pass for one of PyTorch's.
    add(path, ownerOfPath(relative) == FrameOwner::User ? relative : "./" + relative);
  }
  // Other files of the project, such as the program itself, may be named in any text.
  for (const auto& [top, root] : rootByTopFolder) {
    if (root.size() > top.size()) add(std::string(root), "");
  }
}

void PathTrimmer::add(const std::string& path, const std::string& trimmed) {
  replacements_.emplace(path, trimmed);
  // As JSON spells it.
  replacements_.emplace(withDoubledBackslashes(path), withDoubledBackslashes(trimmed));
}

bool PathTrimmer::trim(std::string_view text, std::string& result) const {
  if (replacements_.empty() || text.find_first_of(kPathSeparators) == std::string_view::npos) return false;
  std::string changed;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((at > 0 && continuesPath(text[at - 1])) || !isAbsoluteInTrace(text.substr(at))) continue;
    const std::string_view rest = text.substr(at);
    const auto found = std::find_if(replacements_.lower_bound(rest), replacements_.end(),
                                    [rest](const auto& entry) { return rest.starts_with(entry.first); });
    if (found == replacements_.end()) continue;
    changed.append(text.substr(copied, at - copied)).append(found->second);
    copied = at + found->first.size();
    at = copied - 1;
  }
  if (copied > 0) result = changed.append(text.substr(copied));
  return copied > 0;
}

}  // namespace warpline
