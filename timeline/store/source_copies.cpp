#include "timeline/store/source_copies.h"

#include "timeline/base/text.h"

namespace warpline {

bool isNamedLikeSource(const Path& file) {
  constexpr std::string_view kEndings =
      ".c .cc .cpp .cxx .c++ .cu .cuh .h .hh .hpp .hxx .inl .ipp .tpp .py .pyx .f .f90 .f95 .f03 .f08 .cuf .jl .rs .go "
      ".ptx .hip";
  return std::ranges::count(split(kEndings, ' '), lowerCase(file.extension().string())) > 0;
}

Path sourceCopiesOf(const Path& trace) { return Path(trace) += ".sources"; }

std::optional<Path> sourceCopyOf(const Path& trace, std::string_view recorded) {
  if (!recorded.starts_with('/') || oneLine(recorded) != recorded || containsAny(recorded, {"\\", ":"}))
    return std::nullopt;
  // This drops each "..", since none leads above the root.
  const Path normal =
      Path("/" + std::string(recorded.substr(std::min(recorded.find_first_not_of('/'), recorded.size()))))
          .lexically_normal();
  return sourceCopiesOf(trace) / normal.relative_path();
}

}  // namespace warpline
