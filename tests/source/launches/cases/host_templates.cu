// Launches in function templates, which count only as far as those are instantiated.
// Instances: type<float>; type<double>; type<char>; type<long>; num<1>; num<2>; num<4>; num<50>; num<60>; num<70>; num<71>; num<80>; two<int, float>
#include "kernels.cuh"

#include <iostream>
#include <type_traits>
#include <utility>

template <class T, int N = 60>
void prepare(T* data, cudaStream_t stream = nullptr);

template <class T>
void never_called(T* data) {
  num<99><<<1, 1>>>(data);
}

template <class T>
void clear(T* data, std::ostream& log) {
  type<<<1, 1>>>(data, 0);
}
template void clear<double>(double*, std::ostream&);
template void clear(char*, std::ostream&);
template <>
void clear<short>(short*, std::ostream&) {
  num<50><<<1, 1>>>(nullptr);
}

template <int N>
void halve(int* out) {
  if constexpr (N == 0) {
    return;
  } else if constexpr (N == 8) {
    halve<N / 2>(out);
  } else {
    num<N><<<1, 1>>>(out);
    halve<N / 2>(out);
  }
}

template <class... Args>
void forward_all(Args&&... args) {
  two<<<1, 1>>>(std::forward<Args>(args)...);
}
template <int... N>
void each(std::integer_sequence<int, N...>) {
  (halve<N>(nullptr), ...);
}

template <class T>
typename std::enable_if<std::is_integral<T>::value>::type pick(T) {
  num<70><<<1, 1>>>(nullptr);
}
template <class T>
typename std::enable_if<!std::is_integral<T>::value>::type pick(T) {
  num<71><<<1, 1>>>(nullptr);
}

template <class T>
void route(T* data, std::true_type) {
  type<<<1, 1>>>(data, 0);
}
template <class T>
void route(T*, std::false_type) {
  num<80><<<1, 1>>>(nullptr);
}
void route(bool*, std::true_type) {}

int main() {
  float* floats = nullptr;
  clear(floats, std::cout);
  clear((short*)nullptr, std::cout);
  each(std::integer_sequence<int, 8, 0>{});
  prepare(floats);
  forward_all((int*)nullptr, 1.0f);
  pick(1);
  pick(1.0);
  route((long*)nullptr, std::true_type{});
  route((int*)nullptr, std::false_type());
  route((bool*)nullptr, std::true_type{});
}

template <class T, int N>
void prepare(T*, cudaStream_t stream) {
  num<N><<<1, 1, 0, stream>>>(nullptr);
}
