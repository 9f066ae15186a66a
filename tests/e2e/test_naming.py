"""What a finding calls the memory that it is about."""

import pytest

PROGRAM = """
struct Point {{ float x, y, z; }};
struct Tiles {{ float a[4][8], b[4][8]; }};
__global__ void work(Point *points, float2 *pairs, float *left, float *right, double *wide) {{
    int t = threadIdx.x;
    {body}
}}
static float *eight_floats() {{
    float *memory;
    cudaMalloc(&memory, 8 * sizeof(float));
    return memory;
}}
int main() {{
    Point *d_points;
    float2 *d_pairs;
    double *d_wide;
    cudaMalloc(&d_points, 8 * sizeof(Point));
    cudaMalloc(&d_pairs, 8 * sizeof(float2));
    cudaMalloc(&d_wide, 8 * sizeof(double));
    float *d_left = eight_floats(), *d_right = eight_floats();
    work<<<1, 9>>>(d_points, d_pairs, d_left, d_right, d_wide);
    cudaDeviceSynchronize();
    return cudaDeviceReset();
}}
"""


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("points[2].y = t;", "writes `.y` of element 2 of `d_points`, which thread 0"),
        ("points[t].z = 1;", "`.z` of element 8 of `d_points`, which holds 8 elements (96 bytes)"),
        ("points[t].z = 1;", "starts 9 threads for 8 elements"),
        ("points[t - 1].y = 1;", "`.y` of element -1 of `d_points`"),
        ("if (points[5].z > t) *left = 1;", "read `.z` of element 5 of `d_points`"),
        ("pairs[3].y = t;", "writes `.y` of element 3 of `d_pairs`"),
        ("((float *)wide)[3] = t;", "writes element 3 of `d_wide`"),
        (
            "__shared__ Tiles tiles[2]; tiles[1].b[2][3] = t;",
            "`.b[2][3]` of element 1 of the shared array `tiles`",
        ),
        ("__shared__ Point sum; sum.z = t;", "writes `.z` of the shared array `sum`"),
        ("Point own[8]; own[t].y = 1;", "`.y` of element 8 of its local `own`"),
        ("Point own[9]; if (own[t].z > 0) *left = 1;", "`.z` of element 0 of `own`"),
        ("left[t] = 1;", "element 8 of `d_left`"),
        ("right[t] = 1;", "element 8 of `d_right`"),
    ],
)
def test_memory_goes_by_the_programs_own_names(warpbook, body, words):
    (warpbook.cwd / "names.cu").write_text(PROGRAM.format(body=body))
    result = warpbook.run("names.cu")
    assert len(result.errors) == 1
    assert words in " ".join(result.stderr.split())
