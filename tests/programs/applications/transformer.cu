// A transformer layer: normalisation, a product with quantised weights, attention and an activation.
// builds: default fast-math sm90
#include <cuda_fp16.h>

#include "common.h"

constexpr int tokens = 37, width = 128, heads = 4, head_width = width / heads;

__device__ float warp_sum(float value) {
    for (int mask = 16; mask; mask /= 2) value += __shfl_xor_sync(~0u, value, mask);
    return value;
}

__global__ void layer_norm(half2 *out, const float4 *in) {
    int i = (blockIdx.x * blockDim.y + threadIdx.y) * 32 + threadIdx.x;
    if (i >= tokens * 32) return;
    float4 v = in[i];
    float mean = warp_sum(v.x + v.y + v.z + v.w) / width;
    v = {v.x - mean, v.y - mean, v.z - mean, v.w - mean};
    float scale = rsqrtf(warp_sum(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w) / width + 1e-5f);
    out[2 * i] = __floats2half2_rn(v.x * scale, v.y * scale);
    out[2 * i + 1] = __floats2half2_rn(v.z * scale, v.w * scale);
}

// Each weight has four bits, and each output column a scale.
__global__ void project(float *out, const half *in, const unsigned char *weights, const float *scales) {
    __shared__ float row[width];
    if (threadIdx.x < width) row[threadIdx.x] = in[blockIdx.x * width + threadIdx.x];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < width / 2; k++) {
        int pair = weights[k * blockDim.x + threadIdx.x];
        sum += ((pair & 15) - 8) * row[2 * k] + ((pair >> 4) - 8) * row[2 * k + 1];
    }
    out[thread_index()] = sum * scales[threadIdx.x];
}

// A warp attends for one head of one token, with a running softmax over the earlier tokens.
__global__ void attend(float *out, const float *qkv) {
    int token = blockIdx.x, column = threadIdx.x;
    float query = qkv[token * 3 * width + column], largest = -INFINITY, total = 0, mix = 0;
    for (int other = 0; other <= token; other++) {
        const float *row = qkv + other * 3 * width;
        float score = warp_sum(query * row[width + column]) / sqrtf(head_width), now = fmaxf(largest, score);
        float decay = __expf(largest - now), weight = __expf(score - now);
        total = total * decay + weight, mix = mix * decay + weight * row[2 * width + column], largest = now;
    }
    mix /= total;
    out[thread_index()] = 0.5f * mix * (1 + erff(mix * 0.70710678f));
}

int main() {
    Array<float> in(random_values<float>(tokens * width, -2, 3)), scales(random_values<float>(3 * width, 0.01, 0.03));
    Array<unsigned char> weights(random_values<unsigned char>(3 * width * width / 2, 0, 256));
    Array<half> normal(tokens * width);
    Array<float> qkv(tokens * 3 * width), out(tokens * width);
    layer_norm<<<(tokens + 3) / 4, dim3(32, 4)>>>((half2 *)normal.data(), (float4 *)in.data());
    project<<<tokens, 3 * width>>>(qkv, normal, weights, scales);
    attend<<<tokens, width>>>(out, qkv);
    // A last-bit difference can change how a value rounds to half.
    print_close("projection", qkv, 2e-4);
    print_close("attention", out, 5e-4);
}
