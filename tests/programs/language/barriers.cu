// Block barriers in loops and branches, after early exits, and with partial warps.
// builds: default debug cuda12
#include "common.h"

// Threads past the end leave before the barrier, as much real code has them do.
__global__ void early_return(int *out, int n) {
    __shared__ int values[128];
    int t = threadIdx.x, i = thread_index();
    if (i >= n) return;
    values[t] = i * i;
    __syncthreads();
    out[i] = values[min(128, n - (i - t)) - 1 - t];
}

// Half of the remaining threads leave at each step.
__global__ void shrinking(int *out) {
    __shared__ int values[256];
    int t = threadIdx.x;
    values[t] = thread_index();
    for (int active = 128; active; active /= 2) {
        __syncthreads();
        if (t >= active) return;
        values[t] += 2 * values[t + active];
    }
    out[blockIdx.x] = values[0];
}

__global__ void counting(int *out) {
    int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int count = __syncthreads_count(t % 3 == 0), all = __syncthreads_and(t < 100), any = __syncthreads_or(t == 70);
    out[t] = count * 100 + all * 10 + any + 100000 * __syncthreads_count(t < count);
}

// The number of rounds depends on the data, and so differs from block to block.
__global__ void odd_even_sort(int *keys, int *rounds) {
    __shared__ int values[90];
    __shared__ bool changed;
    int t = threadIdx.x, round = 0;
    values[t] = keys[thread_index()];
    do {
        __syncthreads();
        if (t == 0) changed = false;
        for (int parity = 0; parity < 2; parity++) {
            __syncthreads();
            if (t % 2 == parity && t < 89 && values[t] > values[t + 1]) {
                int larger = values[t];
                values[t] = values[t + 1], values[t + 1] = larger, changed = true;
            }
        }
        __syncthreads();
        round++;
    } while (changed);
    keys[thread_index()] = values[t], rounds[blockIdx.x] = round;
}

// Blocks take different barriers, while private arrays and per-thread loops live across them.
__global__ void branching(int *out, int passes) {
    extern __shared__ int ring[];
    int t = threadIdx.x, n = blockDim.x, history[4] = {t, 1, 2, 3};
    for (int pass = 0; pass < passes; pass++) {
        for (int i = 0; i < t % 3; i++) history[(pass + i) % 4] += i + t;
        ring[t] = history[pass % 4];
        if ((blockIdx.x + pass) % 3 == 0) {
            __syncthreads();
            history[t % 4] ^= ring[(t + 1) % n];
        } else if (pass % 2) {
            __syncthreads();
            history[0] += ring[n - 1 - t];
            if (ring[0] % 5 == 0) break;
        } else {
            continue;
        }
        __syncthreads();
    }
    out[thread_index()] = history[0] + 3 * history[1] + 5 * history[2] + 7 * history[3];
}

// A barrier orders global memory within the block too.
__global__ void through_global(int *out, int *scratch) {
    int start = blockIdx.x * blockDim.x, value = threadIdx.x;
    for (int pass = 0; pass < 4; pass++) {
        scratch[thread_index()] = value;
        __syncthreads();
        value += scratch[start + (threadIdx.x * 37 + pass) % blockDim.x];
        __syncthreads();
    }
    out[thread_index()] = value;
}

int main() {
    for (int n : {1, 33, 128, 300}) {
        Array<int> out(n);
        early_return<<<3, 128>>>(out, n);
        print_exact("early return", out);
    }
    Array<int> out(2048), scratch(2048), rounds(5), keys(random_values<int>(450, 0, 1000));
    shrinking<<<5, 256>>>(out);
    print_exact("shrinking", out);
    for (dim3 block : {dim3(1), dim3(71), dim3(5, 7, 3), dim3(32, 32)}) {
        counting<<<1, block>>>(out);
        print_exact("counting", out, 1);
    }
    odd_even_sort<<<5, 90>>>(keys, rounds);
    print_exact("sorted", keys);
    print_exact("rounds", rounds);
    for (int block : {7, 64, 200}) {
        branching<<<6, block, block * sizeof(int)>>>(out, 9);
        print_exact("branching", out);
    }
    through_global<<<2, 1024>>>(out, scratch);
    print_exact("through global memory", out);
}
