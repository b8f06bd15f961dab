// Every format with every geometry, under seeded settings. All results have NVIDIA's bits, NaNs included.
// builds: default
#include "textures.h"

constexpr int THREADS = 64;

struct Input {
    float x, y, z, level;
    int layer;
};

enum Geometry { LINE, PLANE, LAYERS, LINES, VOLUME, CUBES, GATHER };

template <Geometry geometry>
__global__ void fetch(cudaTextureObject_t texture, const Input *inputs, uint4 *results) {
    auto [x, y, z, level, layer] = inputs[threadIdx.x];
    uint4 &result = results[threadIdx.x];
    // The type converts nothing, so one kernel serves all formats.
    if (geometry == LINE) result = tex1D<uint4>(texture, x);
    if (geometry == PLANE) result = tex2D<uint4>(texture, x, y);
    if (geometry == LAYERS) result = tex2DLayeredLod<uint4>(texture, x, y, layer, level);
    if (geometry == LINES) result = tex1DLayered<uint4>(texture, x, layer);
    if (geometry == VOLUME) result = tex3D<uint4>(texture, x, y, z);
    if (geometry == CUBES) result = texCubemapLayeredLod<uint4>(texture, x, y, z, layer, level);
    if (geometry == GATHER) result = tex2Dgather<uint4>(texture, x, y, 0);
}

const auto UNSIGNED = cudaChannelFormatKindUnsigned, SIGNED = cudaChannelFormatKindSigned,
           FLOAT = cudaChannelFormatKindFloat;
const Format FORMATS[] = {
    {"float", FLOAT, 32, 1},
    {"float4", FLOAT, 32, 4},
    {"half2", FLOAT, 16, 2},
    {"half4", FLOAT, 16, 4},
    {"uchar fraction", UNSIGNED, 8, 1, true},
    {"uchar4 fraction", UNSIGNED, 8, 4, true},
    {"char2 fraction", SIGNED, 8, 2, true},
    {"ushort fraction", UNSIGNED, 16, 1, true},
    {"short4 fraction", SIGNED, 16, 4, true},
    {"srgb2", UNSIGNED, 8, 2, true, true},
    {"srgb4", UNSIGNED, 8, 4, true, true},
    {"char4", SIGNED, 8, 4},
    {"ushort2", UNSIGNED, 16, 2},
    {"int2", SIGNED, 32, 2},
};

float uniform(float low, float high) {
    return random_values<float>(1, low, high)[0];
}

cudaTextureDesc random_settings(const Format &format, bool linear, bool normalized) {
    bool filters = format.kind == FLOAT || format.as_fraction;
    cudaTextureDesc settings = {};
    for (auto &mode : settings.addressMode) mode = cudaTextureAddressMode(random_bits() % 4);
    for (float &channel : settings.borderColor) channel = uniform(-1.2, 1.2);
    settings.filterMode = cudaTextureFilterMode(filters && linear);
    settings.mipmapFilterMode = cudaTextureFilterMode(filters && random_bits() % 4 > 0);
    settings.readMode = format.as_fraction ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    settings.sRGB = format.srgb;
    settings.normalizedCoords = normalized;
    settings.mipmapLevelBias = uniform(-0.5, 0.5);
    settings.minMipmapLevelClamp = uniform(-1, 0.5);
    settings.maxMipmapLevelClamp = uniform(1.5, 3);
    return settings;
}

std::vector<Input> random_inputs(Geometry geometry, float scale) {
    const float specials[] = {NAN, INFINITY, -INFINITY, -0.0f, -1e-40f, -1e-9f, 1, -3e9f, 1e30f, 70000.3f};
    std::vector<Input> inputs(THREADS);
    for (Input &input : inputs) {
        float *coordinates[] = {&input.x, &input.y, &input.z};
        for (float *x : coordinates) {
            uint32_t choice = random_bits() % 120;
            *x = geometry == CUBES ? uniform(-1, 1) : choice < 10 ? specials[choice] : uniform(-1.2, 2.2) * scale;
        }
        // NVIDIA's code divides by the largest component approximately, which is exact for a power of two.
        if (geometry == CUBES) *coordinates[random_bits() % 3] = random_bits() % 2 ? 1 : -1;
        input.level = uniform(-0.5, 2.5);
        input.layer = random_bits() % 5 - 1;
    }
    return inputs;
}

template <Geometry geometry>
void test(const char *name, cudaExtent extent, unsigned flags = 0) {
    bool mipmapped = geometry == LAYERS || geometry == CUBES;
    Array<uint4> results(THREADS);
    for (const Format &format : FORMATS) {
        auto resource = mipmapped ? random_mipmap(format, extent, 3, flags) : random_array(format, extent, flags);
        printf("%s of %s:", name, format.name);
        for (int variant = 0; variant < 3; variant++) {
            bool normalized = mipmapped || random_bits() % 3 > 0;
            cudaTextureDesc settings = random_settings(format, variant > 0, normalized);
            settings.seamlessCubemap = geometry == CUBES && variant == 2;
            cudaTextureObject_t texture = texture_of(resource, settings);
            Array<Input> inputs(random_inputs(geometry, normalized ? 1 : 6));
            fetch<geometry><<<1, THREADS>>>(texture, inputs, results);
            printf(" %08x", digest(results.read()));
            CHECK(cudaDestroyTextureObject(texture));
        }
        printf("\n");
    }
}

int main() {
    test<PLANE>("2D", {7, 5, 0});
    test<LINE>("1D", {9001, 0, 0});
    test<GATHER>("gather", {6, 5, 0}, cudaArrayTextureGather);
    test<LAYERS>("layered 2D mipmap", {11, 6, 3}, cudaArrayLayered);
    test<LINES>("layered 1D", {7, 0, 3}, cudaArrayLayered);
    test<VOLUME>("3D", {7, 5, 6});
    test<CUBES>("layered cube mipmap", {6, 6, 12}, cudaArrayLayered | cudaArrayCubemap);
}
