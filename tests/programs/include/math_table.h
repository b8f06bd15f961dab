// Compares functions that are built on approximate instructions, and so may differ in their last bits.
#pragma once

#include "table.h"

template <class T>
std::vector<Operands<T>> operands_between(double low, double high) {
    auto values = random_values<T>(3 * 64, low, high);
    std::vector<Operands<T>> operands;
    for (size_t i = 0; i < values.size(); i += 3) operands.push_back({values[i], values[i + 1], values[i + 2]});
    return operands;
}

template <class T>
std::vector<Operands<T>> special_operands() {
    std::vector<Operands<T>> operands;
    std::vector<T> specials = {0, -T(0), INFINITY, -INFINITY, NAN, 0.75, -1.25};
    for (T a : specials)
        for (T b : specials) operands.push_back({a, b, 1});
    return operands;
}

// A digest of each value's sign and class.
template <class T>
uint32_t class_digest(const std::vector<T> &values) {
    std::vector<int> classes;
    for (T value : values) classes.push_back(value != value ? -1 : std::fpclassify(value) * 2 + std::signbit(value));
    return digest(classes);
}

// Prints the mean of a measure in which an error of one ulp has about the same weight at any magnitude.
// Near a function's zeros only absolute error is bounded; `floor` is where that takes over.
template <class T>
void print_mean(const std::vector<T> &values, double ulps, double floor) {
    long double sum = 0;
    for (T value : values) sum += asinhl(value / (long double)floor);
    print_near(sum / values.size(), ulps * std::numeric_limits<T>::epsilon());
}

template <class T, class Function>
void print_function(const char *label, double low, double high, double ulps, double floor, Function function) {
    printf("%s on [%g, %g]: %08x", label, low, high, class_digest(evaluate<T>(special_operands<T>(), function)));
    print_mean(evaluate<T>(operands_between<T>(low, high), function), ulps, floor);
    printf("\n");
}

// Need `T` in scope.
#define WITHIN(ulps, floor, low, high, ...) \
    print_function<T>(#__VA_ARGS__, low, high, ulps, floor, [] __device__(T a, T b, T c) { return T(__VA_ARGS__); })
#define RELATIVE(...) WITHIN(2, 1e-30, __VA_ARGS__)
#define ABSOLUTE(...) WITHIN(4, 1, __VA_ARGS__)
