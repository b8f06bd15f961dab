// Textures as programs use them: lookups, image filters, a volume, an environment map and a mipmap chain.
// builds: default cuda12
#include "textures.h"

constexpr int SIDE = 16, PIXELS = SIDE * SIDE;
const dim3 GRID(2, 2), BLOCK(8, 8);
const Format FLOATS = {"float", cudaChannelFormatKindFloat, 32, 1};
const Format COLOURS = {"uchar4", cudaChannelFormatKindUnsigned, 8, 4};

__device__ int2 pixel() {
    return make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
}

// Handles can be stored anywhere, even in 32 bits, and can differ between threads.
__global__ void look_up(const unsigned *tables, float *out) {
    int i = thread_index();
    out[i] = tex1Dfetch<float>(tables[i % 2], i - 3);
}

__global__ void edges(cudaTextureObject_t image, int *out) {
    auto [x, y] = pixel();
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += (2 * dx + dy) * tex2D<unsigned char>(image, x + dx, y + dy);
    out[y * SIDE + x] = sum;
}

__global__ void rotate(cudaTextureObject_t image, float *out) {
    auto [x, y] = pixel();
    float u = x / 16.0f - 0.5f, v = y / 16.0f - 0.5f;
    out[y * SIDE + x] = tex2D<float>(image, fmaf(u, 1.3f, v * 0.75f), fmaf(v, 1.3f, u * -0.75f));
}

__global__ void march(cudaTextureObject_t volume, float *out) {
    auto [x, y] = pixel();
    float brightest = 0;
    for (int step = 0; step < 4; step++)
        brightest = fmaxf(brightest, tex3D<float>(volume, x / 15.0f, y / 15.0f, step * 0.27f));
    out[y * SIDE + x] = brightest;
}

__global__ void reflect(cudaTextureObject_t sky, float4 *out) {
    auto [x, y] = pixel();
    out[y * SIDE + x] = texCubemap<float4>(sky, x * 0.13f - 1, y % 2 ? 1 : -1, y * 0.13f - 1);
}

__global__ void halve(cudaTextureObject_t finer, cudaSurfaceObject_t coarser, float side) {
    auto [x, y] = pixel();
    float4 mean = tex2D<float4>(finer, (x + 0.5f) / side, (y + 0.5f) / side);
    uchar4 colour = make_uchar4(mean.x * 255, mean.y * 255, mean.z * 255, mean.w * 255);
    surf2Dwrite(colour, coarser, x * sizeof colour, y, cudaBoundaryModeZero);
}

__global__ void zoom(cudaTextureObject_t mipmap, float *by_level, float *by_gradient) {
    auto [x, y] = pixel();
    float u = x / 15.0f, v = y / 15.0f;
    by_level[y * SIDE + x] = tex2DLod<float4>(mipmap, u, v, y * 0.3f).y;
    by_gradient[y * SIDE + x] = tex2DGrad<float4>(mipmap, u, v, {u * 0.4f, 0.03f}, {-0.02f, v * 0.3f}).x;
}

void tables() {
    Array<float> numbers(random_values<float>(100, -5, 5)), out(128);
    Array<short> fractions(random_values<short>(90, -32768, 32767));
    cudaResourceDesc first = {cudaResourceTypeLinear}, second = first;
    first.res.linear = {numbers.data(), cudaCreateChannelDesc<float>(), numbers.bytes()};
    second.res.linear = {fractions.data(), cudaCreateChannelDesc<short>(), fractions.bytes()};
    cudaTextureDesc as_fractions = {};
    as_fractions.readMode = cudaReadModeNormalizedFloat;
    Array<unsigned> handles({unsigned(texture_of(first, {})), unsigned(texture_of(second, as_fractions))});
    look_up<<<2, 64>>>(handles, out);
    print_exact("tables", out);
}

void images() {
    cudaResourceDesc pitched = {cudaResourceTypePitch2D};
    auto &rows = pitched.res.pitch2D;
    rows = {nullptr, cudaCreateChannelDesc<unsigned char>(), SIDE - 1, SIDE};
    CHECK(cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, rows.width, rows.height));
    auto grey = random_values<unsigned char>(PIXELS, 0, 256);
    CHECK(cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, grey.data(), SIDE, rows.width, SIDE, cudaMemcpyDefault));
    Array<int> sums(PIXELS);
    edges<<<GRID, BLOCK>>>(texture_of(pitched, {}), sums);
    print_exact("edges", sums);

    auto image = random_array(FLOATS, {13, 10, 0});
    Array<float> wrapped(PIXELS), mirrored(PIXELS);
    for (auto mode : {cudaAddressModeWrap, cudaAddressModeMirror}) {
        cudaTextureObject_t texture = texture_of(image, sampling(cudaFilterModeLinear, mode, true));
        rotate<<<GRID, BLOCK>>>(texture, mode == cudaAddressModeWrap ? wrapped : mirrored);
        CHECK(cudaDeviceSynchronize());
        CHECK(cudaDestroyTextureObject(texture));
    }
    print_exact("wrapped", wrapped);
    print_exact("mirrored", mirrored);
    CHECK(cudaFreeArray(image.res.array.array));
}

void volume_and_sky() {
    auto settings = sampling(cudaFilterModeLinear, cudaAddressModeClamp, true, cudaReadModeNormalizedFloat);
    Array<float> brightest(PIXELS);
    auto densities = random_array({"uchar", cudaChannelFormatKindUnsigned, 8, 1}, {9, 8, 7});
    march<<<GRID, BLOCK>>>(texture_of(densities, settings), brightest);
    print_exact("volume", brightest);

    Array<float4> reflections(PIXELS);
    reflect<<<GRID, BLOCK>>>(texture_of(random_array(COLOURS, {5, 5, 6}, cudaArrayCubemap), settings), reflections);
    print_exact("sky", reflections);
}

void mipmap() {
    constexpr int LEVELS = 5;
    auto settings = sampling(cudaFilterModeLinear, cudaAddressModeClamp, true, cudaReadModeNormalizedFloat);
    auto chain = random_mipmap(COLOURS, {SIDE, SIDE, 0}, LEVELS, cudaArraySurfaceLoadStore);
    for (int level = 1; level < LEVELS; level++) {
        cudaResourceDesc finer = {cudaResourceTypeArray}, coarser = finer;
        CHECK(cudaGetMipmappedArrayLevel(&finer.res.array.array, chain.res.mipmap.mipmap, level - 1));
        CHECK(cudaGetMipmappedArrayLevel(&coarser.res.array.array, chain.res.mipmap.mipmap, level));
        halve<<<1, BLOCK>>>(texture_of(finer, settings), surface_of(coarser), SIDE >> level);
        print_exact("level", read_array(coarser.res.array.array, COLOURS), 4);
    }
    settings.mipmapFilterMode = cudaFilterModeLinear;
    settings.maxMipmapLevelClamp = LEVELS;
    Array<float> by_level(PIXELS), by_gradient(PIXELS);
    zoom<<<GRID, BLOCK>>>(texture_of(chain, settings), by_level, by_gradient);
    print_exact("by level", by_level);
    print_close("by gradient", by_gradient, 2e-3);

    settings.maxAnisotropy = 4;
    zoom<<<GRID, BLOCK>>>(texture_of(chain, settings), by_level, by_gradient);
    print_exact("anisotropic by level", by_level);
    print_close("anisotropic by gradient", by_gradient, 3e-2);
    CHECK(cudaFreeMipmappedArray(chain.res.mipmap.mipmap));
}

int main() {
    tables();
    images();
    volume_and_sky();
    mipmap();
}
