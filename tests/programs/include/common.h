// Device arrays, seeded inputs, and ways to print results briefly.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <vector>

// Ends the program if the call fails.
#define CHECK(...)                                                      \
    do {                                                                \
        if (cudaError_t error_ = (__VA_ARGS__)) {                       \
            printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(error_)); \
            exit(1);                                                    \
        }                                                               \
    } while (0)

// Prints what the call returns.
#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))

template <class T>
class Array {
  public:
    explicit Array(size_t count) : count_(count) {
        CHECK(cudaMalloc(&data_, bytes()));
        CHECK(cudaMemset(data_, 0, bytes()));
    }
    Array(const std::vector<T> &values) : Array(values.size()) {
        CHECK(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
        // A copy from pageable memory may still be under way, and not every stream would wait for it.
        CHECK(cudaStreamSynchronize(0));
    }
    Array(const Array &) = delete;
    ~Array() { cudaFree(data_); }

    operator T *() const { return data_; }
    T *data() const { return data_; }
    size_t bytes() const { return count_ * sizeof(T); }

    std::vector<T> read() const {
        CHECK(cudaGetLastError());
        std::vector<T> values(count_);
        CHECK(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
        return values;
    }

  private:
    T *data_;
    size_t count_;
};

__device__ inline int thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

inline uint32_t random_bits() {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32;
}

template <class T>
std::vector<T> random_values(size_t count, double low, double high) {
    std::vector<T> values(count);
    for (T &value : values) value = T(low + (high - low) * 0x1p-32 * random_bits());
    return values;
}

// A hash of the values' bits, with all NaNs alike.
template <class T>
uint32_t digest(const std::vector<T> &values) {
    uint32_t hash = 2166136261u;
    for (T value : values) {
        if constexpr (std::is_floating_point_v<T>)
            if (value != value) value = NAN;
        unsigned char bytes[sizeof value];
        memcpy(bytes, &value, sizeof value);
        for (unsigned char byte : bytes) hash = (hash ^ byte) * 16777619u;
    }
    return hash;
}

// Prints results that must match bit for bit: a digest of all, and the first few.
template <class T>
void print_exact(const char *label, const std::vector<T> &values, size_t shown = 6) {
    printf("%s: %08x", label, digest(values));
    for (size_t i = 0; i < shown && i < values.size(); i++) {
        if constexpr (std::is_floating_point_v<T>)
            printf(" %.9g", values[i] == values[i] ? values[i] : NAN);
        else if constexpr (std::is_integral_v<T>)
            printf(" %lld", (long long)values[i]);
    }
    printf("\n");
}

template <class T>
void print_exact(const char *label, const Array<T> &values, size_t shown = 6) {
    print_exact(label, values.read(), shown);
}

// The runner accepts any number within the tolerance that follows `~`.
inline void print_near(long double value, double tolerance) {
    printf(" %.*Lg~%.1e", tolerance < 1e-7 * fabsl(value) ? 20 : 9, value, tolerance);
}

// Prints results that may differ in their last bits: a weighted mean of all, and a few samples.
template <class T>
void print_close(const char *label, const Array<T> &array, double tolerance) {
    std::vector<T> values = array.read();
    long double sum = 0, magnitude = 0;
    for (size_t i = 0; i < values.size(); i++) sum += values[i] * (1 + i % 7 / 7.0), magnitude += fabsl(values[i]);
    magnitude /= values.size();
    printf("%s:", label);
    print_near(sum / values.size(), tolerance * magnitude);
    for (size_t i = 0; i < values.size(); i += values.size() / 4 + 1)
        print_near(values[i], tolerance * (magnitude + fabsl(values[i])));
    printf("\n");
}
