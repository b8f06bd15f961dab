// The inner loops of some common programs.

// A block transforms 512 complex values.
__global__ void fft(GLOBAL float2 *__restrict__ out, GLOBAL const float2 *__restrict__ in,
                    GLOBAL const float2 *__restrict__ roots) {
    __shared__ float2 values[512];
    INDEX t = threadIdx.x, start = blockIdx.x * 512;
    float2 a = in[start + t], b = in[start + t + 256];
    for (int done = 1; done < 512; done *= 2) {
        INDEX k = t & (done - 1);
        float2 root = roots[k * (256 / done)];
        float x = b.x * root.x - b.y * root.y, y = b.x * root.y + b.y * root.x;
        values[2 * t - k] = make_float2(a.x + x, a.y + y);
        values[2 * t - k + done] = make_float2(a.x - x, a.y - y);
        __syncthreads();
        a = values[t];
        b = values[t + 256];
        __syncthreads();
    }
    out[start + t] = a;
    out[start + t + 256] = b;
}

// A warp multiplies a vector by one row of 4-bit weights, each eight of which have a scale.
USES_WARPS __global__ void quantized_gemv(GLOBAL float *__restrict__ y, GLOBAL const unsigned *__restrict__ weights,
                                          GLOBAL const float *__restrict__ scales, GLOBAL const float *__restrict__ x,
                                          int words) {
    INDEX lane = threadIdx.x % 32, row = global_x() / 32;
    float sum = 0;
    for (INDEX word = lane; word < words; word += 32) {
        unsigned packed = weights[row * words + word];
        float part = 0;
#pragma unroll
        for (int i = 0; i < 8; i++) part += ((int)(packed >> 4 * i & 15) - 8) * x[i * words + word];
        sum += part * scales[row * words + word];
    }
    for (int mask = 16; mask > 0; mask /= 2) sum += __shfl_xor_sync(~0u, sum, mask);
    if (lane == 0) y[row] = sum;
}

// The nearest centre to each point in eight dimensions.
__global__ void kmeans(GLOBAL int *__restrict__ labels, GLOBAL const float *__restrict__ points,
                       GLOBAL const float *__restrict__ centres, int n, int count) {
    INDEX i = global_x();
    if (i >= n) return;
    float point[8], least = INFINITY;
    int label = 0;
#pragma unroll
    for (int axis = 0; axis < 8; axis++) point[axis] = points[axis * n + i];
    for (int centre = 0; centre < count; centre++) {
        float square = 0;
#pragma unroll
        for (int axis = 0; axis < 8; axis++) {
            float difference = point[axis] - centres[centre * 8 + axis];
            square = fmaf(difference, difference, square);
        }
        if (square < least) least = square, label = centre;
    }
    labels[i] = label;
}

// Compares each word of 16 letters with one text.
__global__ void edit_distance(GLOBAL int *__restrict__ distances, GLOBAL const unsigned char *__restrict__ words,
                              GLOBAL const unsigned char *__restrict__ text, int n, int length) {
    INDEX i = global_x();
    if (i >= n) return;
    int word[16], row[16];
#pragma unroll
    for (int k = 0; k < 16; k++) word[k] = words[k * n + i], row[k] = k + 1;
    for (int j = 0; j < length; j++) {
        int diagonal = j, left = j + 1;
#pragma unroll
        for (int k = 0; k < 16; k++) {
            left = min(min(left, row[k]) + 1, diagonal + (word[k] != text[j]));
            diagonal = row[k];
            row[k] = left;
        }
    }
    distances[i] = row[15];
}

// Counts the random points that fall within a quarter circle.
__global__ void monte_carlo(GLOBAL int *hits, int n, int throws) {
    INDEX i = global_x();
    if (i >= n) return;
    unsigned long state = i;
    int count = 0;
    for (int k = 0; k < throws; k++) {
        state = state * 6364136223846793005ul + 1442695040888963407ul;
        float x = (unsigned)(state >> 40), y = (unsigned)(state >> 16) & 0xffffff;
        count += fmaf(x, x, y * y) < 0x1p48f;
    }
    hits[i] = count;
}
