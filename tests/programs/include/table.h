// Evaluates expressions of `a`, `b` and `c` on the device, one kernel each, over edge values and noise.
#pragma once

#include <limits>

#include "common.h"

template <class T>
struct Operands {
    T a, b, c;
};

template <class T, class Result, class Function>
__global__ void evaluate_each(Result *results, const Operands<T> *operands, int count, Function function) {
    int i = thread_index();
    if (i < count) results[i] = function(operands[i].a, operands[i].b, operands[i].c);
}

template <class Result, class T, class Function>
std::vector<Result> evaluate(const std::vector<Operands<T>> &operands, Function function) {
    int count = operands.size();
    Array<Result> results(count);
    Array<Operands<T>> on_device(operands);
    evaluate_each<<<(count + 95) / 96, 96>>>(results.data(), on_device.data(), count, function);
    return results.read();
}

// Needs `T` and `operands` in scope.
#define EVALUATE(Result, ...) evaluate<Result>(operands, [] __device__(T a, T b, T c) { return Result(__VA_ARGS__); })
#define EXACT(Result, ...) print_exact(#__VA_ARGS__, EVALUATE(Result, __VA_ARGS__), 0)

// Every pair of edge values, then noise.
template <class T, class Noise>
std::vector<Operands<T>> make_operands(const std::vector<T> &edges, Noise noise) {
    std::vector<Operands<T>> operands;
    for (T a : edges)
        for (T b : edges) operands.push_back({a, b, edges[random_bits() % edges.size()]});
    for (int i = 0; i < 300; i++) operands.push_back({noise(), noise(), noise()});
    return operands;
}

template <class T>
std::vector<Operands<T>> integer_operands() {
    using Limits = std::numeric_limits<T>;
    return make_operands<T>({0, 1, 2, 7, 31, 32, 63, 64, T(-1), T(-2), T(-128), Limits::min(), Limits::max()}, [] {
        uint64_t high = random_bits(), bits = high << 32 | random_bits();
        return T(int64_t(bits) >> random_bits() % 64);
    });
}

template <class T>
std::vector<Operands<T>> float_operands() {
    using Limits = std::numeric_limits<T>;
    T least = Limits::min(), infinity = Limits::infinity();
    std::vector<T> edges = {0, -T(0), 1, -1, 0.5, 1.5, -2.5, 3, 0x1p31, -0x1p63, 65520, T(0.1)};
    edges.insert(edges.end(), {least, Limits::denorm_min(), -least / 3, Limits::max(), infinity, -infinity, NAN});
    return make_operands(edges, [] {
        double fraction = int32_t(random_bits()) * 0x1p-31;
        fraction += random_bits() * 0x1p-63;
        return T(std::ldexp(fraction, int(random_bits() % 48) - 20));
    });
}
