// Small CUDA programs that put the recorder in each of its hard places. Usage: scenarios NAME [COUNT]

#include <cuda.h>
#include <cuda_profiler_api.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

__global__ void brief() {}

__global__ void linger(long nanoseconds) {
  const auto now = [] {
    long time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const long start = now(); now() - start < nanoseconds;) {
  }
}

namespace {

__global__ void count_up(int* total) { atomicAdd(total, 1); }

__global__ void await_flag(volatile int* flag, int wanted) {
  while (*flag != wanted) {
  }
}

__global__ void set_flag(volatile int* flag, int value) { *flag = value; }

/// Its array is indexed at run time, and so lies in local memory.
__global__ void spill(float* out, int step) {
  float values[64];
  for (int i = 0; i < 64; ++i) values[i] = out[threadIdx.x] + i;
  for (int i = 0; i < 1024; ++i) values[(i * step + threadIdx.x) % 64] += i;
  out[blockIdx.x * blockDim.x + threadIdx.x] = values[step];
}

void require(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "CUDA error %d\n", status);
  std::exit(9);
}

void launch(long count) {
  for (long i = 0; i < count; ++i) brief<<<1, 32>>>();
  require(cudaDeviceSynchronize());
}

/// One of each kind of record.
void everything(long /*count*/) {
  nvtxRangePushA("before CUDA");
  nvtxMarkW(L"größe");
  nvtxRangePop();
  char* memory = nullptr;
  std::vector<char> host(4096);
  require(cudaMalloc(&memory, host.size()));
  cudaStream_t producer;
  cudaStream_t consumer;
  cudaEvent_t ready;
  require(cudaStreamCreate(&producer));
  require(cudaStreamCreate(&consumer));
  require(cudaEventCreate(&ready));
  nvtxNameCudaStreamA(producer, "producer");
  nvtxEventAttributes_t range{NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  const nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  range.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  range.message.registered = nvtxDomainRegisterStringA(domain, "work");
  nvtxDomainRangePushEx(domain, &range);
  require(cudaMemcpy(memory, host.data(), host.size(), cudaMemcpyHostToDevice));
  require(cudaMemsetAsync(memory, 0, host.size(), producer));
  linger<<<2, 64, 1024, producer>>>(1'000'000);
  require(cudaEventRecord(ready, producer));
  require(cudaStreamWaitEvent(consumer, ready));
  brief<<<1, 32, 0, consumer>>>();
  nvtxDomainRangePop(domain);
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  require(cudaStreamBeginCapture(consumer, cudaStreamCaptureModeGlobal));
  for (int node = 0; node < 2; ++node) brief<<<1, 32, 0, consumer>>>();
  require(cudaStreamEndCapture(consumer, &graph));
  require(cudaGraphInstantiate(&replay, graph, 0));
  require(cudaGraphLaunch(replay, consumer));
  require(cudaStreamSynchronize(consumer));
  require(cudaFree(memory));
}

void driverOnly(long count) {
  require(cuInit(0));
  CUcontext contexts[3];
  CUdeviceptr memory[3];
  for (int i = 0; i < 3; ++i) {
#if CUDA_VERSION >= 13000
    require(cuCtxCreate(&contexts[i], nullptr, 0, 0));
#else
    require(cuCtxCreate(&contexts[i], 0, 0));
#endif
    CUmodule module;
    CUfunction kernel;
    require(cuMemAlloc(&memory[i], 4096));
    require(
        cuModuleLoadData(&module, ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry plain() { ret; }"));
    require(cuModuleGetFunction(&kernel, module, "plain"));
    for (long n = 0; n < count; ++n) require(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr));
    require(cuCtxSynchronize());
  }
  require(cuMemcpyPeer(memory[0], contexts[0], memory[1], contexts[1], 4096));
  for (CUcontext context : contexts) require(cuCtxDestroy(context));
}

void threads(long count) {
  std::vector<std::thread> all;
  for (long i = 0; i < count; ++i) {
    all.emplace_back([i] {
      pthread_setname_np(pthread_self(), ("worker-" + std::to_string(i)).c_str());
      launch(1);
      sleep(1);
    });
  }
  for (std::thread& thread : all) thread.join();
}

void storm(long count) {
  launch(count);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("peak_kib %ld\n", usage.ru_maxrss);
}

void hang(long count) {
  launch(1);
  for (long i = 1; i < count; ++i) brief<<<1, 32>>>();
  linger<<<1, 1>>>(8'000'000'000);
  std::printf("hanging %d\n", getpid());
  std::fflush(stdout);
  require(cudaDeviceSynchronize());
}

/// Keeps kernels of 10 ms queued, so that every buffer holds an unfinished one, and is killed after `count` of them.
void killed(long count) {
  cudaEvent_t done[4];
  for (cudaEvent_t& event : done) require(cudaEventCreate(&event));
  for (long i = 0; i < count + 4; ++i) {
    require(cudaEventSynchronize(done[i % 4]));
    linger<<<1, 1>>>(10'000'000);
    require(cudaEventRecord(done[i % 4]));
  }
  raise(SIGKILL);
}

void forks(long count) {
  launch(count);
  for (long i = 0; i < count; ++i) {
    if (fork() == 0) {
      nvtxMarkA("child");
      std::exit(0);
    }
    wait(nullptr);
    launch(1);
  }
}

void captured(long count) {
  for (int round = 0; round < 2; ++round) {
    launch(1);
    require(cudaProfilerStart());
    launch(count);
    require(cudaProfilerStop());
    nvtxRangePushA("wanted");
    launch(2 * count);
    nvtxRangePop();
  }
  sleep(2);
  launch(3 * count);
}

/// Kernels that wait for the host and for a later kernel, between some that count their own launches.
void waiting(long count) {
  int* shared = nullptr;
  require(cudaMallocHost(&shared, 3 * sizeof(int)));
  shared[0] = shared[1] = shared[2] = 0;
  cudaStream_t first;
  cudaStream_t second;
  require(cudaStreamCreate(&first));
  require(cudaStreamCreate(&second));
  // Loading a kernel while another waits would hang even unrecorded.
  set_flag<<<1, 1>>>(shared + 1, 0);
  for (int i = 1; i <= count; ++i) {
    count_up<<<1, 1>>>(shared + 2);
    await_flag<<<1, 1, 0, first>>>(shared, i);
    *static_cast<volatile int*>(shared) = i;
    await_flag<<<1, 2, 0, first>>>(shared + 1, i);
    set_flag<<<1, 1, 0, second>>>(shared + 1, i);
    require(cudaDeviceSynchronize());
  }
  std::printf("counted %d\n", shared[2]);
}

void spills(long count) {
  float* out = nullptr;
  require(cudaMalloc(&out, 4096 * 256 * sizeof(float)));
  for (long i = 0; i < count; ++i) spill<<<4096, 256>>>(out, 7);
  require(cudaDeviceSynchronize());
}

/// A graph whose two branches are captured through events.
void branches(long count) {
  int* total = nullptr;
  require(cudaMallocManaged(&total, sizeof(int)));
  cudaStream_t trunk;
  cudaStream_t branch;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  require(cudaStreamCreate(&trunk));
  require(cudaStreamCreate(&branch));
  require(cudaEventCreate(&event));
  nvtxRangePushA("capture");
  require(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
  brief<<<1, 32, 0, trunk>>>();
  require(cudaEventRecord(event, trunk));
  require(cudaStreamWaitEvent(branch, event));
  linger<<<1, 1, 0, branch>>>(2'000'000);
  linger<<<1, 2, 0, trunk>>>(1'000'000);
  require(cudaEventRecord(event, branch));
  require(cudaStreamWaitEvent(trunk, event));
  count_up<<<1, 1, 0, trunk>>>(total);
  require(cudaStreamEndCapture(trunk, &graph));
  nvtxRangePop();
  require(cudaGraphInstantiate(&replay, graph, 0));
  for (long i = 0; i < count; ++i) {
    require(cudaGraphLaunch(replay, trunk));
    require(cudaStreamSynchronize(trunk));
  }
  std::printf("counted %d\n", *total);
}

/// Launches in a green context of 16 SMs, and waits for it by its handle.
void green(long count) {
  require(cudaFree(nullptr));
  CUdevResource whole;
  CUdevResource part;
  unsigned groups = 1;
  CUdevResourceDesc description;
  CUgreenCtx partition;
  CUcontext context;
  CUstream stream;
  require(cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
  require(cuDevSmResourceSplitByCount(&part, &groups, &whole, nullptr, 0, 16));
  require(cuDevResourceGenerateDesc(&description, &part, 1));
  require(cuGreenCtxCreate(&partition, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  require(cuCtxFromGreenCtx(&context, partition));
  require(cuGreenCtxStreamCreate(&stream, partition, CU_STREAM_NON_BLOCKING, 0));
  for (long i = 0; i < count; ++i) linger<<<1, 1, 0, stream>>>(100'000);
#if CUDA_VERSION >= 13000
  require(cuCtxSynchronize_v2(context));
#else
  require(cuStreamSynchronize(stream));
#endif
}

template <typename... Parameters>
void callCupti(const char* name, Parameters... arguments) {
  void* cupti = dlopen(("libcupti.so." + std::to_string(CUDA_VERSION / 1000)).c_str(), RTLD_NOW);
  require(cupti == nullptr);
  require(reinterpret_cast<int (*)(Parameters...)>(dlsym(cupti, name))(arguments...));
}

/// Another profiler is there first.
void subscribed(long count) {
  void* handle = nullptr;
  callCupti(
      "cuptiSubscribe", &handle, +[] {}, nullptr);
  launch(count);
}

/// Another profiler takes CUPTI's buffers later.
void intruded(long count) {
  launch(count);
  const auto lend = [](void** buffer, size_t* bytes, size_t* records) {
    *buffer = std::calloc(*bytes = 1 << 20, 1);
    *records = 0;
  };
  callCupti(
      "cuptiActivityRegisterCallbacks", +lend, +[] {});
  launch(count);
  sleep(1);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(long)> scenarios{
      {"everything", everything},
      {"driver", driverOnly},
      {"threads", threads},
      {"storm", storm},
      {"hang", hang},
      {"killed", killed},
      {"forks", forks},
      {"captured", captured},
      {"subscribed", subscribed},
      {"intruded", intruded},
      {"waiting", waiting},
      {"spills", spills},
      {"branches", branches},
      {"green", green},
      {"abort", [](long count) { launch(count), sleep(1), std::abort(); }},
      {"_exit", [](long count) { launch(count), _exit(7); }},
      {"quick_exit", [](long count) { launch(count), std::quick_exit(7); }},
      {"exec", [](long count) { launch(count), execlp("sh", "sh", "-c", "exit 7", nullptr); }},
      {"spawn", [](long count) { launch(count), require(std::system("true")), launch(count); }},
      {"reset", [](long count) { launch(count), require(cudaDeviceReset()), launch(count); }},
      {"spills_after_reset", [](long count) { launch(count), require(cudaDeviceReset()), spills(count); }}};
  scenarios.at(argc > 1 ? argv[1] : "")(argc > 2 ? std::atol(argv[2]) : 1);
}
