// Surfaces of every geometry and boundary mode, and the texture instructions that only inline PTX reaches.
// builds: default
#include "textures.h"

const auto UNSIGNED = cudaChannelFormatKindUnsigned, SIGNED = cudaChannelFormatKindSigned,
           FLOAT = cudaChannelFormatKindFloat;
const Format BYTES = {"uchar", UNSIGNED, 8, 1}, WORDS = {"uint", UNSIGNED, 32, 1}, QUADS = {"uint4", UNSIGNED, 32, 4};
constexpr int THREADS = 64;
constexpr auto CLAMP = cudaBoundaryModeClamp, ZERO = cudaBoundaryModeZero;

struct Surfaces {
    cudaSurfaceObject_t line, plane, volume, lines, layers, cubes;
};

// Each coordinate starts one before the surface, and ends beyond it.
__global__ void read(Surfaces from, unsigned *out) {
    int i = threadIdx.x, x = i % 8 - 1, y = i / 8 % 4 * 2 - 1, z = i / 16 * 2 - 1;
    out += i * 10;
    out[0] = surf1Dread<unsigned char>(from.line, x, CLAMP);
    out[1] = surf1Dread<unsigned short>(from.line, x * 2, ZERO);
    out[2] = surf2Dread<unsigned>(from.plane, x * 4, y, CLAMP);
    out[3] = surf2Dread<uint2>(from.plane, x * 8, y, ZERO).y;
    out[4] = surf3Dread<uint4>(from.volume, x * 16, y, z, CLAMP).w;
    out[5] = surf3Dread<char4>(from.volume, x * 4, y, z, ZERO).z;
    out[6] = surf1DLayeredread<unsigned>(from.lines, x * 4, z, CLAMP);
    out[7] = surf2DLayeredread<unsigned>(from.layers, x * 4, y, z, ZERO);
    out[8] = surfCubemapLayeredread<unsigned>(from.cubes, x * 4, y, i % 13, CLAMP);
    out[9] = surf2Dread<unsigned long long>(from.plane, i % 2 * 8, i % 4) >> 9;
}

__global__ void write(Surfaces to) {
    int i = threadIdx.x, x = i % 8 - 1, y = i / 8 - 1;
    surf1Dwrite<unsigned char>(i, to.line, i - 1, ZERO);
    surf2Dwrite(make_ushort2(i, ~i), to.plane, x * 4, y, ZERO);
    surf3Dwrite(make_uint4(i, 2, 3, 4), to.volume, x * 16, y, i % 4, ZERO);
    if (i == 9) surf1DLayeredwrite(77u, to.lines, 400, 1, CLAMP);
    surf2DLayeredwrite(i * 0.5f, to.layers, x * 4, y, i % 4, ZERO);
    if (i < 12) surfCubemapLayeredwrite(i, to.cubes, 4, 2, i);
}

__global__ void reduce(cudaSurfaceObject_t surface) {
    int i = threadIdx.x, value = (i - 30) * 0x1234567;
    asm volatile("sured.b.add.2d.u32.trap [%0, {0, 0}], %1;" ::"l"(surface), "r"(value));
    asm volatile("sured.b.min.2d.s32.clamp [%0, {%2, 1}], %1;" ::"l"(surface), "r"(value), "r"(i * 4));
    asm volatile("sured.p.max.2d.b32.zero [%0, {%2, 2}], %1;" ::"l"(surface), "r"(value), "r"(i % 7));
    asm volatile("sured.b.or.2d.b32.zero [%0, {4, 3}], %1;" ::"l"(surface), "r"(1 << i % 9));
    asm volatile("sured.b.add.2d.u64.zero [%0, {8, 3}], %1;" ::"l"(surface), "l"(value * 77777ll));
}

__global__ void store_formatted(cudaSurfaceObject_t surface, const float4 *colours) {
    float4 c = colours[threadIdx.x];
    asm volatile("sust.p.1d.v4.b32.trap [%0, {%1}], {%2, %3, %4, %5};" ::"l"(surface), "r"(threadIdx.x), "f"(c.x),
                 "f"(c.y), "f"(c.z), "f"(c.w));
}

__global__ void rare_forms(cudaTextureObject_t image, cudaSurfaceObject_t surface, unsigned *out) {
    int i = threadIdx.x, dx = i % 16 - 8, dy = i / 8 - 4;
    float x = i * 0.031f, y = 1 - i * 0.017f;
    unsigned *o = out + i * 12, unused[3];
    asm("tex.2d.v2.f16x2.f32 {%0, %1}, [%2, {%3, %4}], {%5, %6};"
        : "=r"(o[0]), "=r"(o[1])
        : "l"(image), "f"(x), "f"(y), "r"(dx), "r"(dy));
    asm("tld4.g.2d.v4.u32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], {%7, %8};"
        : "=r"(o[2]), "=r"(o[3]), "=r"(o[4]), "=r"(o[5])
        : "l"(image), "f"(x), "f"(y), "r"(i - 32), "r"(dy));
    asm("{ .reg .pred p; tex.level.2d.v4.u32.s32 {%0, %2, %3, %4}|p, [%5, {%6, %7}], %8; selp.u32 %1, 1, 0, p; }"
        : "=r"(o[6]), "=r"(o[7]), "=r"(unused[0]), "=r"(unused[1]), "=r"(unused[2])
        : "l"(image), "r"(i % 8 - 1), "r"(i / 8 % 2), "r"(i / 16));
    asm("txq.width.b32 %0, [%1];" : "=r"(o[8]) : "l"(image));
    asm("txq.level.height.b32 %0, [%1], %2;" : "=r"(o[9]) : "l"(image), "r"(i % 5));
    asm("suq.depth.b32 %0, [%1];" : "=r"(o[10]) : "l"(surface));
    // An instruction of another geometry reads zeros.
    o[11] = tex1Dfetch<unsigned>(image, 0);
}

__global__ void overrun(cudaSurfaceObject_t surface) {
    surf2Dwrite(1, surface, threadIdx.x * 4, 0);
}

int main() {
    const unsigned flags = cudaArraySurfaceLoadStore, layered = flags | cudaArrayLayered;
    struct {
        Format format;
        cudaResourceDesc resource;
    } arrays[] = {{BYTES, random_array(BYTES, {5, 0, 0}, flags)},
                  {WORDS, random_array(WORDS, {5, 4, 0}, flags)},
                  {QUADS, random_array(QUADS, {5, 4, 3}, flags)},
                  {WORDS, random_array(WORDS, {5, 0, 3}, layered)},
                  {WORDS, random_array(WORDS, {5, 4, 3}, layered)},
                  {WORDS, random_array(WORDS, {4, 4, 12}, layered | cudaArrayCubemap)}};
    auto surface = [&](int index) { return surface_of(arrays[index].resource); };
    Surfaces all = {surface(0), surface(1), surface(2), surface(3), surface(4), surface(5)};

    Array<unsigned> out(THREADS * 12);
    read<<<1, THREADS>>>(all, out);
    print_exact("read", out, 10);
    write<<<1, THREADS>>>(all);
    for (auto &[format, resource] : arrays) print_exact("written", read_array(resource.res.array.array, format));
    fill_array(arrays[1].resource.res.array.array, WORDS);
    reduce<<<1, THREADS>>>(all.plane);
    print_exact("reduced", read_array(arrays[1].resource.res.array.array, WORDS));

    auto channels = random_values<float>(THREADS * 4, -1.2, 1.2);
    const float specials[] = {NAN, INFINITY, -1e30f, 3e-6f, 1e-43f, -0.0f};
    for (int i = 0; i < 6; i++) channels[i * 4] = specials[i];
    Array<float> colours(channels);
    for (Format format : {Format{"half4", FLOAT, 16, 4},
                          {"float2", FLOAT, 32, 2},
                          {"short", SIGNED, 16, 1},
                          {"uchar2", UNSIGNED, 8, 2},
                          {"unorm8x4", cudaChannelFormatKindUnsignedNormalized8X4, 8, 4},
                          {"snorm16x2", cudaChannelFormatKindSignedNormalized16X2, 16, 2}}) {
        auto line = random_array(format, {THREADS, 0, 0}, flags);
        store_formatted<<<1, THREADS>>>(surface_of(line), (float4 *)colours.data());
        print_exact(format.name, read_array(line.res.array.array, format));
    }

    auto image = random_mipmap({"float2", FLOAT, 32, 2}, {6, 5, 0}, 3);
    rare_forms<<<1, THREADS>>>(texture_of(image, sampling(cudaFilterModeLinear, cudaAddressModeMirror, true)),
                               all.volume, out);
    print_exact("rare forms", out, 12);

    overrun<<<1, 6>>>(all.plane);
    SHOW(cudaDeviceSynchronize());
}
