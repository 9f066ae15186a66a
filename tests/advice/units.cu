// Work for the tensor cores, the texture units and 16-bit arithmetic, for Nsight Compute to count.
#include <mma.h>

using namespace nvcuda;

enum { BYTES = 8192, SIDE = 64, THREADS = 96, ROUNDS = 3 };

template <class Element, class Total, int m, int n, int k> __global__ void multiply(void *memory) {
    wmma::fragment<wmma::matrix_a, m, n, k, Element, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, m, n, k, Element, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, m, n, k, Total> sum;
    typedef typename decltype(left)::storage_element_type Stored;
    wmma::load_matrix_sync(left, (Stored *)memory, 16);
    wmma::load_matrix_sync(right, (Stored *)memory, 16);
    wmma::fill_fragment(sum, 0);
    for (int round = 0; round < ROUNDS; round++) wmma::mma_sync(sum, left, right, sum);
    wmma::store_matrix_sync((Total *)memory, sum, n, wmma::mem_row_major);
}

// Two warps each make one product of 16 by 8 by 16 halves, and one of 16 by 8 by 16 bytes.
__global__ void multiply_in_registers(unsigned *words) {
    unsigned a = words[threadIdx.x], d[4] = {};
    asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%2,%2,%2}, {%2,%2}, "
        "{%2,%2};"
        : "=r"(d[0]), "=r"(d[1])
        : "r"(a));
    asm("mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%4}, {%4}, "
        "{%0,%1,%2,%3};"
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
        : "r"(a));
    words[threadIdx.x] = d[0] + d[1] + d[2] + d[3];
}

__global__ void fetch(float *out, cudaTextureObject_t texture, int every) {
    if (threadIdx.x % every) return;
    out[threadIdx.x] =
        tex2D<float>(texture, threadIdx.x, 1) + tex2D<float>(texture, 2, threadIdx.x);
}

__global__ void move_row(cudaSurfaceObject_t surface) {
    int x = threadIdx.x * sizeof(float);
    surf2Dwrite(surf2Dread<float>(surface, x, 0), surface, x, 1);
}

template <class T> __global__ void fuse(T *values) {
    T x = values[threadIdx.x];
    for (int round = 0; round < ROUNDS; round++) x = __hfma(x, x, x);
    values[threadIdx.x] = x;
}

__global__ void fuse_pairs(__half2 *values) {
    __half2 x = values[threadIdx.x];
    for (int round = 0; round < ROUNDS; round++) x = __hfma2(x, x, x);
    values[threadIdx.x] = x;
}

int main() {
    static float zeros[SIDE * SIDE];
    void *memory = nullptr;
    cudaMalloc(&memory, BYTES);
    cudaMemset(memory, 0, BYTES);
    multiply<half, float, 16, 16, 16><<<1, 32>>>(memory);
    multiply<half, half, 32, 8, 16><<<1, 32>>>(memory);
    multiply<__nv_bfloat16, float, 8, 32, 16><<<1, 32>>>(memory);
    multiply<wmma::precision::tf32, float, 16, 16, 8><<<1, 32>>>(memory);
    multiply<signed char, int, 16, 16, 16><<<1, 32>>>(memory);
    multiply<double, double, 8, 8, 4><<<1, 32>>>(memory);
    multiply_in_registers<<<1, 64>>>((unsigned *)memory);
    fuse<<<1, THREADS>>>((half *)memory);
    fuse_pairs<<<1, THREADS>>>((__half2 *)memory);

    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaArray_t &array = resource.res.array.array;
    cudaMallocArray(&array, &format, SIDE, SIDE, cudaArraySurfaceLoadStore);
    size_t pitch = SIDE * sizeof(float);
    cudaMemcpy2DToArray(array, 0, 0, zeros, pitch, pitch, SIDE, cudaMemcpyHostToDevice);
    cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp}};
    cudaTextureObject_t texture = 0;
    cudaSurfaceObject_t surface = 0;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    cudaCreateSurfaceObject(&surface, &resource);
    fetch<<<1, THREADS>>>((float *)memory, texture, 1);
    fetch<<<1, THREADS>>>((float *)memory, texture, 64);
    cudaDeviceSynchronize();
    cudaDestroyTextureObject(texture);
    sampling.filterMode = cudaFilterModeLinear;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    fetch<<<1, THREADS>>>((float *)memory, texture, 1);
    move_row<<<1, SIDE>>>(surface);
    cudaDeviceSynchronize();
    cudaDestroyTextureObject(texture);
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
    return cudaFree(memory);
}
