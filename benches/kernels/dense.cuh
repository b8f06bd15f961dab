// Kernels that reuse each loaded value many times.

__global__ void gemm_tiled(GLOBAL float *__restrict__ c, GLOBAL const float *__restrict__ a,
                           GLOBAL const float *__restrict__ b, int n) {
    __shared__ float a_tile[16][16];
    __shared__ float b_tile[16][16];
    INDEX tx = threadIdx.x, ty = threadIdx.y;
    INDEX column = global_x(), row = global_y();
    float sum = 0;
    for (int k0 = 0; k0 < n; k0 += 16) {
        a_tile[ty][tx] = a[row * n + k0 + tx];
        b_tile[ty][tx] = b[(k0 + ty) * n + column];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; k++) sum += a_tile[ty][k] * b_tile[k][tx];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// A block of 16 x 16 threads computes 64 x 64 results, 4 x 4 in each thread's registers.
__global__ void gemm_blocked(GLOBAL float *__restrict__ c, GLOBAL const float *__restrict__ a,
                             GLOBAL const float *__restrict__ b, int n) {
    __shared__ float a_tile[64][16];
    __shared__ float b_tile[16][64];
    INDEX tx = threadIdx.x, ty = threadIdx.y;
    INDEX column = blockIdx.x * 64 + tx, row = blockIdx.y * 64 + ty;
    float sum[4][4] = {{0}};
    for (int k0 = 0; k0 < n; k0 += 16) {
#pragma unroll
        for (int i = 0; i < 4; i++) {
            a_tile[ty + 16 * i][tx] = a[(row + 16 * i) * n + k0 + tx];
            b_tile[ty][tx + 16 * i] = b[(k0 + ty) * n + column + 16 * i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++) {
#pragma unroll
            for (int i = 0; i < 16; i++) sum[i / 4][i % 4] += a_tile[ty + i / 4 * 16][k] * b_tile[k][tx + i % 4 * 16];
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 16; i++) c[(row + i / 4 * 16) * n + column + i % 4 * 16] = sum[i / 4][i % 4];
}

// The input has a border, so it is n + width - 1 wide.
__global__ void convolve(GLOBAL float *__restrict__ out, GLOBAL const float *__restrict__ in,
                         GLOBAL const float *__restrict__ filter, int n, int width) {
    INDEX x = global_x(), y = global_y();
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int dy = 0; dy < width; dy++)
        for (int dx = 0; dx < width; dx++) sum += filter[dy * width + dx] * in[(y + dy) * (n + width - 1) + x + dx];
    out[y * n + x] = sum;
}

__global__ void nbody(GLOBAL float4 *__restrict__ acceleration, GLOBAL const float4 *__restrict__ bodies, int n) {
    __shared__ float4 tile[256];
    INDEX t = threadIdx.x;
    float4 self = bodies[global_x()];
    float ax = 0, ay = 0, az = 0;
    for (int start = 0; start < n; start += 256) {
        tile[t] = bodies[start + t];
        __syncthreads();
        for (int j = 0; j < 256; j++) {
            float dx = tile[j].x - self.x, dy = tile[j].y - self.y, dz = tile[j].z - self.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = tile[j].w * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        __syncthreads();
    }
    acceleration[global_x()] = make_float4(ax, ay, az, 0);
}
