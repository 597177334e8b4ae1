#include "timeline/analysis/operators/replay_origins.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

namespace warpline {
namespace {

enum class CaptureFit : std::uint8_t { Contradicted, Possible, Confirmed };

/// `kernels` are all that one call of the operator would have launched.
CaptureFit fitOfOperator(const Trace& trace, std::string_view name, std::span<const EventId> kernels) {
  // Inductor's operators are named as their kernels.
  if (name.starts_with("triton_"))
    return trace.fullName(trace.nameOf(kernels.back())).starts_with(name) ? CaptureFit::Confirmed
                                                                          : CaptureFit::Contradicted;
  const KernelClass expected = classOfOperator(name);
  if (expected == KernelClass::Other) return CaptureFit::Possible;
  CaptureFit fit = CaptureFit::Contradicted;
  for (const EventId kernel : kernels) {
    const KernelClass found = trace.traitsOf(trace.nameOf(kernel)).kernelClass;
    // A convolution may run as a product.
    if (found == expected || (expected == KernelClass::Convolution && found == KernelClass::MatrixProduct)) {
      fit = hasFlops(expected) ? CaptureFit::Confirmed : CaptureFit::Possible;
    } else if (hasFlops(found) || found == KernelClass::Communication) {
      return CaptureFit::Contradicted;
    } else if (found == KernelClass::Other) {
      fit = std::max(fit, CaptureFit::Possible);
    }
  }
  return fit;
}

struct CaptureCandidate {
  const LaunchSites* sites;
  const CapturedGraph* graph;

  [[nodiscard]] const LaunchSite& siteOf(std::size_t kernel) const { return sites->sites[graph->sites[kernel]]; }
  [[nodiscard]] std::string_view operatorOf(std::size_t kernel) const {
    return sites->shapes[siteOf(kernel).shape].name;
  }
};

CaptureFit fitOfCapture(const Trace& trace, const CaptureCandidate& capture, const GraphReplay& replay) {
  const std::vector<std::uint32_t>& sites = capture.graph->sites;
  if (sites.size() != replay.kernels.size()) return CaptureFit::Contradicted;
  // Kernels that may be out of order cannot rule the capture out.
  if (capture.graph->hasBranches && !replay.isInNodeOrder) return CaptureFit::Possible;
  std::map<std::uint32_t, std::vector<EventId>> kernelsOfSite;
  for (std::size_t i = 0; i < sites.size(); ++i) kernelsOfSite[sites[i]].push_back(replay.kernels[i]);
  CaptureFit best = CaptureFit::Possible;
  for (const auto& [site, kernels] : kernelsOfSite) {
    const CaptureFit fit = fitOfOperator(trace, capture.sites->shapes[capture.sites->sites[site].shape].name, kernels);
    if (fit == CaptureFit::Contradicted) return fit;
    best = std::max(best, fit);
  }
  return best;
}

/// The replays that launch the same kernels in the same way, which are taken for those of one graph.
struct ReplayedGraph {
  std::vector<const GraphReplay*> replays;
  std::vector<CaptureCandidate> captures;
};

RowId processOfReplay(const Trace& trace, const GraphReplay& replay) {
  return trace.row(trace.rowOf(replay.call)).process;
}

std::vector<ReplayedGraph> graphsOf(const Trace& trace, const std::vector<GraphReplay>& replays) {
  std::vector<ReplayedGraph> graphs;
  std::map<std::tuple<RowId, bool, std::vector<std::uint32_t>>, std::size_t> positions;
  for (const GraphReplay& replay : replays) {
    std::vector<std::uint32_t> launches(replay.kernels.size());
    std::ranges::transform(replay.kernels, launches.begin(), [&](EventId kernel) { return trace.detailOf(kernel); });
    const auto [entry, isNew] = positions.try_emplace(
        {processOfReplay(trace, replay), replay.isInNodeOrder, std::move(launches)}, graphs.size());
    if (isNew) graphs.emplace_back();
    graphs[entry->second].replays.push_back(&replay);
  }
  return graphs;
}

std::vector<CaptureCandidate> capturesThatFit(const Trace& trace, const ReplayedGraph& graph, const LaunchSites& own,
                                              std::span<const LaunchSites* const> others) {
  const GraphReplay& replay = *graph.replays.front();
  Time lastReplay = kAllTime.start;
  for (const GraphReplay* one : graph.replays) lastReplay = std::max(lastReplay, trace.event(one->call).start);
  std::vector<CaptureCandidate> found;
  for (const CapturedGraph& capture : own.captures) {
    if (capture.process == processOfReplay(trace, replay) && capture.end <= lastReplay &&
        fitOfCapture(trace, {&own, &capture}, replay) != CaptureFit::Contradicted)
      found.push_back({&own, &capture});
  }
  if (!found.empty()) return found;
  for (const LaunchSites* other : others) {
    for (const CapturedGraph& capture : other->captures) {
      if (fitOfCapture(trace, {other, &capture}, replay) == CaptureFit::Confirmed) found.push_back({other, &capture});
    }
  }
  return found;
}

std::vector<KernelOrigin> agreedOrigins(const std::vector<CaptureCandidate>& captures, bool areOwn) {
  const CaptureCandidate& first = captures.front();
  std::vector<KernelOrigin> origins(first.graph->sites.size());
  for (std::size_t i = 0; i < origins.size(); ++i) {
    KernelOrigin& origin = origins[i];
    origin = {first.sites, first.graph->sites[i], true, areOwn, true};
    for (const CaptureCandidate& other : captures) {
      if (other.operatorOf(i) != first.operatorOf(i)) origin.hasOperator = false;
      if (other.siteOf(i).shape != first.siteOf(i).shape) origin.hasInputs = false;
      if (other.sites->modules[other.siteOf(i).modules] != first.sites->modules[first.siteOf(i).modules])
        origin.hasModules = false;
    }
  }
  return origins;
}

}  // namespace

ReplayOrigins findReplayOrigins(const Trace& trace, const LaunchSites& own, std::span<const LaunchSites* const> others,
                                const Job& job) {
  if (own.captures.empty() && others.empty()) return {};
  const std::vector<GraphReplay> replays = findGraphReplays(trace, job);
  std::vector<ReplayedGraph> graphs = graphsOf(trace, replays);
  std::map<const CapturedGraph*, std::size_t> claims;
  for (ReplayedGraph& graph : graphs) {
    job.throwIfCanceled();
    graph.captures = capturesThatFit(trace, graph, own, others);
    for (const CaptureCandidate& capture : graph.captures) ++claims[capture.graph];
  }
  ReplayOrigins origins;
  origins.lists.reserve(graphs.size());
  origins.ofKernel.resize(trace.launchedCount());
  for (const ReplayedGraph& graph : graphs) {
    const auto isDoubtful = [&](const CaptureCandidate& capture) {
      return claims[capture.graph] > graph.captures.size() ||
             (capture.graph->hasBranches && !graph.replays.front()->isInNodeOrder);
    };
    if (graph.captures.empty() || std::ranges::any_of(graph.captures, isDoubtful)) continue;
    const bool areOwn = graph.captures.front().sites == &own;
    const std::vector<KernelOrigin>& list = origins.lists.emplace_back(agreedOrigins(graph.captures, areOwn));
    for (const GraphReplay* replay : graph.replays) {
      if (areOwn && trace.event(replay->call).start < graph.captures.front().graph->end) continue;
      for (std::size_t i = 0; i < list.size(); ++i) origins.ofKernel[indexOf(replay->kernels[i])] = &list[i];
    }
  }
  return origins;
}

}  // namespace warpline
