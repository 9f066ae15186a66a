// Seeded random copies and wide accesses to shared memory, for Nsight Compute to count.
#include <algorithm>
#include <stdint.h>

// Which lines conflict in the cache depends on their addresses, so the source starts on a SPAN.
enum { LANES = 32, SHARED_BYTES = 32768, SPAN = 1 << 20, TRIES = 50 };

// In bytes. A lane whose source is below zero stays out.
struct Pattern {
    int from[LANES], to[LANES], given[LANES];
};

static __shared__ __align__(128) char staged[SHARED_BYTES];

template <int size, bool is_cached>
__global__ void copy(char *memory, const __grid_constant__ Pattern p) {
    int lane = threadIdx.x;
    if (p.from[lane] < 0) return;
    unsigned to = (unsigned)__cvta_generic_to_shared(staged + p.to[lane]);
    if constexpr (is_cached)
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(to),
                     "l"(memory + p.from[lane]), "n"(size), "r"(p.given[lane]));
    else
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to),
                     "l"(memory + p.from[lane]), "r"(p.given[lane]));
    asm volatile("cp.async.wait_all;" ::: "memory");
}

template <typename T> __global__ void share(char *memory, const __grid_constant__ Pattern p) {
    int lane = threadIdx.x;
    if (p.from[lane] >= 0) *(T *)(staged + p.to[lane]) = *(T *)(memory + p.from[lane]);
    __syncthreads();
    if (p.given[lane] >= 0) ((T *)memory)[lane] = *(T *)(staged + p.given[lane]);
}

static int below(int limit) {
    static uint64_t state = 2027;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (int)((state >> 33) % limit);
}

// Different elements for all lanes: rows with gaps between them, which may then be shuffled.
static void lay_out(int *at, int size, int room) {
    int length = 1 << below(6), widest = room / size / LANES;
    int pitch = std::min(length << below(10), widest * length / 2) + below(2) * below(10);
    int first = below(2) * below(12), flip = below(3) ? 0 : below(LANES);
    for (int lane = 0; lane < LANES; lane++)
        at[lane ^ flip] = (first + lane / length * pitch + lane % length) * size;
    for (int swaps = below(3) ? 0 : below(LANES); swaps; swaps--) {
        int one = below(LANES);
        std::swap(at[one], at[below(LANES)]);
    }
}

static Pattern some_copy(int size) {
    Pattern p;
    lay_out(p.from, size, SPAN);
    lay_out(p.to, size, SHARED_BYTES);
    int absent = below(3) ? 0 : below(8), empty = below(3) ? 0 : below(9);
    for (int lane = 0; lane < LANES; lane++) {
        p.given[lane] = below(8) < empty ? 0 : size;
        if (lane && below(8) < absent) p.from[lane] = -1;
    }
    return p;
}

// Here `given` is what each lane loads: what it or a lane near it stored.
static Pattern some_sharing(int size) {
    Pattern p = some_copy(size);
    int ignored = below(4) ? 1 << below(3) : below(LANES), odd_one = below(3 * LANES);
    for (int lane = 0; lane < LANES; lane++) {
        int other = lane == odd_one ? lane : lane & ~ignored;
        p.given[lane] = p.from[other] < 0 ? -1 : p.to[other];
    }
    return p;
}

int main() {
    char *block = nullptr;
    cudaMalloc(&block, 2 * SPAN);
    cudaMemset(block, 0, 2 * SPAN);
    char *memory = block + -(uintptr_t)block % SPAN;
    for (int i = 0; i < TRIES; i++) {
        copy<4, true><<<1, LANES>>>(memory, some_copy(4));
        copy<8, true><<<1, LANES>>>(memory, some_copy(8));
        copy<16, true><<<1, LANES>>>(memory, some_copy(16));
        copy<16, false><<<1, LANES>>>(memory, some_copy(16));
        share<uint2><<<1, LANES>>>(memory, some_sharing(8));
        share<uint4><<<1, LANES>>>(memory, some_sharing(16));
    }
    return cudaFree(block);
}
