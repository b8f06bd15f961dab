// Indirect calls: tables of functions, a pointer that travels through the host, and virtual methods.
// builds: default debug cuda12 rdc
#include <new>

#include "common.h"

using Operation = int (*)(int, int);

__device__ int add(int a, int b) {
    return a + b;
}
__device__ int multiply(int a, int b) {
    return a * b;
}
__device__ int gcd(int a, int b) {
    while (b) {
        int rest = a % b;
        a = b, b = rest;
    }
    return a;
}

__device__ Operation operations[] = {add, multiply, gcd};
__constant__ Operation chosen = gcd;

__global__ void dispatch(int *out, Operation from_host) {
    __shared__ Operation by_lane[32];
    int t = threadIdx.x;
    if (t < 32) by_lane[t] = t % 5 ? operations[t % 3] : nullptr;
    __syncthreads();
    Operation mine = by_lane[t * 7 % 32];
    out[t] = (mine ? mine(t, 12) : -1) + 1000 * from_host(t, 3) + 1000000 * chosen(t, 18) + (mine == from_host);
}

struct Shape {
    int id;
    __device__ explicit Shape(int id) : id(id) {}
    __device__ virtual float area() const = 0;
    __device__ virtual int corners() const { return 0; }
};

struct Scalable {
    __device__ virtual void scale(float factor) = 0;
};

struct Disc : Shape, Scalable {
    float radius;
    __device__ explicit Disc(int id) : Shape(id), radius(id) {}
    __device__ float area() const override { return 3 * radius * radius; }
    __device__ void scale(float factor) override { radius *= factor; }
};

struct Box : Shape, Scalable {
    float width, height = 2;
    __device__ explicit Box(int id) : Shape(id), width(id) {}
    __device__ float area() const override { return width * height; }
    __device__ int corners() const override { return 4; }
    __device__ void scale(float factor) override { width *= factor, height *= factor; }
};

struct Slot {
    Shape *shape;
    Scalable *scalable;
    alignas(8) char storage[48];
};

template <class T>
__device__ void construct(Slot &slot, int id) {
    T *object = new (slot.storage) T(id);
    slot.shape = object, slot.scalable = object;
}

// Objects are made by one kernel and used by another.
__global__ void create(Slot *slots) {
    int t = threadIdx.x;
    t % 3 ? construct<Disc>(slots[t], t) : construct<Box>(slots[t], t);
}

__global__ void measure(int *out, Slot *slots) {
    Slot &slot = slots[threadIdx.x];
    slot.scalable->scale(2);
    out[threadIdx.x] = slot.shape->area() * 10 + slot.shape->corners();
}

int main() {
    Array<int> out(48);
    Operation from_host;
    CHECK(cudaMemcpyFromSymbol(&from_host, operations, sizeof from_host, sizeof from_host));
    dispatch<<<1, 48>>>(out, from_host);
    print_exact("table", out);

    Array<Slot> slots(48);
    create<<<1, 48>>>(slots);
    measure<<<1, 48>>>(out, slots);
    print_exact("virtual", out);
}
