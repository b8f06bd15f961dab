// Printing from kernels.
// builds: default debug cuda12 rdc
#include "common.h"

__global__ void formats(const char *from_host, double real) {
    char local[] = "local text";
    local[0] = 'L';
    printf("plain, with 100%% and no arguments\n");
    printf("%d %i %u %x %X %o %c|%hd %hu\n", -42, 7, 4000000000u, 0xbeef, 0xbeef, 8, 'z', short(-3),
           (unsigned short)65535);
    printf("%ld %lld %llu %llx %lu\n", -1l << 40, -9000000000000000000ll, ~0ull, 1ull << 63, sizeof(double));
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%#x] [%.3d]\n", 42, 42, 42, 42, 42, 255, 5);
    printf("%f %.2f %10.3f %e %E %g %g %G %a\n", real, float(real), -real, real * 1e20, real, real, 1e-7, 1e-10, 0.75);
    printf("%f %f %g\n", real * 1e308, real * -1e308, -0.0);
    printf("%s, %s, [%12s] [%-6s] [%.3s]\n", "literal", from_host, "right", "left", "truncated");
    printf("%s %p\n", local, (void *)0x1234);
    printf("%c %f %d %lld %c %f\n", 'a', 1.5f, 2, 3ll, 'b', 4.25);
    printf("no newline, ");
    int with_arguments = printf("%d %d, ", 1, 2), without = printf("then ");
    printf("returned %d and %d\n", with_arguments, without);
}

// The barrier gives the lines an order.
__global__ void in_turn() {
    for (int turn = 0; turn < blockDim.x; turn += 13) {
        if (threadIdx.x == turn) printf("thread %d is %s\n", threadIdx.x, turn % 2 ? "odd" : "even");
        __syncthreads();
    }
}

__global__ void chorus() {
    if (threadIdx.x % 16 == 0) printf("the same line from many threads\n");
}

int main() {
    Array<char> text(std::vector<char>{'h', 'o', 's', 't', 0});
    formats<<<1, 1>>>(text, 3.14159265358979);
    CHECK(cudaDeviceSynchronize());
    printf("between launches\n");
    in_turn<<<1, 70>>>();
    chorus<<<2, 40>>>();
    text.read();
    printf("after a blocking copy\n");
}
