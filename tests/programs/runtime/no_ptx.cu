// A binary with machine code for another GPU alone: its launches fail, and the rest works.
// builds: no-ptx
// our remark: PTX
#include "common.h"

__global__ void mark(int *out) {
    *out = 1;
}

int main() {
    Array<int> out(1);
    for (int attempt = 0; attempt < 2; attempt++) {
        mark<<<1, 1>>>(out);
        printf("launch: %d\n", cudaGetLastError());
    }
    print_exact("memory", out);
}
