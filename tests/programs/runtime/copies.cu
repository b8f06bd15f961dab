// Copies and sets between every kind of memory, at odd sizes and offsets, and in two dimensions.
// builds: default cuda12-per-thread
#include "common.h"

using Byte = unsigned char;

__global__ void brighten(Byte *image, size_t pitch, int width) {
    if (threadIdx.x < width) image[blockIdx.x * pitch + threadIdx.x] += blockIdx.x;
}

void between_kinds() {
    constexpr size_t size = 70001;
    auto pageable = random_values<Byte>(size, 0, 256);
    Array<Byte> device(size), second(size);
    Byte *pinned, *managed;
    CHECK(cudaMallocHost(&pinned, size));
    CHECK(cudaMallocManaged(&managed, size));
    CHECK(cudaMemset(pinned, 1, size));
    CHECK(cudaMemset(managed, 2, size));
    Byte *places[] = {pageable.data(), device, pinned, managed, second};
    size_t step = 0;
    for (Byte *to : places) {
        for (Byte *from : places) {
            step++;
            if (to != from) CHECK(cudaMemcpy(to + step * 1001, from + step * 3, step * 1237, cudaMemcpyDefault));
        }
    }
    for (size_t count : {0, 1, 3, 4, 17, 4099}) CHECK(cudaMemsetAsync(device + count * 7 + 1, count, count));
    CHECK(cudaDeviceSynchronize());

    for (Byte *place : places) {
        cudaPointerAttributes attributes;
        CHECK(cudaPointerGetAttributes(&attributes, place + 5));
        std::vector<Byte> contents(size);
        CHECK(cudaMemcpy(contents.data(), place, size, cudaMemcpyDefault));
        printf("type %d, device pointer %d, host pointer %d", attributes.type, attributes.devicePointer == place + 5,
               attributes.hostPointer == place + 5);
        print_exact("", contents, 0);
    }
    CHECK(cudaFree(managed));
    CHECK(cudaFreeHost(pinned));
}

// Pageable memory may be reused as soon as the call returns.
void reuse_of_source() {
    Array<int> device(50);
    for (int i = 0; i < 50; i++) CHECK(cudaMemcpyAsync(device + i, &i, sizeof i, cudaMemcpyHostToDevice));
    print_exact("reused source", device);
}

void pitched() {
    constexpr int width = 77, height = 31;
    auto host = random_values<Byte>(100 * height, 0, 200);
    Byte *image;
    size_t pitch;
    CHECK(cudaMallocPitch(&image, &pitch, width, height));
    printf("pitch %zu\n", pitch);
    CHECK(cudaMemcpy2D(image, pitch, host.data() + 3, 100, width, height, cudaMemcpyHostToDevice));
    CHECK(cudaMemset2D(image + 5 * pitch + 9, pitch, 0xab, 21, 7));
    brighten<<<height, 128>>>(image, pitch, width);
    Array<Byte> tight(width * height);
    CHECK(cudaMemcpy2DAsync(tight, width, image, pitch, width, height, cudaMemcpyDeviceToDevice));
    CHECK(cudaMemcpy2D(host.data() + 11, 90, image + pitch + 1, pitch, 1, 30, cudaMemcpyDeviceToHost));
    print_exact("packed", tight);
    print_exact("one column", host);
    SHOW(cudaMemcpy2D(image, 10, host.data(), 100, 20, 2, cudaMemcpyHostToDevice));
    CHECK(cudaFree(image));
}

int main() {
    between_kinds();
    reuse_of_source();
    pitched();
}
