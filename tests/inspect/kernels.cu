// Kernels that earn advice, and near misses. A test finds a line by the word in its comment.

__device__ __forceinline__ void churn(float* data, int rounds) {
  float values[48];
#pragma unroll
  for (int i = 0; i < 48; ++i) values[i] = data[threadIdx.x + i * 1024];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 48; ++i) values[i] = values[i] * values[(i + 7) % 48] + 1.0f;  // churning
  }
#pragma unroll
  for (int i = 0; i < 48; ++i) data[threadIdx.x + i * 1024] = values[i];
}

__global__ void __launch_bounds__(1024, 2) spilling(float* data, int rounds) { churn(data, rounds); }

__global__ void roomy(float* data, int rounds) { churn(data, rounds); }

__global__ void indexed(int* out, const int* keys, int count) {
  int bins[32] = {};
  for (int i = 0; i < count; ++i) ++bins[keys[i] & 31];  // counting
  out[threadIdx.x] = bins[threadIdx.x & 31];
}

__global__ void indexed_and_printing(const int* keys, int count) {
  int bins[32] = {};
  for (int i = 0; i < count; ++i) ++bins[keys[i] & 31];  // tallying
  printf("%d\n", bins[threadIdx.x & 31]);
}

__global__ void indexed_and_trigonometric(float* out, const int* keys, int count) {
  float bins[32] = {};
  for (int i = 0; i < count; ++i) bins[keys[i] & 31] += 1.0f;  // summing
  out[threadIdx.x] = sinf(bins[threadIdx.x & 31]);
}

__global__ void printing(const float* data) { printf("%d: %f\n", threadIdx.x, data[threadIdx.x]); }

__global__ void trigonometric(float* data) { data[threadIdx.x] = sinf(data[threadIdx.x]) + cosf(data[0]); }

__global__ void trigonometric_double(double* data) { data[threadIdx.x] = sin(data[threadIdx.x]); }

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void recursive(int* data) { data[threadIdx.x] = fibonacci(data[threadIdx.x]); }

__global__ void stray_literal(float* data) {
  data[threadIdx.x] = data[threadIdx.x] * 0.3 + 1;  // literal
}

__global__ void stray_function(float* data) {
  data[threadIdx.x] = sin(data[threadIdx.x] * 0.5);  // sine
}

__global__ void float_literal(float* data) { data[threadIdx.x] = data[threadIdx.x] * 0.3f + 1; }

__global__ void mixed(double* sums, const float* data) { sums[threadIdx.x] += data[threadIdx.x] * 0.3; }

extern "C" __global__ void mixed_untyped(float* out, const double* data) {
  out[threadIdx.x] = data[threadIdx.x] * out[threadIdx.x] + 0.3;
}

__global__ void printing_double(const float* data) { printf("%f\n", data[threadIdx.x] * 0.3); }

__global__ void dividing(float* data, long long* counts) {
  data[threadIdx.x] = sqrtf(data[0]) / data[threadIdx.x];
  counts[threadIdx.x] /= counts[0];
}

template <int floats>
__device__ void reverse(float* data) {
  __shared__ float tile[floats];
  for (int i = threadIdx.x; i < floats; i += blockDim.x) tile[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < floats; i += blockDim.x) data[i] = tile[floats - 1 - i];
}

// On sm_90, five blocks fit an SM with up to 45,568 bytes each.
__global__ void __launch_bounds__(128) over_a_step(float* data) { reverse<45'824 / 4>(data); }
__global__ void __launch_bounds__(128) on_a_step(float* data) { reverse<45'568 / 4>(data); }

__global__ void __launch_bounds__(100) ragged(float* data) { data[threadIdx.x] = 1; }
__global__ void __launch_bounds__(96) whole_warps(float* data) { data[threadIdx.x] = 1; }

__global__ void summing_in_double(float* data, int count) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += data[i];
  data[0] = sum;
}

__global__ void stray_comparison(float* data) {
  if (data[threadIdx.x] > 0.1) data[threadIdx.x] = 0;  // threshold
}

__global__ void trigonometric_unrolled(float* data, int count) {
#pragma unroll 4
  for (int i = 0; i < count; ++i) data[i] = 0.3f * sinf(data[i]) * cosf(data[i]) + tanf(data[i + 1]);
}

__global__ void trigonometric_and_stray(float* data) {
  const float sine = sinf(data[threadIdx.x]);
  data[threadIdx.x] = sine * 0.3;  // scaled
}
