// Threads that wait for one another in the ways that Volta and later allow, and memory on the stack.
// builds: sm80 debug sm120
#include "common.h"

constexpr int THREADS = 128, ROUNDS = 5;

// One warp fills a buffer while the other three empty the one before.
__global__ void specialised_warps(const int *in, int *out) {
    __shared__ int buffers[2][96];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int stage = round % 2, full = 1 + stage, empty = 3 + stage;
        if (warp == 0) {
            if (round >= 2) asm volatile("bar.sync %0, 128;" ::"r"(empty) : "memory");
            for (int i = lane; i < 96; i += 32) buffers[stage][i] = in[blockIdx.x * 512 + round * 96 + i];
            asm volatile("bar.arrive %0, 128;" ::"r"(full) : "memory");
        } else {
            asm volatile("bar.sync %0, 128;" ::"r"(full) : "memory");
            sum = sum * 3 + buffers[stage][127 - threadIdx.x];
            if (round < ROUNDS - 2) asm volatile("bar.arrive %0, 128;" ::"r"(empty) : "memory");
        }
    }
    out[thread_index()] = sum;
}

// A triangular solve without levels: each row waits for earlier rows, of its own block too.
__global__ void solve(const int *in, volatile int *solution, int *tickets) {
    __shared__ int ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
    __syncthreads();
    int row = ticket * blockDim.x + blockDim.x - 1 - threadIdx.x, sum = in[row];
    for (int column = row / 2; column < row; column += 1 + row / 3) {
        while (!solution[column]) __nanosleep(20);
        sum += solution[column];
    }
    solution[row] = sum | 1;
}

// The lanes reach each of the warp's meetings at different instructions.
__global__ void staggered(const int *in, int *out) {
    int value = in[thread_index()], early = value & 3;
#pragma unroll 1
    for (int i = 0; i < early; i++) value += __shfl_xor_sync(~0u, value, 7);
    out[thread_index()] = value;
#pragma unroll 1
    for (int i = early; i < 4; i++) value ^= __shfl_xor_sync(~0u, value, 7) * 5;
    out[thread_index()] += value;
}

// A pair that one block keeps rewriting must never look half written to another.
__global__ void watch_pairs(unsigned long long *pairs, int *torn) {
    unsigned long long *pair = pairs + 2 * threadIdx.x, low, high;
    for (unsigned long long i = 0; i < 3000; i++) {
        if (blockIdx.x % 2) asm volatile("st.volatile.v2.u64 [%0], {%1, %1};" ::"l"(pair), "l"(i) : "memory");
        asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];" : "=l"(low), "=l"(high) : "l"(pair) : "memory");
        if (low != high) atomicAdd(torn, 1);
    }
}

__device__ __noinline__ int sum_on_stack(int count, int seed) {
    volatile int *numbers = (int *)alloca(count * sizeof(int));
    for (int i = 0; i < count; i++) numbers[i] = seed * (i + 1);
    int sum = count > 3 ? sum_on_stack(count - 3, seed + 1) : 0;
    for (int i = 0; i < count; i++) sum = sum * 3 + numbers[count - 1 - i];
    return sum;
}

__global__ void use_stack(const int *in, int *out) {
    for (int i = 0; i < 40; i++) out[thread_index()] += sum_on_stack(1 + (in[thread_index()] + i) % 11, i);
}

int main() {
    CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    Array<int> in(random_values<int>(1024, 0, 1e6)), out(2 * THREADS);
    specialised_warps<<<2, THREADS>>>(in, out);
    print_exact("specialised warps", out);

    Array<int> solution(4 * 64), tickets(1);
    solve<<<4, 64>>>(in, solution, tickets);
    print_exact("solve", solution);

    staggered<<<2, THREADS>>>(in, out);
    print_exact("staggered", out);

    Array<unsigned long long> pairs(2 * 32);
    Array<int> torn(1);
    watch_pairs<<<2, 32>>>(pairs, torn);
    print_exact("torn pairs", torn);

    use_stack<<<2, 40>>>(in, out);
    print_exact("stack", out);
}
