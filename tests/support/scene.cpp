#include "tests/support/scene.h"

namespace warpline::test {

Scene::Scene(TraceBuilder& builder)
    : builder_(builder),
      thread_(builder.rows().thread(builder.rows().process(1, 1), 1)),
      context_(builder.rows().context(builder.rows().gpu(0), builder.rows().process(1, 1), 1)) {
  Gpu& gpu = builder.rows().describe(builder.rows().gpu(0));
  gpu.major = 9;
  gpu.smCount = 132;
}

void Scene::kernel(Span span) { kernel(span, {}); }

void Scene::kernel(Span span, Kernel kernel) {
  const RowId stream = builder_.rows().stream(context_, kernel.stream);
  kernel.shape.name = builder_.name(kernel.kind, kernel.name);
  kernel.shape.gpu = builder_.rows()[stream].gpu;
  add(stream, span, kernel.shape.name, kernel.kind == EventKind::Kernel ? builder_.detail(kernel.shape) : 0,
      ++correlation_);
  const std::int64_t calledAt = kernel.calledAt.value_or(span.start - 3);
  if (kernel.hasCall) call({calledAt, calledAt + 2}, "cudaLaunchKernel", correlation_);
}

void Scene::copy(Span span, std::int64_t bytes, MemoryKind source) {
  add(builder_.rows().stream(context_, 9), span,
      builder_.name(EventKind::Copy, source == MemoryKind::Managed ? "Memcpy Unified HtoD" : "Memcpy HtoD"),
      builder_.detail(Transfer{.bytes = bytes, .source = source, .target = MemoryKind::Device}));
}

void Scene::blockingCopy(Span span, std::int64_t bytes, MemoryKind source) {
  add(builder_.rows().stream(context_, 9), {span.start + 2, span.end - 2},
      builder_.name(EventKind::Copy, "Memcpy HtoD"),
      builder_.detail(Transfer{.bytes = bytes, .source = source, .target = MemoryKind::Device}), ++correlation_);
  call(span, "cudaMemcpy", correlation_);
}

void Scene::blockingDownload(Span span, std::int64_t bytes) {
  add(builder_.rows().stream(context_, 9), {span.start + 2, span.end - 2},
      builder_.name(EventKind::Copy, "Memcpy DtoH"),
      builder_.detail(Transfer{.bytes = bytes, .source = MemoryKind::Device, .target = MemoryKind::Pageable}),
      ++correlation_);
  call(span, "cudaMemcpy", correlation_);
}

void Scene::thread(std::int64_t number) { thread_ = builder_.rows().thread(builder_.rows().process(1, 1), number); }

void Scene::describeStream(std::int64_t stream, StreamKind kind) {
  builder_.rows()[builder_.rows().stream(context_, stream)].streamKind = kind;
}

void Scene::call(Span span, std::string_view name, std::uint32_t correlation) {
  add(builder_.rows().track(thread_, RowKind::Calls), span, builder_.name(EventKind::Call, name), 0, correlation);
}

void Scene::range(Span span, std::string_view name) {
  add(builder_.rows().track(thread_, RowKind::Ranges), span, builder_.name(EventKind::Range, name), 0);
}

void Scene::sample(Span span, std::initializer_list<std::string_view> frames) {
  Time start{span.start * 1000};
  for (const std::string_view frame : frames) {
    builder_.add(builder_.rows().track(thread_, RowKind::Samples),
                 {start, {span.end * 1000}, builder_.name(EventKind::SampledFrame, frame)});
    start = start + Duration{1};
  }
}

void Scene::overhead(Span span) {
  add(builder_.rows().track(thread_, RowKind::Overhead), span, builder_.name(EventKind::Overhead, "Flush"), 0);
}

void Scene::streamWait(std::int64_t at, std::int64_t awaited) {
  add(builder_.rows().track(context_, RowKind::Waits), {at, at + 1},
      builder_.name(EventKind::Wait, "Stream wait event"),
      builder_.detail(Wait{.stream = 7, .event = 1, .awaitedStream = awaited}));
}

void Scene::add(RowId row, Span span, NameId name, std::uint32_t detail, std::uint32_t correlation) {
  builder_.add(row, {{span.start * kMicrosecond.ns}, {span.end * kMicrosecond.ns}, name, detail, correlation});
}

Traces stage(const std::function<void(Scene&)>& play) {
  return build([&](TraceBuilder& builder) {
    Scene scene(builder);
    play(scene);
  });
}

}  // namespace warpline::test
