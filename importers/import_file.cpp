#include "importers/import_file.h"

#include <algorithm>

#include "importers/importer.h"
#include "importers/importers.h"
#include "importers/packed/unpacker.h"
#include "importers/trace_names.h"
#include "importers/unknown_file.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

struct Source {
  Path path;
  /// See TraceFile::name().
  Path name;
  /// See TraceMember::name.
  std::string member;
  int layers = 0;
  /// A compressed stream around it ended early.
  bool isCut = false;
};

std::string memberWithin(const std::string& outer, const std::string& inner) {
  return outer.empty() || inner.empty() ? outer + inner : outer + "/" + inner;
}

class FileImport {
 public:
  FileImport(const ImportOptions& options, StoreList& stores, Job& job, const std::function<void()>& beforeStoring)
      : options_(options), stores_(stores), job_(job), beforeStoring_(beforeStoring), unpacker_(job) {}

  /// What was unpacked goes as soon as it has been read or refused.
  void import(const Source& source) {
    try {
      read(source);
    } catch (const NotATrace&) {
      unpacker_.discard(source.path);
      throw;
    }
    unpacker_.discard(source.path);
  }

 private:
  void read(const Source& source) {
    TraceFile file(source.path, source.name, options_, job_);
    const auto importer = std::ranges::find_if(importers(), [&](const Importer& one) { return one.recognizes(file); });
    if (importer != importers().end()) return decode(*importer, file, source);
    const std::optional<Unpacker::Layer> layer =
        file.database() == nullptr ? unpacker_.unpack(source.path) : std::nullopt;
    if (!layer) refuseUnknownFile(file);
    if (source.layers == Unpacker::kMostLayers)
      throw NotATrace("It is packed more than four times over.", "Unpack it, and open the trace inside.");
    if (layer->isArchive) return importArchive(layer->members, source);
    import({layer->members.at(0).path, Path(source.name).replace_extension(), source.member, source.layers + 1,
            source.isCut || layer->isCut});
  }

  void decode(const Importer& importer, TraceFile& file, const Source& source) {
    std::vector<std::string> members =
        importer.members == nullptr ? std::vector<std::string>() : importer.members(file);
    if (members.empty()) members = {""};
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (i > 0) job_.restart();
      file.chooseMember(i);
      TraceBuilder builder(importer.format, options_.load);
      importer.read(file, builder);
      if (source.isCut) builder.report(Problem::CutShort, "the compressed stream has no end");
      beforeStoring_();
      stores_.add(memberWithin(source.member, members[i]), [&](const Path& store) { builder.finish(store, job_); });
    }
  }

  void importArchive(const std::vector<Unpacker::Member>& members, const Source& archive) {
    if (archive.isCut) throw InputError("The archive is truncated.", "Copy or pack it again.");
    std::vector<ListedFile> listed;
    listed.reserve(members.size());
    for (const Unpacker::Member& member : members) listed.push_back({member.name, member.modified});
    const std::vector<std::size_t> chosen = withoutRepeats(listed);
    std::vector<std::string> others;
    std::string cause = "It has no files.";
    for (const std::size_t position : chosen) {
      const Path& name = listed[position].path;
      const std::string member = memberWithin(archive.member, name.string());
      if (chosen.size() > 1) job_.restart();
      try {
        import({members[position].path, name.filename(), member, archive.layers + 1});
      } catch (const NotATrace& error) {
        stores_.skip(member);
        others.push_back(name.string());
        cause = name.string() + ": " + error.what();
      } catch (const InputError& error) {
        throw InputError(name.string() + ": " + error.what());
      }
    }
    if (others.size() < chosen.size()) return;
    if (others.size() > 1) cause = "Its files: " + oneLine(joined(others, ", "), 200) + ".";
    throw NotATrace("It is an archive with no trace in it. " + cause);
  }

  const ImportOptions& options_;
  StoreList& stores_;
  Job& job_;
  const std::function<void()>& beforeStoring_;
  Unpacker unpacker_;
};

}  // namespace

void importFile(const Path& path, const Path& name, const ImportOptions& options, StoreList& stores, Job& job,
                const std::function<void()>& beforeStoring) {
  FileImport(options, stores, job, beforeStoring).import({path, name});
}

}  // namespace warpline
