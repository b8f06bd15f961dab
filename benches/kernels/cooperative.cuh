// Kernels whose threads work together through shared memory, barriers and shuffles. Blocks have 256 threads.

// A block sums 2048 values.
__global__ void reduce(GLOBAL float *__restrict__ sums, GLOBAL const float *__restrict__ in) {
    __shared__ float partial[256];
    INDEX t = threadIdx.x, block = blockIdx.x;
    float sum = 0;
    for (int i = 0; i < 8; i++) sum += in[block * 2048 + i * 256 + t];
    partial[t] = sum;
    __syncthreads();
    for (int active = 128; active > 0; active /= 2) {
        if (t < active) partial[t] += partial[t + active];
        __syncthreads();
    }
    if (t == 0) sums[block] = partial[0];
}

// An inclusive scan within each block.
__global__ void scan_blocks(GLOBAL unsigned *__restrict__ out, GLOBAL unsigned *__restrict__ totals,
                            GLOBAL const unsigned *__restrict__ in, int n) {
    __shared__ unsigned sums[256];
    INDEX t = threadIdx.x, i = global_x();
    unsigned sum = i < n ? in[i] : 0;
    for (int distance = 1; distance < 256; distance *= 2) {
        sums[t] = sum;
        __syncthreads();
        if (t >= distance) sum += sums[t - distance];
        __syncthreads();
    }
    if (i < n) out[i] = sum;
    if (t == 255) totals[blockIdx.x] = sum;
}

__global__ void scan_carry(GLOBAL unsigned *__restrict__ out, GLOBAL const unsigned *__restrict__ scanned_totals,
                           int n) {
    INDEX i = global_x(), block = blockIdx.x;
    if (block > 0 && i < n) out[i] += scanned_totals[block - 1];
}

__global__ void clear(GLOBAL unsigned *out) {
    out[global_x()] = 0;
}

// A block counts 16,384 bytes.
__global__ void histogram(GLOBAL unsigned *__restrict__ bins, GLOBAL const unsigned char *__restrict__ in) {
    __shared__ unsigned counts[256];
    INDEX t = threadIdx.x, block = blockIdx.x;
    counts[t] = 0;
    __syncthreads();
    for (int i = 0; i < 64; i++) atomicAdd(&counts[in[block * 16384 + i * 256 + t]], 1);
    __syncthreads();
    atomicAdd(&bins[t], counts[t]);
}

// A block sorts 512 keys with a bitonic network.
__global__ void sort(GLOBAL unsigned *__restrict__ out, GLOBAL const unsigned *__restrict__ in) {
    __shared__ unsigned keys[512];
    INDEX t = threadIdx.x, start = blockIdx.x * 512;
    keys[t] = in[start + t];
    keys[t + 256] = in[start + t + 256];
    for (int run = 2; run <= 512; run *= 2) {
        for (int distance = run / 2; distance > 0; distance /= 2) {
            __syncthreads();
            INDEX low = 2 * t - (t & (distance - 1));
            unsigned a = keys[low], b = keys[low + distance];
            if ((a > b) == ((low & run) == 0)) {
                keys[low] = b;
                keys[low + distance] = a;
            }
        }
    }
    __syncthreads();
    out[start + t] = keys[t];
    out[start + t + 256] = keys[t + 256];
}

// A warp normalises one row.
USES_WARPS __global__ void softmax(GLOBAL float *__restrict__ out, GLOBAL const float *__restrict__ in, int width) {
    INDEX lane = threadIdx.x % 32, start = global_x() / 32 * width;
    float largest = -INFINITY, sum = 0;
    for (INDEX i = lane; i < width; i += 32) largest = fmaxf(largest, in[start + i]);
    for (int mask = 16; mask > 0; mask /= 2) largest = fmaxf(largest, __shfl_xor_sync(~0u, largest, mask));
    for (INDEX i = lane; i < width; i += 32) sum += expf(in[start + i] - largest);
    for (int mask = 16; mask > 0; mask /= 2) sum += __shfl_xor_sync(~0u, sum, mask);
    float scale = 1 / sum;
    for (INDEX i = lane; i < width; i += 32) out[start + i] = expf(in[start + i] - largest) * scale;
}
