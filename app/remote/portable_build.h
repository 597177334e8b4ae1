#pragma once

#include <optional>
#include <string>

#include "timeline/platform/paths.h"

namespace warpline {

/// The command line and the recorder for any Linux on x86-64, as this installation can send them to a host.
class PortableBuild {
 public:
  /// It is the archive that $WARPLINE_PORTABLE names, or the one in this package, or else this program's own folder if
  /// that is such a build. A build from source may have none.
  [[nodiscard]] static std::optional<PortableBuild> find();

  /// Letters and digits that differ between builds.
  [[nodiscard]] std::string id() const;
  /// A tar archive in gzip, with everything in one folder.
  [[nodiscard]] std::string archive() const;

 private:
  explicit PortableBuild(Path place) : place_(std::move(place)) {}

  /// An archive or a folder.
  Path place_;
};

}  // namespace warpline
