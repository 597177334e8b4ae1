#include <set>

#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/base/text.h"
#include "timeline/names/distinct_names.h"
#include "timeline/names/kernel_class.h"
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
