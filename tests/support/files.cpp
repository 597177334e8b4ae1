#include "tests/support/files.h"

#include <sqlite3.h>
#include <zlib.h>

#include <fstream>
#include <sstream>

#include "timeline/platform/folders.h"

namespace warpline::test {

Path dataFile(std::string_view name) { return sourceFile("tests/data/" + std::string(name)); }

Path newPath(std::string_view name) {
  const Path folder = unfinishedName(homeFolder() / "files");
  std::filesystem::create_directories(folder);
  return folder / name;
}

Path writeFile(std::string_view content, const Path& path) {
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

std::string readFile(const Path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::string gzipped(std::string_view content) {
  const Path path = newPath();
  gzFile file = gzopen(path.string().c_str(), "wb");
  gzwrite(file, content.data(), static_cast<unsigned>(content.size()));
  gzclose(file);
  return readFile(path);
}

Path database(const std::string& sql, const Path& source, bool keepsLog) {
  Path path = writeFile(source.empty() ? "" : readFile(source));
  sqlite3* handle = nullptr;
  sqlite3_open(path.string().c_str(), &handle);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keepsLog ? 1 : 0, nullptr);
  const bool isDone =
      sqlite3_exec(handle, ("PRAGMA synchronous = OFF;" + sql).c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
  const std::string message = sqlite3_errmsg(handle);
  sqlite3_close(handle);
  if (!isDone) throw std::logic_error("the test's SQL failed: " + message);
  return path;
}

Path sourceFile(std::string_view name) { return absolutePath(Path(WARPLINE_SOURCE) / name).make_preferred(); }

}  // namespace warpline::test
