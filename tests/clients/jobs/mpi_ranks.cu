// Two ranks, each with the one device that it can see, pass device memory to each other.
#include <mpi-ext.h>
#include <mpi.h>

#include <cstdio>
#include <cstring>
#include <vector>

static int rank;

static void expect(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "rank %d: wrong: %s\n", rank, what);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

#define CHECK(call) expect((call) == cudaSuccess, #call)

__global__ void ramp(int *values, int count, int slope) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) values[index] = slope * index;
}

static int *new_ramp(int count, int slope) {
    int *values;
    CHECK(cudaMalloc(&values, count * sizeof(int)));
    ramp<<<(count + 255) / 256, 256>>>(values, count, slope);
    CHECK(cudaDeviceSynchronize());
    return values;
}

static bool is_ramp(const int *values, int count, int slope) {
    std::vector<int> copy(count);
    CHECK(cudaMemcpy(copy.data(), values, count * sizeof(int), cudaMemcpyDefault));
    for (int index = 0; index < count; index++) {
        if (copy[index] != slope * index) return false;
    }
    return true;
}

static void check_devices_differ() {
    int count;
    cudaDeviceProp properties;
    cudaUUID_t uuids[2];
    CHECK(cudaGetDeviceCount(&count));
    CHECK(cudaGetDeviceProperties(&properties, 0));
    MPI_Allgather(&properties.uuid, sizeof *uuids, MPI_BYTE, uuids, sizeof *uuids, MPI_BYTE, MPI_COMM_WORLD);
    expect(count == 1 && memcmp(&uuids[0], &uuids[1], sizeof *uuids) != 0, "a device of its own");
}

// Open MPI copies a small message through the host, and opens the sender's memory for a large one.
static void exchange(int count) {
    int other = 1 - rank, *own = new_ramp(count, 1 + rank), *received = new_ramp(count, 0);
    MPI_Sendrecv(own, count, MPI_INT, other, 0, received, count, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    expect(is_ramp(received, count, 1 + other), "an exchange");
    MPI_Allreduce(own, received, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    expect(is_ramp(received, count, 3), "a sum");
    MPI_Bcast(own, count, MPI_INT, 1, MPI_COMM_WORLD);
    expect(is_ramp(own, count, 2), "a broadcast");
    std::vector<int> host(count);
    MPI_Sendrecv(own, count, MPI_INT, other, 0, host.data(), count, MPI_INT, other, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    expect(is_ramp(host.data(), count, 2), "a message to the host");
    CHECK(cudaFree(own));
    CHECK(cudaFree(received));
}

int main(int argc, char **argv) {
    CHECK(cudaSetDevice(0));
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    expect(MPIX_Query_cuda_support(), "Open MPI finds CUDA");
    check_devices_differ();
    for (int count : {10, 100000, 100000, 2000000}) exchange(count);
    MPI_Finalize();
    if (rank == 0) puts("all results match");
}
