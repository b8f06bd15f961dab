// Breadth-first search with a work queue, connected components, and a hash table with open addressing.
// builds: default debug
#include "common.h"

struct Graph {
    const int *starts, *targets;
};

// A warp expands one vertex.
__global__ void expand(Graph graph, const int *frontier, int size, int *next, int *next_size, int *levels, int level) {
    int index = thread_index() / warpSize;
    if (index >= size) return;
    int vertex = frontier[index];
    for (int edge = graph.starts[vertex] + threadIdx.x % warpSize; edge < graph.starts[vertex + 1]; edge += warpSize) {
        int target = graph.targets[edge];
        if (atomicCAS(&levels[target], 0, level) == 0) next[atomicAdd(next_size, 1)] = target;
    }
}

// A parent is stored as its index plus one, so that zero marks a root.
__device__ int find_root(const volatile int *parents, int vertex) {
    while (int parent = parents[vertex]) vertex = parent - 1;
    return vertex;
}

__global__ void unite(Graph graph, int *parents) {
    int vertex = thread_index();
    if (graph.starts[vertex + 1] - graph.starts[vertex] != 1) return;
    for (int a = vertex, b = graph.targets[graph.starts[vertex]];;) {
        a = find_root(parents, a), b = find_root(parents, b);
        if (a == b || atomicCAS(&parents[max(a, b)], 0, min(a, b) + 1) == 0) break;
    }
}

__global__ void label(int *labels, const int *parents) {
    labels[thread_index()] = find_root(parents, thread_index());
}

constexpr int slots = 4096;

__device__ int claim_slot(unsigned long long *keys, unsigned long long key) {
    for (int slot = key * 0x9e3779b97f4a7c15 >> 52;; slot = (slot + 1) % slots) {
        unsigned long long owner = atomicCAS(&keys[slot], 0, key);
        if (owner == 0 || owner == key) return slot;
    }
}

__global__ void count_words(unsigned long long *keys, int *counts, const int *words, int *answers) {
    int slot = claim_slot(keys, words[thread_index()] + (1ull << 40));
    answers ? answers[thread_index()] = counts[slot] : atomicAdd(&counts[slot], 1);
}

int main() {
    constexpr int n = 3000;
    std::vector<int> starts = {0};
    for (int i = 0; i < n; i++) starts.push_back(starts.back() + (i % 100 ? random_bits() % 3 : 70));
    Array<int> row_starts(starts), targets(random_values<int>(starts.back(), 0, n));
    Graph graph = {row_starts, targets};

    Array<int> levels(n), queues(2 * n), next_size(1);
    CHECK(cudaMemset(levels, 1, 1));
    for (int level = 2, size = 1; size; level++) {
        CHECK(cudaMemset(next_size, 0, sizeof(int)));
        expand<<<(size + 3) / 4, 128>>>(graph, queues + level % 2 * n, size, queues + (level + 1) % 2 * n, next_size,
                                        levels, level);
        size = next_size.read()[0];
    }
    print_exact("levels", levels, 12);

    Array<int> parents(n), labels(n);
    unite<<<n / 100, 100>>>(graph, parents);
    label<<<n / 100, 100>>>(labels, parents);
    print_exact("components", labels, 12);

    Array<unsigned long long> keys(slots);
    Array<int> counts(slots), answers(n);
    count_words<<<n / 100, 100>>>(keys, counts, targets, nullptr);
    count_words<<<n / 100, 100>>>(keys, counts, targets, answers);
    print_exact("word counts", answers, 12);
}
