#include <set>

#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/base/text.h"
#include "timeline/names/distinct_names.h"
#include "timeline/names/kernel_class.h"
#include "timeline/names/kernel_name.h"
#include "timeline/names/range_family.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("a family is a name without what numbers it") {
  const auto [name, family] = GENERATE(table<std::string, std::string>({{"step9", "step"},
                                                                        {"step 9/100", "step"},
                                                                        {"ProfilerStep#7", "ProfilerStep"},
                                                                        {"trainIter12", "trainIter"},
                                                                        {"step[9]", "step"},
                                                                        {"Step 3 to 4", "Step"},
                                                                        {"batch 3 of loader", "batch N of loader"},
                                                                        {"aten::add, op_id = 93", "aten::add"},
                                                                        {"model.layers.3.mlp", "model.layers.N.mlp"},
                                                                        {"conv2", "conv2"},
                                                                        {"to fp16", "to fp16"},
                                                                        {"aten::conv2d", "aten::conv2d"},
                                                                        {"42", "N"},
                                                                        {"", ""}}));
  CHECK(familyOf(name) == family);
}

TEST_CASE("a server's passes are steps, whatever they count") {
  const auto [name, phase] = GENERATE(table<std::string, StepPhase>(
      {{"execute_context_2(6144)_generation_0(0)", StepPhase::Prefill},
       {"execute_context_1(888_788544)_generation_10(10)", StepPhase::Mixed},
       {"execute_64_context_0(sq0sk0)_generation_64(sq64)", StepPhase::Decode},
       {"step[EXTEND bs=2 toks=14721]", StepPhase::Prefill},
       {"step[DECODE bs=64]", StepPhase::Decode},
       {"step[MIXED bs=2]", StepPhase::Mixed},
       {"[Executor] _forward_step 65: 1 ctx reqs, 0 gen reqs", StepPhase::Prefill},
       {"[Executor] _forward_step: 0 ctx reqs, 0 ctx tokens, 20 gen reqs", StepPhase::Decode}}));
  CHECK(phaseOf(name) == phase);
  CHECK(roleOf(familyOf(name)) == RangeRole::Step);
}

TEST_CASE("layers are told from steps") {
  for (const char* name : {"layer 3", "layer3", "nn.Module: LlamaDecoderLayer_3", "transformer.h.3", "ResBlock 2"})
    CHECK(roleOf(familyOf(name)) == RangeRole::Layer);
  CHECK(roleOf(familyOf("100 steps")) == RangeRole::LikeStep);
  CHECK(roleOf("epoch") == RangeRole::Other);
}

TEST_CASE("communication is known by the function's words, not by its types") {
  for (const char* name :
       {"ncclDevKernel_AllReduce_Sum", "twoShotAllReduceKernel<float>", "vllm::cross_device_reduce_1stage",
        "void deep_ep::intranode::dispatch<8>(int4*)", "void comm::(anonymous namespace)::ncclDevKernel_SendRecv(Args)",
        "void moe::moeAllToAllKernel<4>(int)", "void comm::ReduceScatterKernel<float, 8>(float**)"})
    CHECK(std::pair(std::string(name), kernelClassOf(name) == KernelClass::Communication) ==
          std::pair(std::string(name), true));
  for (const char* name : {"small_reduce_kernel", "asyncClear", "void scale<ncclFloat>(int)",
                           "block_all_reduce_sum(float*)", "warpAllReduce", "triton_poi_fused_all_reduce_0",
                           "void flash::flash_fwd_splitkv_combine_kernel<128>(flash::Params)",
                           "void app::scale<float>(float*, ncclDataType_t)"})
    CHECK(std::pair(std::string(name), kernelClassOf(name) == KernelClass::Communication) ==
          std::pair(std::string(name), false));
}

TEST_CASE("a user's kernel is no library's for doing the same job") {
  for (const char* name :
       {"ampere_sgemm_128x64_nn", "sgemm_32x32x32_NN_vec", "nvjet_tst_128x256_64x4", "sm90_xmma_gemm_bf16",
        "void cudnn::bn_fw<float>(float*)", "void dot_kernel<float, cublasDotParams<float> >(cublasDotParams<float>)",
        "triton_poi_fused_add_0", "loop_add_fusion"})
    CHECK(std::pair(std::string(name), isLibraryKernel(name)) == std::pair(std::string(name), true));
  for (const char* name : {"sgemm_naive", "sgemm_2d_tiling(float*)", "void my::gemv<float>(float*, cublasOperation_t)",
                           "my_fft(float2*)", "flash_attention_v1", "data_fusion"})
    CHECK(std::pair(std::string(name), isLibraryKernel(name)) == std::pair(std::string(name), false));
}

TEST_CASE("rivals for a short name get what tells them apart") {
  const auto distinct = [](std::vector<std::string_view> names) { return distinctShortNames("k", names); };
  CHECK(distinct({"k<128, 64>(int)", "k<64, 128>(int)", "k<64, 32>(int)"}) ==
        Texts{"k [128]", "k [64, 128]", "k [64, 32]"});
  CHECK(distinct({"run<FunctorOnSelf_add>()", "run<Functor_add>()"}) == Texts{"k [OnSelf]", "k"});
  CHECK(distinct({"k(int*)", "k(int&)"}) == Texts{"k #2", "k"});
  const std::string stem(300, 'x');
  const Texts cut = distinctShortNames(stem, std::vector<std::string_view>{stem + "a", stem + "b"});
  CHECK((cut[0] != cut[1] && characterCount(cut[1]) <= 100));
}

TEST_CASE("a kernel's class is what it does, whatever its library") {
  const auto [name, key] = GENERATE(table<std::string, std::string>(
      {{"void flashinfer::norm::FusedAddRMSNormKernel<4u, half>(half*)", "normalization"},
       {"void flashinfer::activation::act_and_mul_kernel<half>(half*)", "elementwise"},
       {"void flashinfer::sampling::TopKSamplingFromProbKernel<512u>(float*)", "other"},
       {"void flashinfer::BatchDecodeWithPagedKVCacheKernel<2u>(Params)", "attention"},
       {"void flashinfer::AppendPagedKVCacheKernel<8u>(Params)", "other"},
       {"attn_fwd", "attention"},
       {"_attn_bwd_dq", "attention"},
       {"post_attention_layernorm", "normalization"},
       {"fused_moe_kernel_gptq_awq", "matrix_product"},
       {"void deep_gemm::transpose_fp32<512u>(float*)", "other"},
       {"void layer_norm::ln_parallel_residual_fwd_kernel<Traits>(Params)", "normalization"},
       {"triton_red_fused__scaled_dot_product_flash_attention_sum_3", "reduction"},
       {"triton_tem_fused_flex_attention_0", "attention"},
       {"triton_tem_fused_addmm_gelu_1", "matrix_product"},
       {"void cutlass::device_kernel<at::enable_3x_kernel_for_sm10<cutlass::gemm::kernel::GemmUniversal<int> > >(int)",
        "matrix_product"},
       {"void cutlass__9x_cudnn::Kernel<cutlass__9x_cudnn::conv::ImplicitGemmConvolution<int> >(int)", "convolution"},
       {"_ZN7cutlass13device_kernelINS_4gemm6kernel13GemmUniversalIN4cu", "matrix_product"},
       {"void dpsk::ep::intranode::combine<half>(int4*)", "communication"},
       {"void deep_ep::layout::get_dispatch_layout<256>(long*)", "other"},
       {"void tensorrt_llm::kernels::moe_comm::moeA2ACombineKernel<half>(int)", "communication"},
       {"void tensorrt_llm::kernels::moe_comm::moeA2APrepareCombineKernel<half>(int)", "other"},
       {"deepep_permute_triton_kernel", "other"}}));
  CAPTURE(name);
  CHECK(kKernelClassKeys.at(static_cast<std::size_t>(kernelClassOf(name))) == key);
}

TEST_CASE("a short name sees through CUTLASS's guards") {
  CHECK(shortKernelName(
            "void cutlass::device_kernel<app::enable_sm120_only<cutlass::gemm::GemmUniversal<Shape> > >(int)") ==
        "GemmUniversal");
}

TEST_CASE("long names are demangled, and deep or swelling ones do no harm") {
  const auto repeated = [](std::string_view part, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += part;
    return text;
  };
  CHECK(demangle("_Z1fI" + repeated("9SomeShape", 500) + "Evv") ==
        "void f<" + repeated("SomeShape, ", 499) + "SomeShape>()");
  for (const int depth : {400, 100'000, 5'000'000}) {
    for (const char* level : {"P", "1aI", "PF", "1aIRT_"})
      CHECK(demangle("_Z1fI" + repeated(level, depth)) == std::nullopt);
  }
  // Each parameter is a pair of the one before it.
  std::string swelling = "_Z1f1pIiiE";
  for (const char before : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"))
    swelling += std::string("S_IS") + before + "_S" + before + "_E";
  CHECK(demangle(swelling.substr(0, 30)).has_value());
  CHECK(demangle(swelling) == std::nullopt);
}

TEST_CASE("a pass has tokens only if its name counts them all") {
  const auto [name, count, isOnePerRequest] = GENERATE(table<std::string, std::int64_t, bool>(
      {{"execute_context_1(888_788544)_generation_10(10)", 898, false},
       {"execute_64_context_0(sq0sk0)_generation_64(sq64sk9000)", 64, true},
       {"execute_context_0(0)_generation_4(16)", 16, false},
       {"execute_context_1_generation_4", 0, false},
       {"step[EXTEND bs=2 toks=300]", 300, false},
       {"step[DECODE bs=64]", 64, true},
       {"step[TARGET_VERIFY bs=8]", 0, false},
       {"[Executor] _forward_step 3: 1 ctx reqs, 70 ctx tokens, 2 gen reqs", 72, false},
       {"[Executor] _forward_step 3: 1 ctx reqs, 2 gen reqs", 0, false}}));
  CAPTURE(name);
  CHECK(tokensOf(name).value_or(StepTokens()).count == count);
  CHECK(tokensOf(name).value_or(StepTokens()).isOnePerRequest == isOnePerRequest);
}
