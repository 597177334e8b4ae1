#include <algorithm>

#include "app/cli/command.h"
#include "app/remote/connection.h"
#include "timeline/platform/host_path.h"

namespace warpline {

std::optional<ExitStatus> runWhereFilesLie(const std::vector<std::string>& files, const Options& options,
                                           const Console& console) {
  Message request{MessageKind::Run, options.arguments()};
  std::string host;
  for (const std::string& file : files) {
    const std::optional<HostPath> place = asHostPath(file);
    if (!place || (!host.empty() && place->host != host)) return std::nullopt;
    host = place->host;
    // With a folder before it, the host cannot take the path for that of a third machine.
    std::ranges::replace(
        request.fields, file,
        place->path.starts_with('/') || place->path.starts_with("./") ? place->path : "./" + place->path);
  }
  Connection connection(host, [] {});
  return static_cast<ExitStatus>(connection.ask(request, [&](const Message& reply) {
    const std::string text = printable(reply.text(0));
    if (reply.kind == MessageKind::Output) {
      console.out(text);
      console.flush();
    } else if (reply.kind == MessageKind::Errors) {
      console.err(text);
    } else if (console.progress) {
      console.progress(text, static_cast<double>(reply.number(1)) / 100);
    }
  }));
}

}  // namespace warpline
