// libcu++'s barriers, pipelines, asynchronous copies and semaphores.
// builds: cuda12-sm80 sm120
// flags: -diag-suppress 20054
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>

#include "common.h"

namespace cg = cooperative_groups;
constexpr int THREADS = 96, TILES = 4, BLOCKS = 2;
constexpr auto BLOCK = cuda::thread_scope_block;

__device__ const int *tile_of(const int *in, int tile) {
    return in + (blockIdx.x * TILES + tile) * THREADS;
}

__global__ void copy_with_barrier(const int *in, int *out) {
    __shared__ alignas(16) int tile[THREADS];
    __shared__ cuda::barrier<BLOCK> barrier;
    auto block = cg::this_thread_block();
    if (threadIdx.x == 0) init(&barrier, THREADS);
    block.sync();
    int sum = 0;
    for (int i = 0; i < TILES; i++) {
        cuda::memcpy_async(block, tile, tile_of(in, i), cuda::aligned_size_t<16>(sizeof tile), barrier);
        barrier.arrive_and_wait();
        sum = sum * 3 + tile[THREADS - 1 - threadIdx.x];
        auto token = barrier.arrive();
        sum += i;
        barrier.wait(std::move(token));
    }
    out[thread_index()] = sum;
}

// The first warp produces, and the others consume.
__global__ void partitioned_pipeline(const int *in, int *out) {
    __shared__ int tiles[2][THREADS];
    __shared__ cuda::pipeline_shared_state<BLOCK, 2> state;
    auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state, 32);
    int sum = 0;
    for (int i = 0; i < TILES; i++) {
        if (threadIdx.x < 32) {
            pipeline.producer_acquire();
            cuda::memcpy_async(tiles[i % 2] + 3 * threadIdx.x, tile_of(in, i) + 3 * threadIdx.x, 12, pipeline);
            pipeline.producer_commit();
        } else {
            pipeline.consumer_wait();
            sum = sum * 3 + tiles[i % 2][threadIdx.x] + tiles[i % 2][threadIdx.x - 32];
            pipeline.consumer_release();
        }
    }
    out[thread_index()] = sum;
}

__global__ void copy_with_group(const int *in, int *out) {
    __shared__ int tiles[2][THREADS];
    auto block = cg::this_thread_block();
    int sum = 0;
    cg::memcpy_async(block, tiles[0], tile_of(in, 0), sizeof tiles[0]);
    for (int i = 1; i < TILES; i++) {
        cg::memcpy_async(block, tiles[i % 2], tile_of(in, i), sizeof tiles[0]);
        cg::wait_prior<1>(block);
        sum = sum * 3 + tiles[(i - 1) % 2][(threadIdx.x + 41) % THREADS];
        block.sync();
    }
    cg::wait(block);
    out[thread_index()] = sum;
}

__global__ void take_turns(const int *in, int *out) {
    __shared__ cuda::binary_semaphore<BLOCK> mutex;
    __shared__ alignas(cuda::latch<BLOCK>) char storage[sizeof(cuda::latch<BLOCK>)];
    auto &everyone = reinterpret_cast<cuda::latch<BLOCK> &>(storage);
    __shared__ int total, turn, chain;
    if (threadIdx.x == 0) {
        new (&mutex) cuda::binary_semaphore<BLOCK>(1);
        new (&everyone) cuda::latch<BLOCK>(THREADS);
        total = chain = 0, turn = THREADS - 1;
    }
    __syncthreads();
    mutex.acquire();
    total += in[thread_index()];
    mutex.release();
    everyone.arrive_and_wait();

    // Every fifth thread acts, the last one first.
    cuda::atomic_ref<int, BLOCK> next(turn);
    if (threadIdx.x % 5) return;
    for (int seen; (seen = next.load()) != threadIdx.x;) next.wait(seen);
    out[thread_index()] = chain = chain * 3 + total + threadIdx.x;
    next -= 5;
    next.notify_all();
}

int main() {
    Array<int> in(random_values<int>(BLOCKS * TILES * THREADS, 0, 1e6));
    auto run = [&](const char *name, auto kernel) {
        Array<int> out(BLOCKS * THREADS);
        kernel<<<BLOCKS, THREADS>>>(in, out);
        print_exact(name, out);
    };
    run("copy with a barrier", copy_with_barrier);
    run("partitioned pipeline", partitioned_pipeline);
    run("copy with a group", copy_with_group);
    run("taking turns", take_turns);
}
