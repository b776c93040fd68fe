// Generic lambdas, called directly and through host templates.
// Instances: num<1>; num<2>; num<16>; num<32>; num<100>; num<101>; num<201>; type<float>
#include "kernels.cuh"

#include <type_traits>
#include <utility>

template <int N>
using Int = std::integral_constant<int, N>;

template <class F>
void with_size(int size, F&& f) {
  if (size == 16) return f(Int<16>{});
  std::forward<F>(f)(Int<32>{});
}
template <class F>
void passed_on(F f) {
  with_size(16, f);
}
template <class F, int... I>
void for_each(F f, std::integer_sequence<int, I...>) {
  (f(Int<I>{}), ...);
}

void run(float* data) {
  auto launch = [&](auto size) {
    constexpr int width = decltype(size)::value;
    num<width><<<1, 1>>>(nullptr);
  };
  launch(Int<1>{});
  launch(Int<2>());
  passed_on(launch);
  for_each(
      [&](auto i) {
        num<i.value + 100><<<1, 1>>>(nullptr);
        if constexpr (i.value == 1) num<i.value + 200><<<1, 1>>>(nullptr);
      },
      std::integer_sequence<int, 0, 1>{});
  [&] { type<<<1, 1>>>(data, 0); }();
}
