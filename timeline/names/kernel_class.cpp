#include "timeline/names/kernel_class.h"

#include <algorithm>
#include <initializer_list>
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

/// Only the function and its namespaces count, not the types that it takes.
bool communicates(const std::vector<std::string>& identifiers) {
  const std::string& function = identifiers.back();
  // A compiler names a fused kernel after all the operators around it.
  if (function.starts_with("triton_")) return false;
  if (identifiers.front() == "deep_ep") return !contains(function, "layout");
  const std::string words = spacedWords(joined(identifiers, " "));
  if (containsAny(words,
                  {" nccl", " rccl", " msccl", " nvshmem", " cross device reduce", " multimem all", " userbuffers"}))
    return true;
  const CollectiveKind kind = collectiveKindOf(function);
  // Threads reduce and gather among themselves too.
  return kind != CollectiveKind::Unknown && needsAllRanks(kind) &&
         !containsAny(spacedWords(function), {" block", " warp", " cta ", " thread"});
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
  if (communicates(identifiers)) return KernelClass::Communication;
  // A generic launcher says what it does only in its short name.
  const std::string name = lowerCase(identifiers.back() + " " + shortKernelName(fullName));
  if (contains(name, "reshape_and_cache")) return KernelClass::Other;
  if (containsAny(name, {"flash", "fmha", "attention", "_attn_", "_mla_", "sdpa"}) && !name.starts_with("triton_poi"))
    return KernelClass::Attention;
  if (containsAny(name,
                  {"conv_", "convolve", "conv1d", "conv2d", "conv3d", "fprop", "dgrad", "wgrad", "winograd", "scudnn"}))
    return KernelClass::Convolution;
  if (containsAny(name, {"triton_poi", "elementwise"})) return KernelClass::Elementwise;
  if (containsAny(name, {"gemm", "gemv", "nvjet", "matmul", "bmm_", "cijk", "splitkreduce", "triton_tem"}))
    return KernelClass::MatrixProduct;
  if (containsAny(name, {"softmax", "layer_norm", "layernorm", "batch_norm", "batchnorm", "rms_norm", "rmsnorm",
                         "group_norm", "groupnorm", "bn_fw", "bn_bw", "gammabeta"}))
    return KernelClass::Normalization;
  if (containsAny(name, {"reduce", "triton_red", "triton_per"})) return KernelClass::Reduction;
  return containsAny(name, {"multi_tensor_apply", "act_and_mul", "silu", "gelu", "relu"}) ? KernelClass::Elementwise
                                                                                          : KernelClass::Other;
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
