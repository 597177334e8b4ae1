#include "timeline/platform/paths.h"

#include <glob.h>

#include <memory>

namespace warpline {

Path absolutePath(const Path& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored);
}

Path realPath(const Path& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(absolutePath(path), ignored);
}

std::vector<Path> listFolder(const Path& folder, std::error_code& error) {
  return {std::filesystem::directory_iterator(folder, error), {}};
}

std::vector<Path> matchingPaths(const Path& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> holder(&found, ::globfree);
  if (::glob(pattern.c_str(), 0, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

void aliasFile(const Path& file, const Path& alias) { std::filesystem::create_symlink(absolutePath(file), alias); }

void removeTree(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Path replacedBy(const Path& path) {
  std::error_code error;
  const Path real = std::filesystem::is_symlink(path, error) ? std::filesystem::canonical(path, error) : path;
  return error ? path : real;
}

void moveIntoPlace(const Path& finished, const Path& target) {
  std::error_code ignored;
  // It takes the permissions of the one that it replaces.
  if (const auto old = std::filesystem::status(target, ignored); std::filesystem::exists(old))
    std::filesystem::permissions(finished, old.permissions(), ignored);
  std::filesystem::rename(finished, target);
}

}  // namespace warpline
