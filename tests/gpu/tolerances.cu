// Common kernels with right variants and planted bugs, by which the default tolerances are judged. Each has a warp for
// each block, stores numbers as T, and computes in A.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum Variant {
  serial,
  strided,
  chunked,  // Attention also rounds its weights to T, as it does on tensor cores.
  dropped_tail,
  wrong_scale,
  off_by_one,
  missing_term,
};

template <class T, class A>
struct Work {
  const T* xs;
  const T* ys;
  const T* zs;
  T* out;
  int n;
  Variant variant;

  __device__ A x(int i) const { return float(xs[i]); }
  __device__ A y(int i) const { return float(ys[i]); }
  __device__ A z(int i) const { return float(zs[i]); }
  __device__ int row() const { return blockIdx.x * n; }
  __device__ int slip() const { return variant == off_by_one; }
  __device__ A term(A value) const { return variant == missing_term ? 0 : value; }
  __device__ int kept(int count) const { return variant == dropped_tail ? count - count / 16 : count; }
  __device__ void store(int i, A value) const { out[i] = T(float(variant == wrong_scale ? value * A(1.05) : value)); }

  // Every lane gets the sum.
  template <class Term>
  __device__ A sum(int count, Term term) const {
    count = kept(count);
    A total = 0;
    if (variant == serial) {
      for (int i = 0; i < count; ++i) total += term(i);
      return total;
    }
    const int chunk = (count + 31) / 32;
    for (int step = 0; step < chunk; ++step) {
      const int i = variant == chunked ? (threadIdx.x + 1) * chunk - 1 - step : step * 32 + threadIdx.x;
      if (i < count) total += term(i);
    }
    for (int distance = 16; distance > 0; distance /= 2) total += __shfl_xor_sync(~0u, total, distance);
    return total;
  }

  template <class Value>
  __device__ void store_row(Value value) const {
    for (int i = threadIdx.x; i < n; i += 32) store(row() + i, value(i));
  }
};

template <class T, class A>
__global__ void softmax(Work<T, A> w) {
  const auto weight = [&](int i) { return exp(w.x(w.row() + i + w.slip()) + w.term(w.y(i) / 4)); };
  const A total = w.sum(w.n, weight);
  w.store_row([&](int i) { return weight(i) / total; });
}

template <class T, class A>
__global__ void layer_norm(Work<T, A> w) {
  const auto input = [&](int i) { return w.x(w.row() + i) + 3; };
  const A mean = w.sum(w.n, input) / w.n;
  const A scale = rsqrt(w.sum(w.n, [&](int i) { return (input(i) - mean) * (input(i) - mean); }) / w.n + A(1e-5));
  w.store_row([&](int i) { return (input(i) - mean) * scale * w.y(i + w.slip()) + w.term(w.z(i)); });
}

template <class T, class A>
__global__ void rms_norm(Work<T, A> w) {
  const A scale = rsqrt(w.sum(w.n, [&](int i) { return w.x(w.row() + i) * w.x(w.row() + i); }) / w.n + A(1e-5));
  w.store_row([&](int i) { return w.x(w.row() + i) * scale * (w.term(1) + w.y(i + w.slip())); });
}

template <class T, class A>
__global__ void row_sum(Work<T, A> w) {
  w.store(blockIdx.x, w.sum(w.n, [&](int i) { return i == 0 ? w.term(w.x(w.row())) : w.x(w.row() + i + w.slip()); }));
}

// A mean squared error with a small weight for each row, as a loss has.
template <class T, class A>
__global__ void weighted_loss(Work<T, A> w) {
  const auto error = [&](int i) { return w.x(w.row() + i) - w.term(w.y(i)); };
  const A mean = w.sum(w.n, [&](int i) { return error(i) * error(i); }) / w.n;
  w.store(blockIdx.x, mean * w.z(blockIdx.x + w.slip()) / 8192);
}

template <class T, class A>
__global__ void matrix_vector(Work<T, A> w) {
  const A product = w.sum(w.n, [&](int i) { return w.x(w.row() + i) * w.y(i + w.slip()); });
  w.store(blockIdx.x, product + w.term(w.z(blockIdx.x)));
}

template <class T, class A, class Input>
__device__ void scan(const Work<T, A>& w, Input input) {
  A carry = w.term(input(w.n));
  for (int start = 0; start < w.n; start += 32) {
    const int i = start + threadIdx.x;
    const A own = i < w.kept(w.n) ? input(i) : 0;
    A total = own;
    if (w.variant == serial) {
      total = carry;
      for (int j = start; j <= i; ++j) total += input(j);
    } else {
      for (int distance = 1; distance < 32; distance *= 2) {
        const A other = __shfl_up_sync(~0u, total, distance);
        if (threadIdx.x >= distance) total += other;
      }
      total += carry;
    }
    w.store(w.row() + i, w.slip() ? total - own : total);
    carry = __shfl_sync(~0u, total, 31);
    if (w.variant == chunked) carry = input(w.n) + w.sum(start + 32, input);
  }
}

template <class T, class A>
__global__ void signed_scan(Work<T, A> w) {
  scan(w, [&](int i) { return w.x(w.row() + i); });
}

// A distribution function, whose terms are all positive and small.
template <class T, class A>
__global__ void positive_scan(Work<T, A> w) {
  scan(w, [&](int i) { return abs(w.x(w.row() + i)) / w.n; });
}

// One number of a product with 128 columns.
template <class T, class A>
__device__ A product(const Work<T, A>& w) {
  const int row = blockIdx.x / 128, column = blockIdx.x % 128;
  const A dot = w.sum(w.n, [&](int i) { return w.x(row * w.n + i) * w.y(column * w.n + i + w.slip()); });
  return dot + w.term(w.z(column));
}

template <class T, class A>
__global__ void matrix_product(Work<T, A> w) {
  w.store(blockIdx.x, product(w));
}

template <class T, class A>
__global__ void product_gelu(Work<T, A> w) {
  const A t = product(w) / 8;
  w.store(blockIdx.x, t * (1 + tanh(A(0.7978845608) * (t + A(0.044715) * t * t * t))) / 2);
}

// One query, with heads of 64, over the first `keys` keys.
template <class T, class A>
__device__ void attend(const Work<T, A>& w, int keys, int value_slip) {
  __shared__ A weights[1025];
  for (int key = threadIdx.x; key < keys; key += 32) {
    A score = 0;
    for (int d = 0; d < 64; ++d) score += w.x(blockIdx.x * 64 + d) * w.y(key * 64 + d);
    weights[key] = exp(score / 8 + w.term(w.x(key) / 4));
  }
  __syncwarp();
  const A total = w.sum(keys, [&](int key) { return weights[key]; });
  const auto weight = [&](int key) { return w.variant == chunked ? A(float(T(float(weights[key])))) : weights[key]; };
  for (int d = 0; d < 64; ++d) {
    const A value = w.sum(keys, [&](int key) { return weight(key) * w.z((key + value_slip) * 64 + d); });
    w.store(blockIdx.x * 64 + d, value / total);
  }
}

template <class T, class A>
__global__ void attention(Work<T, A> w) {
  attend(w, w.n, w.slip());
}

template <class T, class A>
__global__ void causal_attention(Work<T, A> w) {
  attend(w, blockIdx.x + 1 + w.slip(), 0);
}
