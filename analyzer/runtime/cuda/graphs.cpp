#include "analyzer/runtime/cuda/work.hpp"

// Graphs, whether they were recorded or built node by node.
namespace warpbound::runtime {
namespace {

using MakeWork = std::function<Work(Runtime&)>;

// Orders the nodes so that each follows those that it depends on.
CUgraphExec_st executable_of(const CUgraph_st& graph) {
  CUgraphExec_st executable;
  std::map<cudaGraphNode_t, std::size_t> steps;
  while (steps.size() < graph.nodes.size()) {
    const std::size_t before = steps.size();
    for (cudaGraphNode_t node : graph.nodes) {
      const auto is_placed = [&](cudaGraphNode_t other) { return steps.contains(other); };
      if (is_placed(node) || !std::ranges::all_of(node->dependencies, is_placed)) continue;
      CUgraphExec_st::Step step{node, node->work};
      for (cudaGraphNode_t other : node->dependencies) step.after.push_back(steps.at(other));
      steps[node] = executable.steps.size();
      executable.steps.push_back(std::move(step));
    }
    require(steps.size() > before);  // There is a cycle.
  }
  return executable;
}

Work work_of_graph(std::shared_ptr<const CUgraphExec_st> executable) {
  return {cudaGraphNodeTypeGraph, [executable = std::move(executable)](std::int64_t ready_ns) {
            std::vector<std::int64_t> ends_ns;
            std::int64_t last_ns = ready_ns;
            for (const CUgraphExec_st::Step& step : executable->steps) {
              std::int64_t start_ns = ready_ns;
              for (const std::size_t earlier : step.after) start_ns = std::max(start_ns, ends_ns[earlier]);
              if (step.work.type == cudaGraphNodeTypeKernel) start_ns = std::max(ready_ns, start_ns - kSavedByGraphNs);
              last_ns = std::max(last_ns, ends_ns.emplace_back(step.work.start(start_ns)));
            }
            return last_ns;
          }};
}

Work work_of(Runtime& runtime, const cudaKernelNodeParams& kernel) {
  if (kernel.extra != nullptr) runtime.refuse("a kernel's arguments in one buffer");
  return kernel_work(runtime, kernel.func, {kernel.gridDim, kernel.blockDim, kernel.sharedMemBytes},
                     kernel.kernelParams);
}
Work work_of(Runtime& runtime, const cudaMemcpy3DParms& copy) { return copy_work(runtime, copy); }
Work work_of(Runtime& runtime, const cudaMemsetParams& fill) { return fill_work(runtime, fill); }
Work work_of(Runtime& runtime, const cudaHostNodeParams& host) {
  require(host.fn != nullptr);
  return host_work(runtime, [host] { host.fn(host.userData); });
}

cudaError_t add_made_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                          std::size_t count, const MakeWork& make) {
  return enter([&](Runtime& runtime) {
    require(node != nullptr && (dependencies != nullptr || count == 0));
    *node = add_node(runtime, graph, make(runtime), {dependencies, dependencies + count});
  });
}

// Changes the node in its graph, or else its copy in an executable.
cudaError_t replace_work(cudaGraphExec_t executable, cudaGraphNode_t node, const MakeWork& make) {
  return enter([&](Runtime& runtime) {
    Work made = make(runtime);
    Work* work = nullptr;
    if (executable == nullptr) {
      work = &runtime.nodes[node]->work;
    } else {
      auto& steps = runtime.executables[executable]->steps;
      const auto step = std::ranges::find(steps, node, &CUgraphExec_st::Step::node);
      require(step != steps.end());
      work = &step->work;
    }
    require(work->type == made.type);
    *work = std::move(made);
  });
}

}  // namespace

cudaGraphNode_t add_node(Runtime& runtime, cudaGraph_t graph, Work work, std::vector<cudaGraphNode_t> dependencies) {
  for (cudaGraphNode_t other : dependencies) require(runtime.nodes[other]->graph == graph);
  std::vector<cudaGraphNode_t>& nodes = runtime.graphs[graph]->nodes;
  return nodes.emplace_back(runtime.nodes.add({graph, std::move(work), std::move(dependencies)}));
}

}  // namespace warpbound::runtime

using namespace warpbound::runtime;

// Defines the three calls that add a kind of node and change it.
#define WARPBOUND_NODE(Kind, Parameters)                                                                              \
  cudaError_t cudaGraphAdd##Kind##Node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies, \
                                       size_t count, const Parameters* given) {                                       \
    return add_made_node(node, graph, dependencies, count,                                                            \
                         [&](Runtime& runtime) { return work_of(runtime, at(given)); });                              \
  }                                                                                                                   \
  cudaError_t cudaGraphExec##Kind##NodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,                    \
                                                 const Parameters* given) {                                           \
    return replace_work(executable, node, [&](Runtime& runtime) { return work_of(runtime, at(given)); });             \
  }                                                                                                                   \
  cudaError_t cudaGraph##Kind##NodeSetParams(cudaGraphNode_t node, const Parameters* given) {                         \
    return cudaGraphExec##Kind##NodeSetParams(nullptr, node, given);                                                  \
  }

extern "C" {

WARPBOUND_NODE(Kernel, cudaKernelNodeParams)
WARPBOUND_NODE(Memcpy, cudaMemcpy3DParms)
WARPBOUND_NODE(Memset, cudaMemsetParams)
WARPBOUND_NODE(Host, cudaHostNodeParams)

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                     size_t count, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy = plain_copy(to, from, bytes, kind);
  return cudaGraphAddMemcpyNode(node, graph, dependencies, count, &copy);
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                  size_t count) {
  return add_made_node(node, graph, dependencies, count, [](Runtime&) { return Work{}; });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                     size_t count, cudaMemAllocNodeParams* memory) {
  return add_made_node(node, graph, dependencies, count, [&](Runtime& runtime) {
    memory->dptr = allocate_for_graph(runtime, at(memory).bytesize);
    return Work{cudaGraphNodeTypeMemAlloc};
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                    size_t count, void*) {
  return add_made_node(node, graph, dependencies, count, [](Runtime&) { return Work{cudaGraphNodeTypeMemFree}; });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                       size_t count, cudaGraph_t child) {
  return add_made_node(node, graph, dependencies, count, [&](Runtime& runtime) {
    return work_of_graph(std::make_shared<CUgraphExec_st>(executable_of(*runtime.graphs[child])));
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData*, size_t count) {
  return enter([&](Runtime& runtime) {
    require(count == 0 || (from != nullptr && to != nullptr));
    for (std::size_t edge = 0; edge < count; ++edge) {
      require(runtime.nodes[from[edge]]->graph == graph && runtime.nodes[to[edge]]->graph == graph);
      to[edge]->dependencies.push_back(from[edge]);
    }
  });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned) {
  return enter([&](Runtime& runtime) { at(graph) = runtime.graphs.add({}); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return enter([&](Runtime& runtime) {
    const CUgraphExec_st ordered = executable_of(*runtime.graphs[graph]);
    cudaGraph_t made = at(clone) = runtime.graphs.add({});
    for (const CUgraphExec_st::Step& step : ordered.steps) {
      cudaGraphNode_t node = add_node(runtime, made, step.work, {});
      for (const std::size_t earlier : step.after) node->dependencies.push_back(made->nodes[earlier]);
    }
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return enter([&](Runtime& runtime) {
    for (cudaGraphNode_t node : runtime.graphs[graph]->nodes) runtime.nodes.remove(node);
    runtime.graphs.remove(graph);
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return enter([&](Runtime& runtime) {
    const std::vector<cudaGraphNode_t>& all = runtime.graphs[graph]->nodes;
    at(count) = nodes == nullptr ? all.size() : std::min(at(count), all.size());
    if (nodes != nullptr) std::copy_n(all.begin(), *count, nodes);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return enter([&](Runtime& runtime) { at(type) = runtime.nodes[node]->work.type; });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  return enter(
      [&](Runtime& runtime) { at(executable) = runtime.executables.add(executable_of(*runtime.graphs[graph])); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result) {
  return enter([&](Runtime& runtime) {
    auto& steps = runtime.executables[executable]->steps;
    CUgraphExec_st made = executable_of(*runtime.graphs[graph]);
    const bool is_alike = std::ranges::equal(steps, made.steps, [](const auto& first, const auto& second) {
      return first.after == second.after && first.work.type == second.work.type;
    });
    at(result) = {is_alike ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
    require(is_alike, cudaErrorGraphExecUpdateFailure);
    for (std::size_t index = 0; index < steps.size(); ++index) steps[index].work = std::move(made.steps[index].work);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t) {
  return enter([&](Runtime& runtime) { require(runtime.executables[executable] != nullptr); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return enter([&](Runtime& runtime) { runtime.submit(stream, work_of_graph(runtime.executables[executable])); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return enter([&](Runtime& runtime) { runtime.executables.remove(executable); });
}
}

#undef WARPBOUND_NODE
