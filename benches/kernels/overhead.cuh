// Next to no work, so that the launch is what gets timed.

__global__ void count(GLOBAL unsigned *counter) {
    if (global_x() == 0) *counter += 1;
}
