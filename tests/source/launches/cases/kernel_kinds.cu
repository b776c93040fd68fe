// Overloaded, variadic and tag-dispatched kernels, and ones that take functions.
// Instances: apply<Negate>; through; many<int, float>; tagged<true>; tagged<false>; over<float>(float*); over<int>(int*, int); wrapped<double>; defaulted<5>
#include "kernels.cuh"

#include <type_traits>

struct Negate {
  __device__ float operator()(float x) const { return -x; }
};
template <class T>
struct View {
  T* data;
  int size;
};
__device__ float halve(float x) { return x / 2; }
constexpr std::true_type yes{};

template <class F>
__global__ void apply(float* x, F f) {
  *x = f(*x);
}
template <float (*F)(float)>
__global__ void through(float* x) {
  *x = F(*x);
}
template <class... T>
__global__ void many(T... values) {}
template <bool B>
__global__ void tagged(int* x, dim3 shape, std::integral_constant<bool, B>) {
  *x = B;
}
template <class T>
__global__ void over(T* x) {}
template <class T>
__global__ void over(T* x, int) {}
template <class T>
__global__ void wrapped(View<T> view) {}
template <int N = 5>
__global__ void defaulted(int* x) {
  *x = N;
}

void run(float* x, int* n) {
  apply<<<1, 1>>>(x, Negate());
  through<halve><<<1, 1>>>(x);
  many<<<1, 1>>>(*n, x[0]);
  tagged<<<1, 1>>>(n, dim3(1), yes);
  tagged<<<1, 1>>>(n, 1, std::false_type{});
  over<float><<<1, 1>>>(x);
  over<<<1, 1>>>(n, 2);
  View<double> view{};
  wrapped<<<1, 1>>>(view);
  defaulted<<<1, 1>>>(n);
}
