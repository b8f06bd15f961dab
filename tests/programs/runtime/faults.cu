// A kernel that traps or stores through null leaves a sticky error, and the process lives on.
// builds: default cuda12
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

__global__ void trap_in_one_thread(int *out) {
    if (thread_index() == 100) __trap();
    __syncthreads();
    out[thread_index()] = 1;
}

__global__ void store(int *out) {
    out[thread_index()] = 1;
}

// A fault spoils the process for CUDA, so each gets its own.
void in_child(const char *label, void launch(int *)) {
    printf("-- %s\n", label);
    fflush(stdout);
    if (fork() == 0) {
        Array<int> out(256);
        launch(out);
        SHOW(cudaDeviceSynchronize());
        void *pointer;
        SHOW(cudaGetLastError());
        SHOW(cudaMalloc(&pointer, 4));
        SHOW(cudaStreamQuery(0));
        store<<<1, 1>>>(out);
        SHOW(cudaGetLastError());
        exit(0);
    }
    int status;
    wait(&status);
    printf("status %d\n", status);
}

int main() {
    in_child("trap", [](int *out) { trap_in_one_thread<<<4, 64>>>(out); });
    in_child("null", [](int *) { store<<<4, 64>>>(nullptr); });
}
