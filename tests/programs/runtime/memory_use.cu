// Many small allocations, a large one, and kernels that use much shared or local memory.
// builds: default cuda12
#include "common.h"

__global__ void stamp(int **blocks, const int *sizes) {
    for (int i = threadIdx.x; i < sizes[blockIdx.x]; i += blockDim.x) blocks[blockIdx.x][i] = blockIdx.x + i;
}

__global__ void verify(int *wrong, int **blocks, const int *sizes) {
    for (int i = threadIdx.x; i < sizes[blockIdx.x]; i += blockDim.x)
        if (blocks[blockIdx.x][i] != blockIdx.x + i) atomicAdd(wrong, 1);
}

void many_allocations() {
    auto sizes = random_values<int>(2000, 1, 3000);
    std::vector<int *> blocks(sizes.size());
    uintptr_t low_bits = 0;
    for (int round = 1; round <= 3; round++) {
        for (size_t i = 0; i < blocks.size(); i += round) {
            CHECK(cudaFree(blocks[i]));
            sizes[i] = 1 + random_bits() % 3000;
            CHECK(cudaMalloc(&blocks[i], sizes[i] * sizeof(int)));
            low_bits |= uintptr_t(blocks[i]) % 256;
        }
    }
    Array<int *> table(blocks);
    Array<int> lengths(sizes), wrong(1);
    stamp<<<blocks.size(), 64>>>(table, lengths);
    verify<<<blocks.size(), 64>>>(wrong, table, lengths);
    printf("overlaps %d, misalignment %d\n", wrong.read()[0], int(low_bits));
    for (int *block : blocks) CHECK(cudaFree(block));
}

__global__ void touch(unsigned char *bytes, size_t stride) {
    bytes[thread_index() * stride] += thread_index();
}

void large_allocation() {
    constexpr size_t stride = (1 << 20) + 1, count = 512;
    Array<unsigned char> large(stride * count);
    touch<<<count / 64, 64>>>(large, stride);
    std::vector<unsigned char> samples(count);
    CHECK(cudaMemcpy2D(samples.data(), 1, large, stride, 1, count, cudaMemcpyDeviceToHost));
    print_exact("large", samples);
}

__global__ void much_shared(int *out, int words) {
    extern __shared__ int shared[];
    for (int i = threadIdx.x; i < words; i += blockDim.x) shared[i] = i * (blockIdx.x + 1);
    __syncthreads();
    for (int i = threadIdx.x; i < words; i += blockDim.x) out[thread_index()] += shared[words - 1 - i];
}

__global__ void much_local(int *out, int step) {
    int values[2000];
    for (int i = 0; i < 2000; i++) values[i * step % 2000] = i ^ thread_index();
    __syncthreads();
    out[thread_index()] = values[threadIdx.x * 7] - values[1999 - threadIdx.x];
}

int main() {
    many_allocations();
    large_allocation();
    Array<int> out(1024);
    for (int bytes : {4, 1000, 32 * 1024, 48 * 1024}) {
        much_shared<<<4, 256, bytes>>>(out, bytes / 4);
        print_exact("shared", out);
    }
    much_local<<<4, 256>>>(out, 7);
    print_exact("local", out);
}
