// Kernels bound by memory traffic.

__global__ void saxpy(GLOBAL float *__restrict__ out, GLOBAL const float *__restrict__ x,
                      GLOBAL const float *__restrict__ y, float a, int n) {
    INDEX i = global_x();
    if (i < n) out[i] = a * x[i] + y[i];
}

__global__ void stencil(GLOBAL float *__restrict__ out, GLOBAL const float *__restrict__ in, int n) {
    INDEX x = global_x(), y = global_y();
    if (x >= n || y >= n) return;
    INDEX i = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        out[i] = in[i];
    else
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

// A block of 32 x 8 threads moves a tile of 32 x 32.
__global__ void transpose(GLOBAL float *__restrict__ out, GLOBAL const float *__restrict__ in, int n) {
    __shared__ float tile[32][33];
    INDEX tx = threadIdx.x, ty = threadIdx.y;
    INDEX x0 = blockIdx.x * 32, y0 = blockIdx.y * 32;
    for (int row = 0; row < 32; row += 8) tile[ty + row][tx] = in[(y0 + ty + row) * n + x0 + tx];
    __syncthreads();
    for (int row = 0; row < 32; row += 8) out[(x0 + ty + row) * n + y0 + tx] = tile[tx][ty + row];
}

// Three interleaved bytes in, one byte out.
__global__ void grayscale(GLOBAL unsigned char *__restrict__ gray, GLOBAL const unsigned char *__restrict__ rgb,
                          int n) {
    INDEX i = global_x();
    if (i < n) gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
}
