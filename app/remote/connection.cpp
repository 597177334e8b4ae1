#include "app/remote/connection.h"

#include <fmt/format.h>

#include "app/remote/portable_build.h"
#include "timeline/base/text.h"
#include "timeline/platform/console.h"

namespace warpline {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLook(30);
constexpr std::string_view kWantsBuild = "warpline wants its build";
constexpr std::string_view kHasNone = "warpline is missing on ";
/// A host that prints more than this before it answers is not going to.
constexpr std::size_t kMostChatter = 1 << 20;

Path sshProgram() {
  if (const std::optional<Path> found = findProgram("ssh")) return *found;
  throw InputError("Another machine is reached with ssh, which is not on the PATH.", "Install the OpenSSH client.");
}

/// The user's configuration holds, except where it would set up an interactive login or never notice a dead line. The
/// login shell may be of any kind, so all that it is told is to start sh.
std::vector<std::string> sshArguments(const std::string& host) {
  return {"-T", "-oRemoteCommand=none", "-oClearAllForwardings=yes", "-oServerAliveInterval=20", "--", host, "sh"};
}

/// It is one block, so that sh has read all of it before anything else is sent. On another processor, or without a
/// build to send, it takes the Warpline that is on the host's PATH.
std::string startScript(const std::optional<PortableBuild>& build) {
  constexpr std::string_view kInstall = R"sh(
if [ "$(uname -sm)" = "Linux x86_64" ]; then
  folder=${{XDG_CACHE_HOME:-$HOME/.cache}}/warpline-builds/{id}
  program=$folder/bin/warpline
  if [ ! -x "$program" ]; then
    printf '\n{wants}\n'
    read -r size
    trap 'rm -rf "$folder.$$"' EXIT
    mkdir -p "$folder.$$" && head -c "$size" | tar -xzmf - --no-same-owner --strip-components=1 -C "$folder.$$" || exit
    [ -x "$program" ] || rm -rf "$folder"
    mv -T "$folder.$$" "$folder" 2>/dev/null || rm -rf "$folder.$$"
  fi
fi)sh";
  const std::string install =
      build ? fmt::format(kInstall, fmt::arg("id", build->id()), fmt::arg("wants", kWantsBuild)) : "";
  return fmt::format(R"sh({{ program=warpline {}
[ -x "$(command -v "$program")" ] || {{ printf '\n{}%s\n' "$(uname -sm)"; exit; }}
exec "$program" serve
}}
)sh",
                     install, kHasNone);
}

}  // namespace

Connection::Connection(std::string host, std::function<void()> whileWaiting, bool outlastsCtrlC)
    : host_(std::move(host)),
      whileWaiting_(std::move(whileWaiting)),
      ssh_(sshProgram(), sshArguments(host_), {.isConversation = true, .ignoresCtrlC = outlastsCtrlC}) {
  greet();
}

Connection::~Connection() {
  // An ssh that ends by itself leaves a connection that it shares in good order.
  ssh_.closeInput();
  const Clock::time_point until = Clock::now() + std::chrono::seconds(1);
  while (Clock::now() < until && !ssh_.poll(kLook, received_)) received_.clear();
}

void Connection::greet() {
  const std::optional<PortableBuild> build = PortableBuild::find();
  ssh_.write(startScript(build));
  // Start-up files may print anything before the answer.
  for (std::string line = nextLine(); line != serverGreeting(); line = nextLine()) {
    if (line == kWantsBuild && build) {
      constexpr std::size_t kPiece = 1 << 16;
      const std::string archive = build->archive();
      ssh_.write(std::to_string(archive.size()) + "\n");
      for (std::size_t at = 0; at < archive.size() && ssh_.write(std::string_view(archive).substr(at, kPiece));
           at += kPiece)
        whileWaiting_();
    } else if (line.starts_with(kHasNone)) {
      const std::string system = oneLine(line.substr(kHasNone.size()), 40);
      throw InputError(host_ + " has no warpline on its PATH, and " +
                           (build ? "the portable build is for Linux x86_64, not for " + system + "."
                                  : "this Warpline has no portable build to send."),
                       build ? "Build Warpline there, and put it on the PATH."
                             : "Make one with ./dev package, or name one in WARPLINE_PORTABLE.");
    } else if (line.starts_with(kGreetingStart)) {
      throw InputError("The Warpline for " + host_ + " is of another version than this one.",
                       "Use the same version on both machines. After a change to the source, run ./dev package again.");
    }
  }
  isGreeted_ = true;
  complaints_.clear();
}

std::string Connection::nextLine() {
  while (!contains(received_, "\n")) {
    if (received_.size() > kMostChatter) throw InputError(host_ + " answers with something that is not Warpline.");
    receive();
    // ssh may be waiting for the user, who is to touch a key or to open a web page.
    if (complaintsShown_ < complaints_.size() && Clock::now() - lastComplaint_ > std::chrono::seconds(1)) {
      writeText(stderr, printable(complaints_.substr(complaintsShown_)));
      complaintsShown_ = complaints_.size();
    }
  }
  std::string line = received_.substr(0, received_.find('\n'));
  received_.erase(0, line.size() + 1);
  return line;
}

void Connection::receive() {
  whileWaiting_();
  std::string complaint;
  const std::optional<int> status = ssh_.poll(kLook, received_, complaint);
  if (!complaint.empty()) lastComplaint_ = Clock::now();
  if (complaints_.size() < kMostChatter) complaints_ += complaint;
  if (!status) return;
  const std::string said = printable(trimmed(complaints_));
  if (isGreeted_) throw ConnectionBroken("The connection to " + host_ + " broke.", said);
  // This status is ssh's own, and any other is that of the command.
  constexpr int kSshFailed = 255;
  throw InputError(
      status == kSshFailed ? "ssh cannot reach " + host_ + "." : "Warpline cannot be started on " + host_ + ".", said);
}

void Connection::send(const Message& request) { ssh_.write(encoded(request)); }

int Connection::ask(const Message& request, const std::function<void(const Message&)>& onReply) {
  send(request);
  for (;;) {
    const std::optional<Message> reply = takeMessage(received_);
    if (!reply) {
      receive();
    } else if (reply->kind == MessageKind::Done) {
      return static_cast<std::uint8_t>(reply->number(0));
    } else if (reply->kind == MessageKind::Failed) {
      throw RequestFailed("On " + host_ + ": " + printable(reply->text(0)));
    } else if (onReply) {
      onReply(*reply);
    }
  }
}

void Connection::download(const std::string& path, std::int64_t size, const Path& part, Readers readers,
                          const std::function<void(std::int64_t)>& onProgress) {
  File file = std::filesystem::exists(part) ? File::openToChange(part) : File::create(part, readers);
  if (!file.tryLock())
    throw InputError("Another Warpline is fetching the same file from " + host_ + ".", "Wait for it to end.");
  // Reading to the end makes writing go on there.
  std::int64_t held = 0;
  std::string buffer(std::size_t{1} << 20, '\0');
  while (const std::size_t count = file.read(buffer)) held += static_cast<std::int64_t>(count);
  ask({MessageKind::Read, {path, std::to_string(held)}}, [&](const Message& reply) {
    held += std::ssize(reply.text(0));
    if (held > size) return;
    file.write(std::as_bytes(std::span(reply.text(0))));
    onProgress(held);
  });
  file.flushToDisk();
  file.close();
  if (held == size) return;
  removeTree(part);
  throw InputError("On " + host_ + ": " + printable(path) + " changed while it was being fetched.", "Try again.");
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    const std::size_t length = end > 0 && text[end - 1] == '\r' ? end - 1 : end;
    shown.append(oneLine(toValidUtf8(text.substr(0, length))))
        .append(text.substr(length, end < text.size() ? end + 1 - length : 0));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return shown;
}

}  // namespace warpline
