// Every way of naming a kernel, with instances of the templates.
#include "../cases/names.cu"

template __global__ void fill<int, 7>(int*);
template __global__ void fill<unsigned long, -1>(unsigned long*);

namespace outer {
__global__ void plain(int*) {}
namespace geo {
__global__ void nested(float*) {}
}  // namespace geo
}  // namespace outer

template <class T, unsigned N>
__global__ void once(T*) {}
template __global__ void once<unsigned, 7>(unsigned*);

template <auto Value>
__global__ void flag() {}
template __global__ void flag<true>();
template __global__ void flag<1>();
template __global__ void flag<false>();

struct Options {
  using Value = float;
};
template <class T>
__global__ void dependent(typename T::Value, typename T::Value*) {}
template __global__ void dependent<Options>(float, float*);
