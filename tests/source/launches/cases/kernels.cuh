#pragma once

template <int N>
__global__ void num(int* out) {
  *out = N;
}
template <class T>
__global__ void type(T* out, int count) {
  out[count] = T();
}
template <class A, class B = int>
__global__ void two(A* out, B value) {
  *out = A(value);
}
