// Results that are made from variables with no value. The argument chooses a kernel.
#include <stdlib.h>

__global__ void add_own(int *out, int n) {
    int own[4]; // declares an array
    for (int i = 0; i < n; i++) own[i] = i + threadIdx.x;
    int sum = 0;
    for (int i = 0; i < 4; i++) sum += own[i]; // adds it up
    out[threadIdx.x] = sum;
}

__global__ void shuffle_too_far(int *out, int) {
    int value = threadIdx.x;
    if (threadIdx.x >= 16) return;
    value += __shfl_down_sync(0xffff, value, 8); // shuffles
    out[threadIdx.x] = value;
}

__device__ int chosen(int n) {
    int choice; // declares a number
    if (threadIdx.x < n) choice = 1;
    return choice + 2; // uses it
}

__global__ void choose(int *out, int n) {
    out[threadIdx.x] = chosen(n);
}

__global__ void fill_bits(int *out, int n) {
    struct {
        unsigned low : 4, high : 4;
    } bits[2];
    bits[n % 2].low = n;
    out[threadIdx.x] = bits[n % 2].low;
}

int main(int, char **arguments) {
    void (*const kernels[])(int *, int) = {add_own, shuffle_too_far, choose, fill_bits};
    int *d_out, out[32];
    cudaMalloc(&d_out, sizeof out);
    cudaMemset(d_out, 0, sizeof out);
    kernels[atoi(arguments[1])]<<<1, 32>>>(d_out, 3);
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    return cudaFree(d_out);
}
