// Arrays of seeded texels, and objects over them.
#pragma once

#include <algorithm>

#include "common.h"

struct Format {
    const char *name;
    cudaChannelFormatKind kind;
    int bits, channels;
    bool as_fraction = false, srgb = false;

    cudaChannelFormatDesc descriptor() const {
        return cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 2 ? bits : 0,
                                     kind);
    }
    size_t size() const { return bits / 8 * channels; }
};

// Floats have both signs and exponents close enough to matter to each other, and now and then any bits at all.
inline std::vector<unsigned char> random_texels(const Format &format, size_t count) {
    std::vector<unsigned char> bytes(count * format.size());
    for (size_t at = 0; at < bytes.size(); at += format.bits / 8) {
        const uint32_t specials[] = {0, 0x80000000, 0x7f800000, 0xff800000, 0x7fc00001, 0x00012345, 0x80812345};
        uint32_t bits = random_bits(), choice = random_bits() % 200;
        if (format.kind == cudaChannelFormatKindFloat && format.bits == 32)
            bits = choice < 7 ? specials[choice] : (bits & 0x87ffffff) | 0x38000000;
        memcpy(&bytes[at], &bits, format.bits / 8);
    }
    return bytes;
}

inline void copy_array(cudaArray_t array, void *host, size_t row_bytes, cudaExtent extent, cudaMemcpyKind kind) {
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1));
    bool to_array = kind == cudaMemcpyHostToDevice;
    (to_array ? copy.dstArray : copy.srcArray) = array;
    (to_array ? copy.srcPtr : copy.dstPtr) = make_cudaPitchedPtr(host, row_bytes, extent.width, copy.extent.height);
    copy.kind = kind;
    CHECK(cudaMemcpy3D(&copy));
}

inline cudaExtent extent_of(cudaArray_t array) {
    cudaExtent extent;
    CHECK(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
    return extent;
}

inline size_t texel_count(cudaExtent extent) {
    return extent.width * std::max<size_t>(extent.height, 1) * std::max<size_t>(extent.depth, 1);
}

inline void fill_array(cudaArray_t array, const Format &format) {
    cudaExtent extent = extent_of(array);
    auto texels = random_texels(format, texel_count(extent));
    copy_array(array, texels.data(), extent.width * format.size(), extent, cudaMemcpyHostToDevice);
}

inline std::vector<unsigned char> read_array(cudaArray_t array, const Format &format) {
    cudaExtent extent = extent_of(array);
    std::vector<unsigned char> texels(texel_count(extent) * format.size());
    copy_array(array, texels.data(), extent.width * format.size(), extent, cudaMemcpyDeviceToHost);
    return texels;
}

inline cudaResourceDesc random_array(const Format &format, cudaExtent extent, unsigned flags = 0) {
    cudaChannelFormatDesc channels = format.descriptor();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    CHECK(cudaMalloc3DArray(&resource.res.array.array, &channels, extent, flags));
    fill_array(resource.res.array.array, format);
    return resource;
}

inline cudaResourceDesc random_mipmap(const Format &format, cudaExtent extent, unsigned levels, unsigned flags = 0) {
    cudaChannelFormatDesc channels = format.descriptor();
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &channels, extent, levels, flags));
    for (unsigned level = 0; level < levels; level++) {
        cudaArray_t array;
        CHECK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
        fill_array(array, format);
    }
    return resource;
}

inline cudaTextureObject_t texture_of(const cudaResourceDesc &resource, const cudaTextureDesc &settings,
                                      const cudaResourceViewDesc *view = nullptr) {
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &settings, view));
    return texture;
}

inline cudaSurfaceObject_t surface_of(const cudaResourceDesc &resource) {
    cudaSurfaceObject_t surface;
    CHECK(cudaCreateSurfaceObject(&surface, &resource));
    return surface;
}

inline cudaTextureDesc sampling(cudaTextureFilterMode filter, cudaTextureAddressMode mode, bool normalized = false,
                                cudaTextureReadMode read = cudaReadModeElementType) {
    cudaTextureDesc settings = {{mode, mode, mode}, filter, read};
    settings.normalizedCoords = normalized;
    return settings;
}
