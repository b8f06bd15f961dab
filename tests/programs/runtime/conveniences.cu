// Runtime calls that everyday programs reach for beyond the basics.
// builds: default cuda12-sm80
#include "common.h"

__global__ void count_up(int *out, int start) {
    out[thread_index()] += start + thread_index();
}

__global__ void wait_for_clock(int *out) {
    long long start = clock64();
    while (clock64() - start < 2000) __nanosleep(100);
    *out = 1;
}

void managed_hints() {
    int *managed;
    CHECK(cudaMallocManaged(&managed, 4096 * sizeof(int)));
    memset(managed, 0, 4096 * sizeof(int));
    count_up<<<32, 128>>>(managed, 5);
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    SHOW(cudaStreamAttachMemAsync(stream, managed));
    count_up<<<32, 128, 0, stream>>>(managed, 5);
    CHECK(cudaStreamSynchronize(stream));
    print_exact("managed", std::vector<int>(managed, managed + 4096));
}

void registered_memory() {
    std::vector<int> host(5000, 7);
    Array<int> device(5000);
    SHOW(cudaHostRegister(host.data(), device.bytes(), cudaHostRegisterDefault));
    CHECK(cudaMemcpyAsync(device, host.data(), device.bytes(), cudaMemcpyHostToDevice));
    count_up<<<50, 100>>>(device, 1);
    CHECK(cudaMemcpyAsync(host.data(), device, device.bytes(), cudaMemcpyDeviceToHost));
    CHECK(cudaDeviceSynchronize());
    SHOW(cudaHostUnregister(host.data()));
    print_exact("registered", host);
}

void volumes() {
    cudaExtent extent = make_cudaExtent(10 * sizeof(int), 6, 4);
    cudaPitchedPtr volume;
    CHECK(cudaMalloc3D(&volume, extent));
    CHECK(cudaMemset3D(volume, 1, extent));
    std::vector<int> host(12 * 7 * 5);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = volume, copy.extent = extent, copy.kind = cudaMemcpyDeviceToHost;
    copy.dstPtr = make_cudaPitchedPtr(host.data(), 12 * sizeof(int), 12, 7), copy.dstPos = make_cudaPos(4, 1, 1);
    SHOW(cudaMemcpy3D(&copy));
    print_exact("volume", host, 0);
}

int main() {
    managed_hints();
    registered_memory();
    volumes();

    Array<int> out(1);
    wait_for_clock<<<1, 1>>>(out);
    print_exact("clock", out);

    cudaStreamCaptureStatus capturing;
    int can_access;
    SHOW(cudaStreamIsCapturing(cudaStreamPerThread, &capturing));
    SHOW(cudaDeviceCanAccessPeer(&can_access, 0, 0));
    SHOW(cudaMemcpyPeer(out, 0, out, 0, 0));
    printf("capturing %d, own peer %d\n", capturing, can_access);
}
