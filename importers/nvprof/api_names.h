#pragma once

#include <cstdint>
#include <string>

namespace warpline {

enum class CudaApi : std::uint8_t { Runtime, Driver };

/// The function that CUPTI's callback id stands for; each API has its own numbering, to which CUDA only ever appends.
/// An id that is newer than the table gives "runtime call 999".
[[nodiscard]] std::string apiName(CudaApi api, std::int64_t id);

}  // namespace warpline
