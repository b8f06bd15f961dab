// Kernels from Triton, CuPy and Warp, launched as those tools would. The scripts in generators/ write their PTX.
#include <cuda_fp16.h>

#include <filesystem>
#include <fstream>

#include "cuda.h"

// The file's first line is a comment with the kernel's name, its block size and its dynamic shared size.
template <class... Arguments>
static void launch_ptx(Workload &w, const std::string &name, dim3 grid, const Arguments &...arguments) {
    auto path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("ptx") / (name + ".ptx");
    std::string comment, entry;
    unsigned threads, shared;
    if (!(std::ifstream(path) >> comment >> entry >> threads >> shared))
        throw std::runtime_error("cannot read " + path.string());
    cudaLibrary_t library;
    cudaKernel_t kernel;
    check(cudaLibraryLoadFromFile(&library, path.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    check(cudaLibraryGetKernel(&kernel, library, entry.c_str()));
    w.steps.push_back([=, values = std::array{Workload::argument(arguments)...}]() mutable {
        std::array<void *, sizeof...(arguments)> pointers;
        std::transform(values.begin(), values.end(), pointers.begin(), [](auto &value) { return value.data(); });
        check(cudaLaunchKernel(kernel, grid, threads, pointers.data(), shared));
    });
}

// Triton appends two pointers to scratch memory, which these kernels do not use.
template <class... Arguments>
static void launch_triton(Workload &w, const char *name, dim3 grid, const Arguments &...arguments) {
    launch_ptx(w, name, grid, arguments..., nullptr, nullptr);
}

WORKLOAD(triton_norm, "Triton") {
    int rows = w.pick(16, 2048, 1 << 15), width = 1024;
    auto &in = w.random<float>(rows * width, -1, 3), &gain = w.random<float>(width, 0, 2);
    auto &out = w.output<float>(rows * width);
    launch_triton(w, "triton_norm", rows, out, in, gain, width);
    w.expect(out, 1e-5, 1 << 12, [&, width](int i) {
        double mean = 0, square = 0;
        for (int k = i / width * width, end = k + width; k < end; k++) mean += in[k], square += in[k] * in[k];
        mean /= width;
        return (in[i] - mean) / std::sqrt(square / width - mean * mean + 1e-5) * gain[i % width];
    });
}

WORKLOAD(triton_sort, "Triton") {
    int rows = w.pick(16, 1024, 1 << 15), width = 512;
    auto &in = w.random<int>(rows * width, -1e9, 1e9), &out = w.output<int>(rows * width);
    launch_triton(w, "triton_sort", rows, out, in);
    w.expect(out, 0, 1 << 12, [&, width](int i) {
        auto row = in.host.begin() + i / width * width;
        std::nth_element(row, row + i % width, row + width);
        return in[i];
    });
}

WORKLOAD(triton_matmul, "matrix") {
    int n = w.pick(128, 512, 4096);
    auto &a = w.random<half>(n * n, -1, 1), &b = w.random<half>(n * n, -1, 1);
    auto &c = w.output<float>(n * n);
    launch_triton(w, "triton_matmul", dim3(n / 128, n / 128), c, a, b, n);
    expect_product(w, c, a, b, n, false);
}

template <int Dimensions>
struct CupyArray {
    void *data;
    ptrdiff_t size, shape[Dimensions], strides[Dimensions];
};

template <int Dimensions>
struct CupyIndexer {
    ptrdiff_t size, shape[Dimensions], index[Dimensions];
};

WORKLOAD(cupy_broadcast, "CuPy") {
    int rows = w.pick(32, 2048, 1 << 15), width = 1000, n = rows * width;
    auto &in = w.random<float>(n, -3, 3), &bias = w.random<float>(width, -1, 1), &out = w.output<float>(n);
    auto matrix = [=](Array<float> &array, int pitch) {
        return CupyArray<2>{on_device(array), n, {rows, width}, {pitch, 4}};
    };
    launch_ptx(w, "cupy_broadcast", (n + 127) / 128, matrix(in, 4 * width), matrix(bias, 0), matrix(out, 4 * width),
               CupyIndexer<2>{n, {rows, width}});
    w.expect(out, 1e-5, 1 << 16,
             [&, width](int i) { return std::log(std::exp(double(in[i])) + std::exp(double(bias[i % width]))); });
}

WORKLOAD(cupy_argmax, "CuPy") {
    int rows = w.pick(64, 512, 4096), width = w.pick(512, 4096, 8192), n = rows * width, columns_per_block = 1;
    auto &in = w.random<float>(n, 0, 1);
    auto &out = w.output<int64_t>(rows);
    launch_ptx(w, "cupy_argmax", rows, CupyArray<2>{on_device(in), n, {width, rows}, {4, 4 * width}},
               CupyArray<1>{on_device(out), rows, {rows}, {8}}, CupyIndexer<2>{n, {width, rows}},
               CupyIndexer<1>{rows, {rows}}, columns_per_block);
    w.expect(out, 0, everywhere, [&, width](int row) {
        const float *start = &in[row * width];
        return std::max_element(start, start + width) - start;
    });
}

template <int Dimensions>
struct WarpBounds {
    int shape[Dimensions];
    size_t size, threads_per_point = 1;
};

struct WarpArray {
    void *data, *gradient;
    int shape[4], strides[4];
    uint16_t dimensions, flags;
};

WORKLOAD(warp_wave, "Warp") {
    int n = w.pick(128, 1024, 4096);
    auto &now = w.random<float>(n * n, -1, 1), &before = w.random<float>(n * n, -1, 1), &after = w.output<float>(n * n);
    auto grid = [=](Array<float> &array) { return WarpArray{on_device(array), nullptr, {n, n}, {4 * n, 4}, 2}; };
    launch_ptx(w, "warp_wave", n * n / 256, WarpBounds<2>{{n, n}, size_t(n * n)}, grid(after), grid(now), grid(before));
    w.expect(after, 1e-5, 1 << 16, [&, n](int i) {
        auto at = [&](int y, int x) { return double(now[std::clamp(y, 0, n - 1) * n + std::clamp(x, 0, n - 1)]); };
        int y = i / n, x = i % n;
        return now[i] - before[i] + 0.25 * (at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1));
    });
}

WORKLOAD(warp_springs, "Warp") {
    // Each point has springs to eight others, further along.
    int n = w.pick(1 << 12, 1 << 17, 1 << 22);
    std::vector<int> ends(8 * n);
    for (int i = 0; i < 8 * n; i++) ends[i] = (i / 8 + 1 + w.random_bits() % 512) % n;
    auto &others = w.upload(std::move(ends));
    auto &points = w.random<float>(3 * n, 0, 1), &forces = w.output<float>(3 * n);
    auto vectors = [=](Array<float> &array) { return WarpArray{on_device(array), nullptr, {n}, {12}, 1}; };
    launch_ptx(w, "warp_springs", n / 256, WarpBounds<1>{{n}, size_t(n)}, vectors(forces), vectors(points),
               WarpArray{on_device(others), nullptr, {n, 8}, {32, 4}, 2});
    w.expect(forces, 1e-4, 1 << 14, [&](int i) {
        double force = 0;
        for (int spring = i / 3 * 8; spring < i / 3 * 8 + 8; spring++) {
            auto along = [&](int axis) { return double(points[3 * others[spring] + axis]) - points[i / 3 * 3 + axis]; };
            force += along(i % 3) * (1 - 0.5 / std::hypot(along(0), along(1), along(2)));
        }
        return force;
    });
}
