#include "timeline/analysis/diagnosis/framework.h"

#include "timeline/base/text.h"

namespace warpline {

Framework frameworkOf(const Trace& trace) {
  return trace.derived().single<Framework>("framework", Job(), [&trace] {
    for (std::size_t i = 0; i < trace.nameCount(); ++i) {
      const auto id = idAt<NameId>(i);
      if (trace.kindOf(id) == EventKind::Label) continue;
      const std::string_view name = trace.fullName(id);
      if (trace.kindOf(id) == EventKind::Kernel) {
        if (contains(name, "at::native::") || name.starts_with("triton_poi_fused")) return Framework::PyTorch;
        if (name.starts_with("cupy_")) return Framework::CuPy;
      } else if (name.starts_with("aten::") || name.starts_with("ProfilerStep#")) {
        return Framework::PyTorch;
      } else if (name.starts_with("PjitFunction(") || containsAny(name, {"hlo_module=jit_", "/jax/_src/"})) {
        return Framework::Jax;
      }
    }
    return Framework::None;
  });
}

}  // namespace warpline
