#include "timeline/names/kernel_class.h"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "timeline/base/text.h"
#include "timeline/names/kernel_name.h"

namespace warpline {
namespace {

using Marks = std::initializer_list<std::string_view>;

bool startsWithAny(std::string_view text, Marks marks) {
  return std::ranges::any_of(marks, [text](std::string_view mark) { return text.starts_with(mark); });
}

/// The name's words in lower case, each with a space before and after it.
std::string spacedWords(std::string_view name) { return " " + joined(wordsOf(name), " ") + " "; }

/// Which words of a kernel's name a pattern looks at.
enum class NamePart : std::uint8_t {
  /// The function's, and for a generic launcher those of what it launches.
  Own,
  /// The function's and its namespaces', with "::" after each namespace.
  Qualified,
};

/// Each text lists alternatives between bars. They are sought in spacedWords(), so a space marks the edge of a word.
struct ClassPattern {
  KernelClass kernelClass;
  std::string_view marks;
  /// If given, one of these must be there too.
  std::string_view with;
  std::string_view unless;
  NamePart part = NamePart::Own;
};

constexpr std::string_view kNormalizationMarks =
    "softmax|soft max|layer norm|layernorm|batch norm|batchnorm|rms norm|rmsnorm|group norm|groupnorm|instance norm|"
    "qk norm|qknorm| bn fw| bn bw| ln fwd | ln bwd |gamma beta";
constexpr std::string_view kTritonReductionMarks = " triton red | triton per ";
/// Kernels that only get an exchange between GPUs ready, or tidy up after it.
constexpr std::string_view kLocalMarks = " layout | prepare | sanitize | epilogue ";

/// The first pattern that fits decides.
constexpr auto kClassPatterns = std::to_array<ClassPattern>({
    // Inductor names a kernel after all the operators around it, so its kind says more than they do.
    {.kernelClass = KernelClass::Elementwise, .marks = " triton poi | triton for "},
    {.kernelClass = KernelClass::Normalization, .marks = kTritonReductionMarks, .with = kNormalizationMarks},
    {.kernelClass = KernelClass::Reduction, .marks = kTritonReductionMarks},
    {.kernelClass = KernelClass::Attention, .marks = " triton tem ", .with = " flex "},
    {.kernelClass = KernelClass::Convolution, .marks = " triton tem ", .with = " convolution ", .unless = "mm "},
    {.kernelClass = KernelClass::MatrixProduct, .marks = " triton tem "},

    {.kernelClass = KernelClass::Communication,
     .marks = " nccl| rccl| msccl| nvshmem| cross device reduce| multimem all| userbuffers| notify dispatch |"
              " cached notify ",
     .part = NamePart::Qualified},
    {.kernelClass = KernelClass::Communication,
     .marks = " deep ep :: | deepep :: | dpsk :: ep :: | hybrid ep :: | internode :: | internode ll :: | intranode :: ",
     .unless = kLocalMarks,
     .part = NamePart::Qualified},
    {.kernelClass = KernelClass::Communication,
     .marks = " a 2 a | moe comm :: ",
     .with = " dispatch | combine ",
     .unless = kLocalMarks,
     .part = NamePart::Qualified},

    // These are named after the attention or the product that they serve.
    {.kernelClass = KernelClass::Other,
     .marks = " and cache | append paged | kv buffer | kv indices | gemm data | gemm starts | finalize matmul |"
              " repack | prepack "},
    {.kernelClass = KernelClass::Elementwise, .marks = "elementwise"},
    {.kernelClass = KernelClass::Attention,
     .marks = "fmha|attention|attn|sdpa| mha | mmha | xqa | batch prefill | batch decode | single prefill |"
              " single decode | merge state| fwd kernel stage | fwd grouped kernel stage ",
     .unless = "rms norm|rmsnorm|layer norm|layernorm"},
    {.kernelClass = KernelClass::Attention,
     .marks = " flash | flashmla| mla ",
     .unless = "norm|gemm| rope | rotary | fft| conv"},
    {.kernelClass = KernelClass::Convolution, .marks = "conv |convolve|convolution|winograd|scudnn"},
    {.kernelClass = KernelClass::Convolution, .marks = "fprop|dgrad|wgrad", .unless = "norm | grouped gemm "},
    {.kernelClass = KernelClass::MatrixProduct,
     .marks = "gemm|gemv|nvjet|matmul| mat mul | matrix mul| mul mat |bmm | scaled mm | grouped mm |cijk|"
              " split kreduce| splitkreduce| fused moe kernel | fmoe | marlin | machete "},
    {.kernelClass = KernelClass::Normalization, .marks = kNormalizationMarks},
    {.kernelClass = KernelClass::Reduction, .marks = "reduce| reduction "},
    {.kernelClass = KernelClass::Elementwise, .marks = " multi tensor apply | act and mul |silu|gelu|relu|swiglu"},
});

bool hasMark(std::string_view words, std::string_view marks) {
  return std::ranges::any_of(split(marks, '|'), [words](std::string_view mark) { return contains(words, mark); });
}

std::optional<KernelClass> classByPatterns(std::string_view own, std::string_view qualified) {
  for (const ClassPattern& pattern : kClassPatterns) {
    const std::string_view words = pattern.part == NamePart::Own ? own : qualified;
    if (hasMark(words, pattern.marks) && (pattern.with.empty() || hasMark(words, pattern.with)) &&
        !hasMark(words, pattern.unless))
      return pattern.kernelClass;
  }
  return std::nullopt;
}

bool isNamedLikeCollective(const std::string& function) {
  const CollectiveKind kind = collectiveKindOf(function);
  if (kind == CollectiveKind::Unknown || !needsAllRanks(kind) || function.starts_with("triton_")) return false;
  // Threads reduce and gather among themselves too.
  const std::string words = spacedWords(function);
  return !hasMark(words, " block| warp| cta | thread") && !hasMark(words, kLocalMarks);
}

/// The innermost namespace and the first template arguments, which count where the function's name says nothing.
std::string surroundingWords(std::string_view shortName) {
  constexpr std::size_t kLongestArguments = 120;
  const std::size_t open = std::min(shortName.find('<'), shortName.size());
  std::vector<std::string_view> scopes = split(shortName.substr(0, open), ':');
  std::erase(scopes, "");
  std::string_view scope = scopes.size() > 1 ? scopes[scopes.size() - 2] : "";
  // These libraries hold more than the products that they are named after.
  if (containsAny(scope, {"deep_gemm", "fbgemm"})) scope = {};
  return spacedWords(std::string(scope).append(" ").append(shortName.substr(open, kLongestArguments)));
}

/// cuBLAS's older products are named like `sgemm_32x32x32_NN_vec`, and users' like `sgemm_naive`.
bool isNamedByCublas(std::string_view function) {
  if (startsWithAny(function, {"kepler_", "maxwell_", "volta_", "turing_", "ampere_", "hopper_"}))
    return containsAny(function, {"gemm", "cudnn"});
  return function.substr(std::min<std::size_t>(function.size(), 1)).starts_with("gemm_") &&
         containsAny(function, {"_NN", "_NT", "_TN", "_TT", "_sm35_", "_largek_"}) &&
         containsAny(function, {"0", "2", "4", "6", "8"});
}

bool isNamedByCompiler(std::string_view function) {
  return startsWithAny(function, {"triton_poi_", "triton_red_", "triton_per_", "triton_tem_", "triton_for_", "wrapped_",
                                  "fusion_", "fusion."}) ||
         function == "fusion" || function == "triton_" ||
         (startsWithAny(function, {"loop_", "input_", "gemm_", "triton_"}) && contains(function, "_fusion"));
}

}  // namespace

CollectiveKind collectiveKindOf(std::string_view name) {
  const std::string words = spacedWords(name);
  if (containsAny(words, {" all reduce", " allreduce"})) return CollectiveKind::AllReduce;
  if (containsAny(words, {" all gather", " allgather"})) return CollectiveKind::AllGather;
  if (containsAny(words, {" reduce scatter", " reducescatter"})) return CollectiveKind::ReduceScatter;
  if (containsAny(words, {" all to all", " alltoall", " all 2 all"})) return CollectiveKind::AllToAll;
  if (containsAny(words, {" send", " recv"})) return CollectiveKind::PointToPoint;
  if (containsAny(words, {" broadcast", " bcast"})) return CollectiveKind::Broadcast;
  return contains(words, " reduce ") && !contains(words, " cross device ") ? CollectiveKind::Reduce
                                                                           : CollectiveKind::Unknown;
}

KernelClass kernelClassOf(std::string_view fullName) {
  const std::vector<std::string> identifiers = qualifiedKernelName(fullName);
  const std::string& function = identifiers.back();
  if (isNamedLikeCollective(function)) return KernelClass::Communication;
  std::string qualified;
  for (const std::string& identifier : identifiers)
    qualified += (qualified.empty() ? "" : "::") + spacedWords(identifier);
  // A generic launcher says what it does only in its short name.
  const std::string shortName = shortKernelName(fullName);
  const std::string head = shortName.substr(0, shortName.find('<'));
  const std::string own = spacedWords(function) + spacedWords(head.substr(head.rfind(':') + 1));
  if (const std::optional<KernelClass> found = classByPatterns(own, qualified)) return *found;
  // A mangled name that was cut short still spells out what CUTLASS's launcher runs.
  constexpr std::size_t kLongestMangled = 160;
  const bool isCutLauncher = fullName.starts_with("_ZN") && identifiers.front().starts_with("cutlass");
  return classByPatterns(isCutLauncher ? spacedWords(fullName.substr(0, kLongestMangled)) : surroundingWords(shortName),
                         {})
      .value_or(KernelClass::Other);
}

bool isLibraryKernel(std::string_view fullName) {
  const std::vector<std::string> identifiers = qualifiedKernelName(fullName);
  const std::string& function = identifiers.back();
  if (identifiers.size() > 1 && isLibraryNamespace(identifiers.front())) return true;
  if (isNamedByCublas(function) || isNamedByCompiler(function) || contains(function, "xmma")) return true;
  // These lie in no namespace, or in an anonymous one.
  if (startsWithAny(function, {"nccl",
                               "rccl",
                               "nvjet",
                               "cutlass",
                               "cublas",
                               "cudnn",
                               "Cijk_",
                               "magma_",
                               "cupy_",
                               "fmha_",
                               "flash_fwd",
                               "flash_bwd",
                               "gemv2",
                               "gemvNSP",
                               "gemmk1_",
                               "gemmSN_",
                               "splitKreduce",
                               "implicit_convolve_",
                               "explicit_convolve_",
                               "precomputed_convolve_",
                               "convolve_common_engine",
                               "dgrad_engine",
                               "wgrad_alg",
                               "dgrad2d_",
                               "wgrad2d_",
                               "nchwToNhwcKernel",
                               "nhwcToNchwKernel",
                               "bn_fw_",
                               "bn_bw_",
                               "fft2d_r2c",
                               "fft2d_c2r",
                               "regular_fft",
                               "vector_fft",
                               "softmax_warp_forward",
                               "softmax_warp_backward",
                               "elementwise_kernel_with_index"}))
    return true;
  // Only the libraries' own kernels take their private structs.
  return (contains(fullName, "cublas") && contains(fullName, "Params")) || contains(fullName, "cudnnTensorStruct") ||
         contains(fullName, "cudnnTensor4dStruct");
}

}  // namespace warpline
