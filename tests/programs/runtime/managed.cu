// Host and device take turns on a managed structure that holds pointers.
// builds: shared cuda12
#include "common.h"

struct Tree {
    Tree *left, *right;
    int key, hits;
};

void insert(Tree *&root, int key) {
    if (root) return insert(key < root->key ? root->left : root->right, key);
    CHECK(cudaMallocManaged(&root, sizeof *root));
    *root = {nullptr, nullptr, key, 0};
}

__global__ void search(Tree *node) {
    int key = thread_index();
    for (; node; node = key < node->key ? node->left : node->right) atomicAdd(&node->hits, 1);
}

void collect_and_free(Tree *node, std::vector<int> &hits) {
    if (!node) return;
    collect_and_free(node->left, hits);
    hits.push_back(node->hits);
    collect_and_free(node->right, hits);
    CHECK(cudaFree(node));
}

int main() {
    Tree *root = nullptr;
    for (int round = 0; round < 3; round++) {
        for (int key : random_values<int>(40, 0, 1000)) insert(root, key);
        search<<<8, 125>>>(root);
        CHECK(cudaDeviceSynchronize());
        printf("round %d: %d at the root\n", round, root->hits);
    }
    std::vector<int> hits;
    collect_and_free(root, hits);
    print_exact("hits", hits);
}
