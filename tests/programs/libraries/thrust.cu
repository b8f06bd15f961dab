// Thrust's everyday algorithms.
// builds: default
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/random.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include "common.h"

template <class T>
void print(const char *label, const thrust::device_vector<T> &values) {
    std::vector<T> host(values.size());
    thrust::copy(values.begin(), values.end(), host.begin());
    print_exact(label, host);
}

struct Draw {
    __device__ int operator()(int i) const {
        thrust::minstd_rand engine;
        engine.discard(i);
        return engine() % 2000 - 1000;
    }
};

struct ByLastDigit {
    __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

struct IsEven {
    __device__ bool operator()(int x) const { return x % 2 == 0; }
};

int main() {
    constexpr int n = 30000;
    thrust::device_vector<int> keys(n), order(n), results(n), counts(n);
    thrust::tabulate(keys.begin(), keys.end(), Draw());
    print("drawn", keys);
    printf("sum %d\n", thrust::reduce(keys.begin(), keys.end()));
    printf("squares %.0f\n", thrust::inner_product(keys.begin(), keys.end(), keys.begin(), 0.0));
    printf("largest at %td\n", thrust::max_element(keys.begin(), keys.end()) - keys.begin());

    thrust::inclusive_scan(keys.begin(), keys.end(), results.begin());
    print("scan", results);
    results.erase(thrust::copy_if(keys.begin(), keys.end(), results.begin(), IsEven()), results.end());
    print("even", results);
    thrust::stable_sort(results.begin(), results.end(), ByLastDigit());
    print("merge sort", results);

    thrust::sequence(order.begin(), order.end());
    thrust::stable_sort_by_key(keys.begin(), keys.end(), order.begin());
    print("radix sort", order);
    thrust::lower_bound(keys.begin(), keys.end(), results.begin(), results.end(), order.begin());
    print("search", order);
    thrust::reduce_by_key(keys.begin(), keys.end(), thrust::make_constant_iterator(1), order.begin(), counts.begin());
    print("run lengths", counts);
}
