#pragma once

#include <string_view>

namespace warpline {

// What differs between systems is in this folder: posix/ and windows/ each implement its headers.

#ifdef _WIN32
inline constexpr bool kIsWindows = true;
#else
inline constexpr bool kIsWindows = false;
#endif

/// What the name of a program's file ends in.
inline constexpr std::string_view kProgramEnding = kIsWindows ? ".exe" : "";

}  // namespace warpline
