#pragma once

#include <string_view>
#include <vector>

#include "importers/trace_file.h"
#include "timeline/store/trace_builder.h"

namespace warpline {

/// One format of trace. To add one, write a function that returns this, and list it in importers/importers.cpp.
struct Importer {
  TraceFormat format;
  /// What such files are known by in a folder and in the Open dialog, in lower case.
  std::vector<std::string_view> endings;
  bool (*recognizes)(TraceFile& file);
  /// It only decodes: the builder sorts, nests, links and checks the events of all formats alike.
  void (*read)(TraceFile& file, TraceBuilder& builder);
  /// For a format whose files may hold several traces: a name for each, or none if there is one. `read` is then called
  /// for each in turn, and TraceFile::member() says which.
  std::vector<std::string> (*members)(TraceFile& file) = nullptr;
  /// For a format whose start can be read on its own: about that many records of each kind, to show while `read` works.
  void (*readStart)(TraceFile& file, TraceBuilder& builder, std::int64_t records) = nullptr;
};

}  // namespace warpline
