// Module-level variables: constant, device and managed, with initializers and access from the host.
// builds: default cuda12-shared rdc debug
#include "common.h"

struct Material {
    char name[6];
    double density;
    short grade;
};

__constant__ float weights[5];
__constant__ Material materials[] = {{"oak", 0.75, -3}, {"iron", 7.875, 12}, {"cork", 0.25, 1}};
__device__ int zeroed[1000];
__device__ long long total = -5;
__device__ int table[6] = {10, 20, 30};
__device__ int *cursor = &table[2];
__device__ const char *words[] = {"zero", "one", "two"};
__managed__ int visits = 7;
__managed__ double history[4] = {0.5};

__device__ int next_ticket() {
    static int ticket = 100;
    return atomicAdd(&ticket, 1);
}

__global__ void use_all(float *out) {
    static const unsigned char squares[] = {0, 1, 4, 9, 16, 25, 36, 49};
    int t = threadIdx.x;
    const Material &material = materials[t % 3];
    out[t] = weights[t % 5] + material.density + material.grade + material.name[t % 4] + zeroed[t * 31] +
             cursor[-(t % 3)] + words[t % 3][t % 2] + squares[t % 8];
    atomicAdd((unsigned long long *)&total, next_ticket());
    atomicAdd(&visits, 1);
    if (t < 3) history[t + 1] += history[0] * t;
}

void report(const Array<float> &out) {
    long long sum;
    print_exact("out", out);
    CHECK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
    CHECK(cudaDeviceSynchronize());
    printf("total %lld, visits %d, history %g %g\n", sum, visits, history[2], history[3]);
}

int main() {
    printf("before any call: %d %g\n", visits, history[0]);
    Array<float> out(32);
    use_all<<<1, 32>>>(out);
    report(out);

    float fresh[] = {1000, 2000, 3000};
    CHECK(cudaMemcpyToSymbol(weights, fresh, sizeof fresh, 2 * sizeof(float)));
    int *address, *pointee;
    size_t size;
    CHECK(cudaGetSymbolAddress((void **)&address, zeroed));
    CHECK(cudaGetSymbolSize(&size, zeroed));
    CHECK(cudaMemset(address, 1, 2));
    CHECK(cudaMemcpyFromSymbol(&pointee, cursor, sizeof pointee));
    CHECK(cudaGetSymbolAddress((void **)&address, table));
    printf("size %zu, cursor at element %td\n", size, pointee - address);
    visits *= 2, history[0] = 8;
    use_all<<<1, 32>>>(out);
    report(out);

    SHOW(cudaMemcpyToSymbol(weights, fresh, sizeof fresh, 3 * sizeof(float)));
    SHOW(cudaGetSymbolSize(&size, fresh));
}
