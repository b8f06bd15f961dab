// Conversions to and from 8-, 6- and 4-bit floats, which are single instructions on sm_120a. Each is compared with
// the toolkit's host code for it, since the GPU that records has only the 8-bit ones.
// builds: sm120
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include "common.h"

constexpr int COUNT = 1 << 16, CONVERSIONS = 34;

template <class To, class From>
__host__ __device__ To bits_as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// Over all `i` the pairs hold every 16-bit value, and the floats lie on and beside every tie.
template <class Note>
__host__ __device__ void convert(uint32_t i, Note note) {
    uint32_t other = i * 40503 & 0xffff;
    auto floats = make_float2(bits_as<float>(i << 16), bits_as<float>((other << 16) + (i & 2) - 1));
    auto halves = bits_as<__half2_raw>(i << 16 | other);
    auto brains = bits_as<__nv_bfloat162_raw>(i << 16 | other);
    // The host code keeps the sign of a NaN that it widens, and the GPU does not.
    auto widened = [](auto pair, uint32_t infinity) {
        auto half = [&](uint32_t bits) { return (bits & 0x7fff) > infinity ? 0x7fff : bits; };
        return half(pair.x) | half(pair.y) << 16;
    };
#pragma unroll
    for (int kind = 0; kind < 2; kind++) {
        auto fp8 = kind ? __NV_E5M2 : __NV_E4M3;
        note("fp8 from f32", __nv_cvt_float2_to_fp8x2(floats, __NV_SATFINITE, fp8));
        note("fp8 from f16", __nv_cvt_halfraw2_to_fp8x2(halves, __NV_SATFINITE, fp8));
        note("fp8 from bf16", __nv_cvt_bfloat16raw2_to_fp8x2(brains, __NV_SATFINITE, fp8));
        note("fp8 to f16", widened(__nv_cvt_fp8x2_to_halfraw2(i, fp8), 0x7c00));
        note("fp8 to bf16", widened(__nv_cvt_fp8x2_to_bf162raw(i, fp8), 0x7f80));
        auto fp6 = kind ? __NV_E3M2 : __NV_E2M3;
        note("fp6 from f32", __nv_cvt_float2_to_fp6x2(floats, fp6, cudaRoundNearest));
        note("fp6 from f16", __nv_cvt_halfraw2_to_fp6x2(halves, fp6, cudaRoundNearest));
        note("fp6 from bf16", __nv_cvt_bfloat16raw2_to_fp6x2(brains, fp6, cudaRoundNearest));
        note("fp6 to f16", bits_as<uint32_t>(__nv_cvt_fp6x2_to_halfraw2(i & 0x3f3f, fp6)));
        note("fp6 to bf16", bits_as<uint32_t>(__nv_cvt_fp6x2_to_bf162raw(i & 0x3f3f, fp6)));
        auto saturation = kind ? __NV_SATFINITE : __NV_NOSAT;
        note("e8m0 from f32, down", __nv_cvt_float2_to_e8m0x2(floats, saturation, cudaRoundZero));
        note("e8m0 from f32, up", __nv_cvt_float2_to_e8m0x2(floats, saturation, cudaRoundPosInf));
        note("e8m0 from bf16, down", __nv_cvt_bfloat162raw_to_e8m0x2(brains, saturation, cudaRoundZero));
        note("e8m0 from bf16, up", __nv_cvt_bfloat162raw_to_e8m0x2(brains, saturation, cudaRoundPosInf));
    }
    note("e8m0 to bf16", bits_as<uint32_t>(__nv_cvt_e8m0x2_to_bf162raw(i)));
    note("fp4 from f32", __nv_cvt_float2_to_fp4x2(floats, __NV_E2M1, cudaRoundNearest));
    note("fp4 from f16", __nv_cvt_halfraw2_to_fp4x2(halves, __NV_E2M1, cudaRoundNearest));
    note("fp4 from bf16", __nv_cvt_bfloat16raw2_to_fp4x2(brains, __NV_E2M1, cudaRoundNearest));
    note("fp4 to f16", bits_as<uint32_t>(__nv_cvt_fp4x2_to_halfraw2(i, __NV_E2M1)));
    note("fp4 to bf16", bits_as<uint32_t>(__nv_cvt_fp4x2_to_bf162raw(i, __NV_E2M1)));
}

struct Store {
    uint32_t *next;
    __host__ __device__ void operator()(const char *, uint32_t bits) { *next = bits, next += COUNT; }
};

struct Name {
    const char **next;
    __host__ __device__ void operator()(const char *name, uint32_t) { *next++ = name; }
};

__global__ void convert_all(uint32_t *results) {
    convert(thread_index(), Store{results + thread_index()});
}

int main() {
    Array<uint32_t> results(CONVERSIONS * COUNT);
    convert_all<<<COUNT / 128, 128>>>(results);
    std::vector<uint32_t> found = results.read(), wanted(found.size());
    for (int i = 0; i < COUNT; i++) convert(i, Store{&wanted[i]});
    const char *names[CONVERSIONS];
    convert(0, Name{names});
    for (int row = 0; row < CONVERSIONS; row++) {
        std::vector<uint32_t> values(&found[row * COUNT], &found[row * COUNT] + COUNT);
        int differences = 0;
        for (int i = 0; i < COUNT; i++) differences += values[i] != wanted[row * COUNT + i];
        printf("%s: %08x, %d unlike the host's\n", names[row], digest(values), differences);
    }
}
