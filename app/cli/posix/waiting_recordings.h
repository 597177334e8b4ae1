#pragma once

#include "app/cli/posix/client_line.h"
#include "timeline/platform/file.h"

namespace warpline {

/// The recordings that a host makes for its clients. Each run has a folder among the user's data, where its recordings
/// stay until a client has fetched them. These functions answer the requests of the same names.
class WaitingRecordings {
 public:
  explicit WaitingRecordings(ClientLine& client) : client_(client) {}

  /// If the client goes, the program runs on, and its output is kept in the folder.
  [[nodiscard]] ExitStatus record(std::vector<std::string> arguments);
  [[nodiscard]] ExitStatus recover();
  static void remove(const Path& recording);

 private:
  /// Keeps other connections away from the folder for as long as this one lasts. False if one of them has it.
  [[nodiscard]] bool claim(const Path& folder);
  void offer(const Path& folder) const;

  ClientLine& client_;
  std::vector<File> claims_;
};

}  // namespace warpline
