// Graphs through the runtime: capture across streams, updates, memory nodes and conditional nodes.
// builds: default
#include "common.h"

constexpr int count = 1000;

__global__ void step(unsigned *values, unsigned factor) {
    values[thread_index()] = values[thread_index()] * factor + thread_index();
}

__global__ void combine(unsigned *to, const unsigned *from) {
    to[thread_index()] ^= from[count - 1 - thread_index()];
}

cudaGraph_t capture(cudaStream_t stream, unsigned *values, unsigned factor) {
    cudaStream_t side;
    cudaEvent_t event;
    CHECK(cudaStreamCreate(&side));
    CHECK(cudaEventCreate(&event));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    unsigned *scratch;
    CHECK(cudaMallocAsync(&scratch, count * sizeof *scratch, stream));
    CHECK(cudaMemcpyAsync(scratch, values, count * sizeof *scratch, cudaMemcpyDefault, stream));
    CHECK(cudaEventRecord(event, stream));
    CHECK(cudaStreamWaitEvent(side, event));
    step<<<10, 100, 0, side>>>(scratch, 7);
    step<<<10, 100, 0, stream>>>(values, factor);
    CHECK(cudaEventRecord(event, side));
    CHECK(cudaStreamWaitEvent(stream, event));
    combine<<<10, 100, 0, stream>>>(values, scratch);
    CHECK(cudaFreeAsync(scratch, stream));
    cudaGraph_t graph;
    CHECK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

void replay(cudaStream_t stream) {
    Array<unsigned> values(count);
    cudaGraph_t graph = capture(stream, values, 3);
    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiate(&executable, graph));
    for (int i = 0; i < 5; i++) CHECK(cudaGraphLaunch(executable, stream));
    print_exact("replayed", values);

    cudaGraphExecUpdateResultInfo details;
    SHOW(cudaGraphExecUpdate(executable, capture(stream, values, 5), &details));
    CHECK(cudaGraphLaunch(executable, stream));
    print_exact("updated", values);

    cudaGraphNode_t nodes[8];
    size_t size = 8;
    CHECK(cudaGraphGetNodes(graph, nodes, &size));
    cudaKernelNodeParams params;
    CHECK(cudaGraphKernelNodeGetParams(nodes[3], &params));
    unsigned factor = *static_cast<unsigned *>(params.kernelParams[1]);
    printf("%zu nodes; the fourth is step: %d, with %u\n", size, params.func == step, factor);
}

// The state is a number of the Collatz sequence, and counts of its steps of each kind.
__global__ void decide(const int *state, cudaGraphConditionalHandle odd, cudaGraphConditionalHandle remainder) {
    cudaGraphSetConditional(odd, state[0] % 2);
    cudaGraphSetConditional(remainder, state[0] % 3);
}

__global__ void advance(int *state, int odd) {
    state[0] = odd ? 3 * state[0] + 1 : state[0] / 2;
    state[1 + odd]++;
}

__global__ void tally(int *state, int remainder) {
    state[3 + remainder]++;
}

__global__ void go_on(const int *state, cudaGraphConditionalHandle again) {
    cudaGraphSetConditional(again, state[0] != 1);
}

// Adds a node after the last, if there is one, and gives its bodies.
cudaGraph_t *add_conditional(cudaGraph_t graph, cudaGraphNode_t &last, cudaGraphConditionalHandle handle,
                             cudaGraphConditionalNodeType type, unsigned size) {
    cudaGraphNodeParams params{cudaGraphNodeTypeConditional};
    params.conditional = {handle, type, size};
    cudaGraphNode_t before = last;
    CHECK(cudaGraphAddNode(&last, graph, &before, nullptr, before != nullptr, &params));
    return params.conditional.phGraph_out;
}

template <class... Arguments>
cudaGraphNode_t add_kernel(cudaGraph_t graph, cudaGraphNode_t before, void (*kernel)(Arguments...),
                           std::decay_t<Arguments>... arguments) {
    void *pointers[] = {&arguments...};
    cudaKernelNodeParams params{(void *)kernel, 1, 1, 0, pointers};
    cudaGraphNode_t node;
    CHECK(cudaGraphAddKernelNode(&node, graph, &before, before != nullptr, &params));
    return node;
}

void conditionals(cudaStream_t stream) {
    Array<int> state(6);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaGraphCreate(&graph, 0));
    cudaGraphConditionalHandle again, odd, remainder;
    CHECK(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
    SHOW(cudaGraphInstantiate(&executable, graph));
    cudaGetLastError();
    cudaGraphNode_t last = nullptr;
    cudaGraph_t body = *add_conditional(graph, last, again, cudaGraphCondTypeWhile, 1);

    CHECK(cudaGraphConditionalHandleCreate(&odd, body));
    CHECK(cudaGraphConditionalHandleCreate(&remainder, body));
    last = add_kernel(body, nullptr, decide, state, odd, remainder);
    cudaGraph_t *arms = add_conditional(body, last, odd, cudaGraphCondTypeIf, 2);
    cudaGraph_t *cases = add_conditional(body, last, remainder, cudaGraphCondTypeSwitch, 2);
    add_kernel(body, last, go_on, state, again);
    for (int i = 0; i < 2; i++) {
        add_kernel(arms[i], nullptr, advance, state, 1 - i);
        CHECK(cudaStreamBeginCaptureToGraph(stream, cases[i], nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
        tally<<<1, 1, 0, stream>>>(state, i);
        CHECK(cudaStreamEndCapture(stream, nullptr));
    }

    CHECK(cudaGraphInstantiate(&executable, graph));
    for (int start : {6, 7}) {
        CHECK(cudaMemcpy(state, &start, sizeof start, cudaMemcpyHostToDevice));
        CHECK(cudaGraphLaunch(executable, stream));
        print_exact("collatz", state);
    }
    cudaGraph_t clone;
    SHOW(cudaGraphClone(&clone, graph));
}

int main() {
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    replay(stream);
    conditionals(stream);
}
