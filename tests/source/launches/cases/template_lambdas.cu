// Nested dispatch by type, and C++20's lambdas with template parameters.
// Instances: two<float, char>; two<double, char>; type<float>; type<double>; num<44>; num<45>; num<46>
#include "kernels.cuh"

template <class T>
struct Tag {
  using type = T;
};

template <class F>
void for_reals(F&& f) {
  f(Tag<float>{});
  f(Tag<double>{});
}
template <class F>
void for_char(F f) {
  f(Tag<char>{});
}
template <class F>
void for_46(F f) {
  f.template operator()<46>();
}

void run() {
  for_reals([&](auto first) {
    using A = typename decltype(first)::type;
    for_char([&](auto second) { two<A, typename decltype(second)::type><<<1, 1>>>(nullptr, 0); });
  });
  for_reals([&]<class T>(Tag<T>) { type<T><<<1, 1>>>(nullptr, 0); });
  auto sized = [&]<int N>() { num<N><<<1, 1>>>(nullptr); };
  sized.template operator()<44>();
  sized.operator()<45>();
  for_46(sized);
}
