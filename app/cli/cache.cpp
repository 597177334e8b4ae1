#include "timeline/store/cache.h"

#include "app/cli/report_options.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"

namespace warpline {
namespace {

Document describeCache(const Path& folder) {
  using Entries = std::vector<CacheEntry>;
  const auto bytesOf = [](const Entries& entries) {
    std::uint64_t sum = 0;
    for (const CacheEntry& entry : entries) sum += entry.bytes;
    return static_cast<std::int64_t>(sum);
  };
  const std::int64_t unfinished = bytesOf(listLeftovers(folder));
  using enum ColumnType;
  return {makeTable<Entries>(
              {
                  {{"folder", "Folder", Text},
                   [folder](const Entries& /*entries*/) { return toValidUtf8(folder.string()); }},
                  {{"traces", "Traces", Count}, [](const Entries& entries) { return known(std::ssize(entries)); }},
                  {{"bytes", "Size", Bytes}, [=](const Entries& entries) { return bytesOf(entries) + unfinished; }},
                  {{"limit_bytes", "Limit", Bytes},
                   [](const Entries& /*entries*/) { return static_cast<std::int64_t>(cacheLimitBytes()); }},
                  {{"unfinished_bytes", "Left by killed imports", Bytes},
                   [=](const Entries& /*entries*/) { return unfinished; }},
              },
              {listCache(folder)}),
          {}};
}

}  // namespace

Action declareCache(Options& options) {
  struct Given {
    FormatOption format;
    bool clears = false;
    std::optional<std::string> folder;

    explicit Given(Options& declared) : format(declared) {}
  };
  const auto given = std::make_shared<Given>(options);
  options.flag("--clear", given->clears, "Remove every cached trace. Bookmarks are kept elsewhere, and stay");
  options.text("--cache-dir", "DIR", given->folder, "Another folder than the usual one");
  return [given](const Console& console) {
    const Path usual = listCache(cacheFolder()).empty() ? writableCacheFolder() : cacheFolder();
    const Path folder = given->folder ? Path(*given->folder) : usual;
    if (given->clears) trimCache(folder, 0);
    if (given->clears && !listCache(folder).empty())
      throw InputError("Cannot remove the traces in " + folder.string() + ".", "Check the folder's permissions.");
    writeDocument(describeCache(folder), given->format.value(), console.out);
    return ExitStatus::Done;
  };
}

}  // namespace warpline
