#include "timeline/names/kernel_name.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "timeline/base/text.h"
#include "timeline/names/cpp_name.h"

namespace warpline {
namespace {

template <std::size_t N>
using Words = std::array<std::string_view, N>;

/// A name whose outermost namespace is one of these loses all its namespaces.
constexpr auto kLibraries = std::to_array<std::string_view>({"at",
                                                             "at_cuda_detail",
                                                             "c10",
                                                             "caffe2",
                                                             "cask_cudnn",
                                                             "cask_cudnn_infer",
                                                             "cask_cudnn_train",
                                                             "cub",
                                                             "cublasLt",
                                                             "cuda",
                                                             "cudf",
                                                             "cudnn",
                                                             "cusolver",
                                                             "cusparse",
                                                             "cute",
                                                             "cutlass",
                                                             "cutlass_cudnn",
                                                             "cutlass_cudnn_infer",
                                                             "cutlass_cudnn_train",
                                                             "Eigen",
                                                             "fbgemm_gpu",
                                                             "flash",
                                                             "Kokkos",
                                                             "pytorch_flash",
                                                             "RAJA",
                                                             "rmm",
                                                             "std",
                                                             "stream_executor",
                                                             "tensorflow",
                                                             "thrust",
                                                             "torch",
                                                             "xla",
                                                             "xmma_cudnn",
                                                             "xmma_new"});

/// Kernels that only run a functor given as a template argument, and what to put before that functor's name.
struct Launcher {
  std::string_view identifier;
  std::string_view prefix;
};

constexpr auto kLaunchers = std::to_array<Launcher>({
    {"elementwise_kernel", ""},
    {"vectorized_elementwise_kernel", ""},
    {"vectorized_templated_elementwise_kernel", ""},
    {"unrolled_elementwise_kernel", ""},
    {"unrolled_elementwise_kernel_for_multi_outputs", ""},
    {"elementwise_kernel_manual_unroll", ""},
    {"elementwise_kernel_with_index", ""},
    {"index_elementwise_kernel", ""},
    {"distribution_elementwise_grid_stride_kernel", ""},
    {"reduce_kernel", "reduce_"},
    {"multi_tensor_apply_kernel", "foreach_"},
    {"Kernel", ""},
    {"Kernel2", ""},
    {"device_kernel", ""},
    {"_kernel_agent", ""},
    {"cuda_parallel_launch_local_memory", ""},
    {"cuda_parallel_launch_constant_memory", ""},
});

/// Functors that only adapt another, which is among their template arguments.
constexpr auto kAdapters = std::to_array<std::string_view>(
    {"gpu_kernel_impl", "gpu_kernel_impl_nocast", "gpu_index_kernel", "distribution_nullary_kernel", "AUnaryFunctor",
     "BUnaryFunctor", "BinaryFunctor", "ReduceOp", "func_wrapper_t", "ParallelFor", "ParallelReduce", "ParallelScan",
     "ParallelForAgent"});

/// Element types, and what a launcher takes beside its functor.
constexpr auto kDataTypes =
    std::to_array<std::string_view>({"bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int",
                                     "unsigned int", "long", "unsigned long", "long long", "unsigned long long",
                                     "float", "double", "Half", "BFloat16", "complex", "__half", "__nv_bfloat16"});
constexpr auto kHelperTypes =
    std::to_array<std::string_view>({"true", "false", "void", "array", "Array", "TensorListMetadata",
                                     "TensorListScalarListMetadata", "FusedOptimizerTensorListMetadata"});

/// Dropped from a functor's name, in this order.
constexpr auto kNoisePrefixes =
    std::to_array<std::string_view>({"CUDAFunctorOnSelf_", "CUDAFunctorOnOther_", "CUDAFunctor_", "launch_"});
constexpr auto kNoiseSuffixes = std::to_array<std::string_view>(
    {"_out", "_impl", "_cuda", "_kernel", "KernelImpl", "CUDA", "_functor", "Functor", "Ops", "Agent"});

/// Template arguments are spelled out until they pass this many characters.
constexpr std::size_t kArgumentBudget = 28;

template <std::size_t N>
bool isAmong(std::string_view word, const Words<N>& words) {
  return std::ranges::find(words, word) != words.end();
}

/// Users of CUTLASS wrap a kernel in a guard for its architectures, such as `enable_sm90_or_later`.
bool isAdapter(std::string_view identifier) {
  return isAmong(identifier, kAdapters) || (identifier.starts_with("enable_") && contains(identifier, "_sm"));
}

bool isLibrary(const CppName& name) { return name.parts.size() > 1 && isLibraryNamespace(name.parts[0].identifier); }
bool isLambda(const CppName& name) { return name.parts.back().lambda > 0; }
bool isDataType(const CppName& name) { return isAmong(name.parts.back().identifier, kDataTypes); }

bool isFunctor(const CppName& name) {
  const std::string& identifier = name.parts.back().identifier;
  const bool isNumber = identifier.find_first_not_of("-0123456789") == std::string::npos;
  return !isNumber && !isDataType(name) && !isAmong(identifier, kHelperTypes);
}

/// The part that names a functor: for a lambda, the function or class that it is written in.
const CppNamePart& namingPart(const CppName& name) {
  const auto found = std::find_if(name.parts.rbegin(), name.parts.rend(), [](const CppNamePart& part) {
    return part.lambda == 0 && part.identifier != "operator";
  });
  return found == name.parts.rend() ? name.parts.back() : *found;
}

std::string spell(const CppNamePart& part) {
  if (part.arguments.empty()) return part.identifier;
  std::string list;
  for (const CppName& argument : part.arguments) {
    const CppNamePart& named = namingPart(argument);
    const std::string next = isDataType(argument) ? spell(named) : named.identifier;
    if (!list.empty()) list += ", ";
    if (list.size() + next.size() > kArgumentBudget) return part.identifier + (list.empty() ? "" : "<" + list + "…>");
    list += next;
  }
  return part.identifier + "<" + list + ">";
}

std::string withoutNoise(std::string_view identifier) {
  for (const std::string_view prefix : kNoisePrefixes) {
    if (identifier.starts_with(prefix) && identifier != prefix) identifier.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : kNoiseSuffixes) {
    if (identifier.ends_with(suffix) && identifier != suffix) identifier.remove_suffix(suffix.size());
  }
  return std::string(identifier);
}

const CppName* firstFunctor(const CppNamePart& part) {
  const auto found = std::ranges::find_if(part.arguments, isFunctor);
  return found == part.arguments.end() ? nullptr : &*found;
}

std::string describeFunctor(const CppName& functor, const CppName* type) {
  const CppNamePart& part = namingPart(functor);
  if (const auto found = std::ranges::find_if(part.arguments, isDataType);
      type == nullptr && found != part.arguments.end()) {
    type = &*found;
  }
  const CppName* inner = firstFunctor(part);
  if (inner != nullptr && isAdapter(part.identifier)) return describeFunctor(*inner, type);
  if (!isLibrary(functor) && isLambda(functor)) {
    const int lambda = functor.parts.back().lambda;
    return part.identifier + (lambda > 1 ? "#" + std::to_string(lambda) : "");
  }
  return withoutNoise(part.identifier) + (type == nullptr ? "" : "<" + spell(type->parts.back()) + ">");
}

std::optional<std::string> describeLauncher(const CppName& kernel) {
  const CppNamePart& function = kernel.parts.back();
  const auto launcher = std::ranges::find(kLaunchers, function.identifier, &Launcher::identifier);
  const CppName* functor = firstFunctor(function);
  if (functor == nullptr) return std::nullopt;
  if (launcher == kLaunchers.end() || !(isLibrary(kernel) || isLibrary(*functor))) {
    if (isLambda(*functor) && !isLibrary(kernel)) return describeFunctor(*functor, nullptr);
    return std::nullopt;
  }
  std::string name = std::string(launcher->prefix) + describeFunctor(*functor, nullptr);
  // PyTorch's foreach kernels take the kind of operands first, and the operation last.
  const auto operation = std::find_if(function.arguments.rbegin(), function.arguments.rend(), isFunctor);
  if (launcher->prefix == "foreach_" && &*operation != functor && contains(name, "Op")) {
    const std::string_view kind = namingPart(*functor).identifier;
    name = std::string(launcher->prefix) + (kind.starts_with("Pointwise") ? "pointwise_" : "") +
           (contains(kind, "List") ? "list_" : "") + describeFunctor(*operation, nullptr);
  }
  return name;
}

/// Parses only what has the marks of a C++ function, since other names ("GPU work 1") may parse by accident.
std::optional<CppName> parseKernel(std::string_view fullName) {
  const bool looksLikeCpp = fullName.ends_with(')') || fullName.ends_with('>') ||
                            (fullName.ends_with(']') && (contains(fullName, "(") || contains(fullName, "[clone")));
  if (!looksLikeCpp || (contains(fullName, " (") && !contains(fullName, "<") && !contains(fullName, "::") &&
                        !contains(fullName, "(*)"))) {
    return std::nullopt;
  }
  return parseCppName(fullName);
}

/// The identifiers of a mangled name that the demangler refused, up to its first template arguments.
std::vector<std::string> leadingIdentifiers(std::string_view whole) {
  std::vector<std::string> identifiers;
  std::string_view symbol = whole;
  symbol.remove_prefix(symbol.starts_with("_ZN") ? 3 : 2);
  while (true) {
    std::size_t length = 0;
    for (; !symbol.empty() && symbol[0] >= '0' && symbol[0] <= '9' && length < symbol.size(); symbol.remove_prefix(1)) {
      length = length * 10 + static_cast<std::size_t>(symbol[0] - '0');
    }
    if (length == 0 || length > symbol.size()) break;
    // A wrong length may have ended within a character.
    identifiers.push_back(toValidUtf8(symbol.substr(0, length)));
    symbol.remove_prefix(length);
  }
  if (identifiers.empty()) identifiers.emplace_back(whole);
  return identifiers;
}

}  // namespace

std::string shortKernelName(std::string_view fullName) {
  if (fullName.starts_with("_Z")) return leadingIdentifiers(fullName).back();
  const std::optional<CppName> name = parseKernel(fullName);
  if (!name) return std::string(fullName);
  if (std::optional<std::string> functor = describeLauncher(*name)) return *functor;
  std::string text;
  for (std::size_t i = 0; i + 1 < name->parts.size() && !isLibrary(*name); ++i)
    text += name->parts[i].identifier + "::";
  return text + spell(name->parts.back());
}

std::string kernelFunctionName(std::string_view fullName) {
  if (fullName.starts_with("_Z")) return leadingIdentifiers(fullName).back();
  const std::optional<CppName> name = parseKernel(fullName);
  return name ? name->parts.back().identifier : std::string(fullName);
}

std::vector<std::string> qualifiedKernelName(std::string_view fullName) {
  if (fullName.starts_with("_Z")) return leadingIdentifiers(fullName);
  std::vector<std::string> identifiers;
  if (const std::optional<CppName> name = parseKernel(fullName)) {
    for (const CppNamePart& part : name->parts) identifiers.push_back(part.identifier);
    return identifiers;
  }
  // Some writers cut long names, or give no parameters.
  if (fullName.starts_with("void ")) fullName.remove_prefix(std::string_view("void ").size());
  for (const std::string_view part : split(fullName.substr(0, fullName.find('<')), ':')) {
    if (!part.empty() && !part.starts_with('(')) identifiers.emplace_back(part.substr(0, part.find('(')));
    if (contains(part, "(") && !part.starts_with('(')) break;
  }
  if (identifiers.empty()) identifiers.emplace_back();
  return identifiers;
}

bool isLibraryNamespace(std::string_view identifier) {
  // cuDNN puts a version into the namespaces of its own copies of libraries, as in `cutlass__5x_cudnn`.
  return isAmong(identifier, kLibraries) || (contains(identifier, "__") && identifier.ends_with("_cudnn"));
}

std::string frameFunctionName(std::string_view fullName) {
  constexpr std::size_t kLongest = 200;
  const std::optional<CppName> name = parseCppName(fullName);
  if (!name) return oneLine(fullName, kLongest);
  std::vector<std::string> parts;
  for (const CppNamePart& part : name->parts) {
    if (parts.empty() || parts.back() != "lambda" || !part.identifier.starts_with("operator"))
      parts.push_back(part.lambda > 0 ? "lambda" : part.identifier);
  }
  return oneLine(joined(parts, "::"), kLongest);
}

}  // namespace warpline
