#include "devices/cuda/graph.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "core/error.h"
#include "devices/cuda/card.h"
#include "devices/cuda/status.h"

namespace pulvinar::devices::cuda {
namespace {

/// What the host has computed for a copy would not be computed again.
bool stays_on_device(cudaGraphNode_t node) {
  cudaGraphNodeType type{};
  check(cudaGraphNodeGetType(node, &type), "read a graph");
  if (type != cudaGraphNodeTypeMemcpy) return type != cudaGraphNodeTypeHost;
  cudaMemcpy3DParms copy{};
  check(cudaGraphMemcpyNodeGetParams(node, &copy), "read a graph");
  return copy.kind == cudaMemcpyDeviceToDevice;
}

std::vector<cudaGraphNode_t> nodes_of(cudaGraph_t graph) {
  std::size_t count = 0;
  check(cudaGraphGetNodes(graph, nullptr, &count), "read a graph");
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) check(cudaGraphGetNodes(graph, nodes.data(), &count), "read a graph");
  return nodes;
}

}  // namespace

std::function<void()> capture_graph(Queue& queue, const std::function<void()>& work) {
  cudaStream_t stream = activate(queue);
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "capture a graph");
  bool is_whole = true;
  try {
    work();
  } catch (const Error&) {
    is_whole = false;
  }
  cudaGraph_t captured = nullptr;
  if (cudaStreamEndCapture(stream, &captured) != cudaSuccess) {
    cudaGetLastError();
    return {};
  }
  const std::shared_ptr<CUgraph_st> graph(captured, cudaGraphDestroy);
  if (!is_whole || !std::ranges::all_of(nodes_of(captured), stays_on_device)) return {};
  cudaGraphExec_t made = nullptr;
  check(cudaGraphInstantiateWithFlags(&made, captured, 0), "prepare a graph");
  return [&queue, ready = std::shared_ptr<CUgraphExec_st>(made, cudaGraphExecDestroy)] {
    check(cudaGraphLaunch(ready.get(), activate(queue)), "launch a graph");
  };
}

}  // namespace pulvinar::devices::cuda
