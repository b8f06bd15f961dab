// Random blocks of every compressed format, in arrays of their own and through views of integers.
// builds: default
#include "textures.h"

constexpr int WIDTH = 32, HEIGHT = 16, THREADS = 128;

// Each thread reads one texel of a block, and the blocks in turn.
__global__ void decode(cudaTextureObject_t texture, float4 *texels) {
    int block = threadIdx.x % 32, texel = threadIdx.x * 7 / 3 % 16;
    texels[threadIdx.x] = tex2D<float4>(texture, block % 8 * 4 + texel % 4, block / 8 * 4 + texel / 4);
}

int main() {
    struct {
        const char *name;
        cudaResourceViewFormat view;
        int words;
    } formats[] = {{"BC1", cudaResViewFormatUnsignedBlockCompressed1, 2},
                   {"BC2", cudaResViewFormatUnsignedBlockCompressed2, 4},
                   {"BC3", cudaResViewFormatUnsignedBlockCompressed3, 4},
                   {"BC4", cudaResViewFormatUnsignedBlockCompressed4, 2},
                   {"signed BC4", cudaResViewFormatSignedBlockCompressed4, 2},
                   {"BC5", cudaResViewFormatUnsignedBlockCompressed5, 4},
                   {"signed BC5", cudaResViewFormatSignedBlockCompressed5, 4},
                   {"BC6H", cudaResViewFormatUnsignedBlockCompressed6H, 4},
                   {"signed BC6H", cudaResViewFormatSignedBlockCompressed6H, 4},
                   {"BC7", cudaResViewFormatUnsignedBlockCompressed7, 4}};
    auto settings = sampling(cudaFilterModePoint, cudaAddressModeClamp);
    std::vector<std::pair<const char *, cudaTextureObject_t>> textures;
    for (auto [name, format, words] : formats) {
        const Format blocks = {name, cudaChannelFormatKindUnsigned, 32, words};
        const cudaExtent extent = {WIDTH / 4, HEIGHT / 4, 0};
        auto resource = random_array(blocks, extent);
        auto bytes = random_texels(blocks, 32);
        // A block's first bits choose its mode.
        for (int block = 0; block < 32 && words == 4; block++) {
            unsigned char &first = bytes[block * 16];
            first =
                format == cudaResViewFormatUnsignedBlockCompressed7 ? (first | 1) << block % 9 : (first & 0xe0) | block;
        }
        copy_array(resource.res.array.array, bytes.data(), extent.width * blocks.size(), extent,
                   cudaMemcpyHostToDevice);
        cudaResourceViewDesc view = {format, WIDTH, HEIGHT};
        textures.emplace_back(name, texture_of(resource, settings, &view));
    }

    auto channels = cudaCreateChannelDesc<cudaChannelFormatKindUnsignedBlockCompressed1SRGB>();
    cudaResourceDesc own = {cudaResourceTypeArray};
    CHECK(cudaMallocArray(&own.res.array.array, &channels, WIDTH, HEIGHT));
    auto bytes = random_values<unsigned char>(WIDTH * HEIGHT / 2, 0, 256);
    CHECK(cudaMemcpy2DToArray(own.res.array.array, 0, 0, bytes.data(), WIDTH * 2, WIDTH * 2, HEIGHT / 4,
                              cudaMemcpyHostToDevice));
    settings.sRGB = true;
    settings.readMode = cudaReadModeNormalizedFloat;
    textures.emplace_back("an array of BC1 in sRGB", texture_of(own, settings));

    Array<float4> texels(THREADS);
    for (auto [name, texture] : textures) {
        decode<<<1, THREADS>>>(texture, texels);
        print_exact(name, texels);
    }
}
