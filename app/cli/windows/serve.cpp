#include "app/cli/command.h"

namespace warpline {

ExitStatus serveConnection(const Console& /*console*/) { throw InputError("Only Linux can be a host for Warpline."); }

}  // namespace warpline
