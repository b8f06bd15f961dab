// Lanes that meet at different instructions, parted by something that whole warps agree on only in
// blocks of other shapes.
// builds: sm80
#include "common.h"

__device__ int rank_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// All lanes shuffle four times, but some do more of that in the first loop than others.
__device__ int staggered(int value, int early) {
#pragma unroll 1
    for (int i = 0; i < early; i++) value += __shfl_xor_sync(~0u, value, 19);
    value += rank_in_block();
#pragma unroll 1
    for (int i = early; i < 4; i++) value ^= __shfl_xor_sync(~0u, value, 19) * 5;
    return value;
}

__global__ void by_row(const int *in, int *out) {
    out[rank_in_block()] = staggered(in[rank_in_block()], threadIdx.y & 3);
}

__global__ void by_layer(const int *in, int *out) {
    out[rank_in_block()] = staggered(in[rank_in_block()], threadIdx.z & 3);
}

__global__ void by_column(const int *in, int *out) {
    out[rank_in_block()] = staggered(in[rank_in_block()], threadIdx.x / 32);
}

__global__ void by_offset(const int *in, int *out, int offset) {
    out[rank_in_block()] = staggered(in[rank_in_block()], ((int)threadIdx.x + offset) / 32 & 3);
}

// Tiles of 24 and 8 lanes, of which the first is parted again.
__global__ void uneven_tiles(const int *in, int *out) {
    int lane = threadIdx.x % 32, value = in[threadIdx.x], early = lane >> 3 & 1;
    unsigned members = lane < 24 ? 0x00ffffff : 0xff000000;
#pragma unroll 1
    for (int i = 0; i < early; i++) value += __popc(__ballot_sync(members, value & 1));
#pragma unroll 1
    for (int i = early; i < 2; i++) value ^= __ballot_sync(members, value & 2);
    out[threadIdx.x] = value;
}

int main() {
    Array<int> in(random_values<int>(192, 0, 1e6)), out(192);
    for (dim3 block : {dim3(32, 6), dim3(16, 12), dim3(48, 4), dim3(8, 2, 12), dim3(3, 8, 8), dim3(96, 2)}) {
        printf("%u by %u by %u\n", block.x, block.y, block.z);
        by_row<<<1, block>>>(in, out);
        print_exact("row", out);
        by_layer<<<1, block>>>(in, out);
        print_exact("layer", out);
        by_column<<<1, block>>>(in, out);
        print_exact("column", out);
    }
    for (int offset : {0, 7, -64}) {
        by_offset<<<1, 192>>>(in, out, offset);
        print_exact("offset", out);
    }
    uneven_tiles<<<1, 192>>>(in, out);
    print_exact("uneven tiles", out);
}
