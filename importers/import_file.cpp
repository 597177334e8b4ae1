#include "importers/import_file.h"

#include <algorithm>
#include <map>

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

  void import(const Source& source) {
    // As in a zip file of a .tar.xz of .json.zst files.
    constexpr int kMostLayers = 4;
    TraceFile file(source.path, source.name, options_, job_);
    const auto importer = std::ranges::find_if(importers(), [&](const Importer& one) { return one.recognizes(file); });
    if (importer != importers().end()) return decode(*importer, file, source);
    const std::optional<Unpacker::Layer> layer =
        file.database() == nullptr ? unpacker_.unpack(source.path) : std::nullopt;
    if (!layer) refuseUnknownFile(file);
    if (source.layers == kMostLayers)
      throw NotATrace("It is packed more than four times over.", "Unpack it, and open the trace inside.");
    if (layer->isArchive) return importArchive(layer->members, source);
    import({layer->members.at(0).path, Path(source.name).replace_extension(), source.member, source.layers + 1,
            source.isCut || layer->isCut});
  }

 private:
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
    // Of two with one name, tar means the later.
    std::map<Path, Path> paths;
    for (const Unpacker::Member& member : members) paths[member.name] = member.path;
    std::vector<Path> names;
    names.reserve(paths.size());
    for (const auto& entry : paths) names.push_back(entry.first);
    std::vector<std::string> others;
    std::string cause = "It has no files.";
    names = withoutRepeats(std::move(names));
    for (const Path& name : names) {
      const std::string member = memberWithin(archive.member, name.string());
      if (names.size() > 1) job_.restart();
      try {
        import({paths[name], name.filename(), member, archive.layers + 1});
      } catch (const NotATrace& error) {
        stores_.skip(member);
        others.push_back(name.string());
        cause = name.string() + ": " + error.what();
      } catch (const InputError& error) {
        throw InputError(name.string() + ": " + error.what());
      }
      std::filesystem::remove(paths[name]);
    }
    if (others.size() < names.size()) return;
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
