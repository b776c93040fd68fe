//@@ std: nvcc
//@ numeric_limits float_round_style float_denorm_style
enum float_round_style { round_indeterminate = -1, round_toward_zero, round_to_nearest, round_toward_infinity,
                         round_toward_neg_infinity };
enum float_denorm_style { denorm_indeterminate = -1, denorm_absent, denorm_present };
template <class _T, bool _Known, bool _Signed, int _Digits> struct __plain_limits {
  static constexpr bool is_specialized = _Known, is_signed = _Signed, is_integer = _Known, is_exact = _Known,
      is_bounded = _Known, is_modulo = _Known && !_Signed && _Digits > 1, is_iec559 = false, has_infinity = false,
      has_quiet_NaN = false, has_signaling_NaN = false, has_denorm_loss = false, tinyness_before = false;
  static constexpr int digits = _Digits, digits10 = _Digits * 30103 / 100000, max_digits10 = 0, radix = _Known ? 2 : 0,
      min_exponent = 0, min_exponent10 = 0, max_exponent = 0, max_exponent10 = 0;
  static constexpr float_denorm_style has_denorm = denorm_absent;
  static constexpr float_round_style round_style = round_toward_zero;
  __device__ static constexpr _T epsilon() noexcept { return _T(); }
  __device__ static constexpr _T round_error() noexcept { return _T(); }
  __device__ static constexpr _T infinity() noexcept { return _T(); }
  __device__ static constexpr _T quiet_NaN() noexcept { return _T(); }
  __device__ static constexpr _T signaling_NaN() noexcept { return _T(); }
  __device__ static constexpr _T denorm_min() noexcept { return _T(); }
};
template <class _T, bool = is_integral<_T>::value> struct __limits : __plain_limits<_T, false, false, 0> {
  __device__ static constexpr _T min() noexcept { return _T(); }
  __device__ static constexpr _T max() noexcept { return _T(); }
  __device__ static constexpr _T lowest() noexcept { return _T(); }
};
template <class _T> struct __limits<_T, true>
    : __plain_limits<_T, true, is_signed<_T>::value, is_same<_T, bool>::value ? 1 : 8 * sizeof(_T) - is_signed<_T>::value> {
  __device__ static constexpr _T max() noexcept { return _T(((_T(1) << (__limits::digits - 1)) - 1) * 2 + 1); }
  __device__ static constexpr _T min() noexcept { return __limits::is_signed ? _T(_T(~0) - (max)()) : _T(); }
  __device__ static constexpr _T lowest() noexcept { return (min)(); }
};
template <class _T, class _Bits, int _Digits, int _Exponent> struct __real_limits {
  static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false, is_bounded = true,
      is_modulo = false, is_iec559 = true, has_infinity = true, has_quiet_NaN = true, has_signaling_NaN = true,
      has_denorm_loss = false, tinyness_before = false, traps = false;
  static constexpr int digits = _Digits, digits10 = (_Digits - 1) * 30103 / 100000,
      max_digits10 = _Digits * 30103 / 100000 + 2, radix = 2, min_exponent = 3 - _Exponent, max_exponent = _Exponent,
      min_exponent10 = (2 - _Exponent) * 30103 / 100000, max_exponent10 = _Exponent * 30103 / 100000;
  static constexpr float_denorm_style has_denorm = denorm_present;
  static constexpr float_round_style round_style = round_to_nearest;
  static constexpr _Bits __step = _Bits(1) << (_Digits - 1), __top = (2 * _Exponent - 1) * __step;
  __device__ static constexpr _T __of(_Bits __bits) noexcept { return __builtin_bit_cast(_T, __bits); }
  __device__ static constexpr _T min() noexcept { return __of(__step); }
  __device__ static constexpr _T max() noexcept { return __of(__top - 1); }
  __device__ static constexpr _T lowest() noexcept { return -__of(__top - 1); }
  __device__ static constexpr _T epsilon() noexcept { return __of((_Exponent - _Digits) * __step); }
  __device__ static constexpr _T round_error() noexcept { return _T(0.5); }
  __device__ static constexpr _T infinity() noexcept { return __of(__top); }
  __device__ static constexpr _T quiet_NaN() noexcept { return __of(__top + __step / 2); }
  __device__ static constexpr _T signaling_NaN() noexcept { return __of(__top + __step / 4); }
  __device__ static constexpr _T denorm_min() noexcept { return __of(1); }
};
template <class _T> struct numeric_limits : __limits<_T> {};
template <> struct numeric_limits<float> : __real_limits<float, unsigned, 24, 128> {};
template <> struct numeric_limits<double> : __real_limits<double, unsigned long, 53, 1024> {};
// The host's wider values have no counterpart on the device.
template <> struct numeric_limits<long double>;
template <class _T> struct numeric_limits<const _T> : numeric_limits<_T> {};
template <class _T> struct numeric_limits<volatile _T> : numeric_limits<_T> {};
template <class _T> struct numeric_limits<const volatile _T> : numeric_limits<_T> {};

//@ swap
template <class _T> __device__ constexpr enable_if_t<!is_array<_T>::value> swap(_T& __a, _T& __b) {
  _T __held = static_cast<_T&&>(__a);
  __a = static_cast<_T&&>(__b);
  __b = static_cast<_T&&>(__held);
}
template <class _T, ::size_t _N> __device__ constexpr void swap(_T (&__a)[_N], _T (&__b)[_N]) {
  for (::size_t __i = 0; __i < _N; ++__i) swap(__a[__i], __b[__i]);
}

//@ exchange
template <class _T, class _U = _T> __device__ constexpr _T exchange(_T& __place, _U&& __fresh) {
  _T __held = static_cast<_T&&>(__place);
  __place = static_cast<_U&&>(__fresh);
  return __held;
}

//@ as_const
template <class _T> __device__ constexpr const _T& as_const(_T& __x) noexcept { return __x; }

//@ addressof
template <class _T> __device__ constexpr _T* addressof(_T& __x) noexcept { return __builtin_addressof(__x); }

//@ integer_sequence index_sequence make_integer_sequence make_index_sequence index_sequence_for
template <class _T, _T... _I> struct integer_sequence {
  using value_type = _T;
  __device__ static constexpr ::size_t size() noexcept { return sizeof...(_I); }
};
template <class _Half, bool _Odd> struct __doubled;
template <class _T, _T... _I> struct __doubled<integer_sequence<_T, _I...>, false> {
  using type = integer_sequence<_T, _I..., _T(sizeof...(_I) + _I)...>;
};
template <class _T, _T... _I> struct __doubled<integer_sequence<_T, _I...>, true> {
  using type = integer_sequence<_T, _I..., _T(sizeof...(_I) + _I)..., _T(2 * sizeof...(_I))>;
};
template <class _T, ::size_t _N> struct __count_to : __doubled<typename __count_to<_T, _N / 2>::type, _N % 2 == 1> {};
template <class _T> struct __count_to<_T, 0> { using type = integer_sequence<_T>; };
template <::size_t... _I> using index_sequence = integer_sequence<::size_t, _I...>;
template <class _T, _T _N> using make_integer_sequence = typename __count_to<_T, _N>::type;
template <::size_t _N> using make_index_sequence = make_integer_sequence<::size_t, _N>;
template <class... _T> using index_sequence_for = make_index_sequence<sizeof...(_T)>;

// Variadic, because libcu++ declares them so under NVRTC.
//@ tuple_size tuple_element tuple_size_v tuple_element_t
template <class...> struct tuple_size;
template <::size_t, class...> struct tuple_element;
template <class _T, ::size_t = tuple_size<_T>::value> using __like_tuple = _T;
template <class _T> struct tuple_size<const __like_tuple<_T>> : tuple_size<_T> {};
template <::size_t _I, class _T> struct tuple_element<_I, const _T> {
  using type = const typename tuple_element<_I, _T>::type;
};
template <class _T> constexpr ::size_t tuple_size_v = tuple_size<_T>::value;
template <::size_t _I, class _T> using tuple_element_t = typename tuple_element<_I, _T>::type;

//@ pair make_pair
template <class _T, class _U> struct pair {
  using first_type = _T;
  using second_type = _U;
  _T first;
  _U second;
  __device__ constexpr pair() : first(), second() {}
  __device__ constexpr pair(const _T& __a, const _U& __b) : first(__a), second(__b) {}
  template <class _A, class _B, class = enable_if_t<is_convertible<_A, _T>::value && is_convertible<_B, _U>::value>>
  __device__ constexpr pair(_A&& __a, _B&& __b) : first(static_cast<_A&&>(__a)), second(static_cast<_B&&>(__b)) {}
  template <class _A, class _B> __device__ constexpr pair(const pair<_A, _B>& __p) : first(__p.first), second(__p.second) {}
  pair(const pair&) = default;
  __device__ constexpr pair& operator=(const pair& __p) { first = __p.first; second = __p.second; return *this; }
  __device__ constexpr _T& __at(integral_constant<::size_t, 0>) { return first; }
  __device__ constexpr _U& __at(integral_constant<::size_t, 1>) { return second; }
  __device__ friend constexpr bool operator==(const pair& __a, const pair& __b) {
    return __a.first == __b.first && __a.second == __b.second;
  }
  __device__ friend constexpr bool operator<(const pair& __a, const pair& __b) {
    return __a.first < __b.first || (!(__b.first < __a.first) && __a.second < __b.second);
  }
  __device__ friend constexpr bool operator!=(const pair& __a, const pair& __b) { return !(__a == __b); }
  __device__ friend constexpr bool operator>(const pair& __a, const pair& __b) { return __b < __a; }
  __device__ friend constexpr bool operator<=(const pair& __a, const pair& __b) { return !(__b < __a); }
  __device__ friend constexpr bool operator>=(const pair& __a, const pair& __b) { return !(__a < __b); }
};
#if __cplusplus >= 201703L
template <class _T, class _U> __device__ pair(_T, _U) -> pair<_T, _U>;
#endif
template <class _T, class _U> __device__ constexpr pair<decay_t<_T>, decay_t<_U>> make_pair(_T&& __a, _U&& __b) {
  return {static_cast<_T&&>(__a), static_cast<_U&&>(__b)};
}
template <class _T, class _U> struct tuple_size<pair<_T, _U>> : integral_constant<::size_t, 2> {};
template <::size_t _I, class _T, class _U> struct tuple_element<_I, pair<_T, _U>> : conditional<_I == 0, _T, _U> {};
template <::size_t _I, class _T, class _U> __device__ constexpr conditional_t<_I == 0, _T, _U>& get(pair<_T, _U>& __p) {
  return __p.__at(integral_constant<::size_t, _I>());
}
template <::size_t _I, class _T, class _U>
__device__ constexpr const conditional_t<_I == 0, _T, _U>& get(const pair<_T, _U>& __p) {
  return get<_I>(const_cast<pair<_T, _U>&>(__p));
}
template <::size_t _I, class _T, class _U> __device__ constexpr conditional_t<_I == 0, _T, _U>&& get(pair<_T, _U>&& __p) {
  return static_cast<conditional_t<_I == 0, _T, _U>&&>(get<_I>(__p));
}

//@ min
template <class _T> __device__ constexpr const _T& min(const _T& __a, const _T& __b) { return __b < __a ? __b : __a; }
template <class _T, class _C> __device__ constexpr const _T& min(const _T& __a, const _T& __b, _C __before) {
  return __before(__b, __a) ? __b : __a;
}
template <class _T> __device__ constexpr _T min(initializer_list<_T> __all) {
  const _T* __best = __all.begin();
  for (const _T& __x : __all) if (__x < *__best) __best = &__x;
  return *__best;
}

//@ max
template <class _T> __device__ constexpr const _T& max(const _T& __a, const _T& __b) { return __a < __b ? __b : __a; }
template <class _T, class _C> __device__ constexpr const _T& max(const _T& __a, const _T& __b, _C __before) {
  return __before(__a, __b) ? __b : __a;
}
template <class _T> __device__ constexpr _T max(initializer_list<_T> __all) {
  const _T* __best = __all.begin();
  for (const _T& __x : __all) if (*__best < __x) __best = &__x;
  return *__best;
}

// A file's own clamp must not meet a rival that nvcc wouldn't see, so these take the very header.
//@@ std: algorithm functional bits/stdc++.h
//@ clamp
template <class _T> __device__ constexpr const _T& clamp(const _T& __x, const _T& __low, const _T& __high) {
  return __x < __low ? __low : __high < __x ? __high : __x;
}

//@ minmax
template <class _T> __device__ constexpr pair<const _T&, const _T&> minmax(const _T& __a, const _T& __b) {
  return {__b < __a ? __b : __a, __b < __a ? __a : __b};
}

//@ min_element max_element
template <class _I> __device__ constexpr _I min_element(_I __at, _I __stop) {
  _I __best = __at;
  for (; __at != __stop; ++__at) if (*__at < *__best) __best = __at;
  return __best;
}
template <class _I> __device__ constexpr _I max_element(_I __at, _I __stop) {
  _I __best = __at;
  for (; __at != __stop; ++__at) if (*__best < *__at) __best = __at;
  return __best;
}

//@@ std: algorithm functional other
//@ lower_bound upper_bound
template <bool _Upper, class _I, class _T> __device__ constexpr _I __bisect(_I __at, _I __stop, const _T& __x) {
  for (auto __n = __stop - __at; __n > 0;) {
    const auto __mid = __n / 2;
    if (_Upper ? !(__x < __at[__mid]) : __at[__mid] < __x) { __at += __mid + 1; __n -= __mid + 1; } else { __n = __mid; }
  }
  return __at;
}
template <class _I, class _T> __device__ constexpr _I lower_bound(_I __at, _I __stop, const _T& __x) {
  return __bisect<false>(__at, __stop, __x);
}
template <class _I, class _T> __device__ constexpr _I upper_bound(_I __at, _I __stop, const _T& __x) {
  return __bisect<true>(__at, __stop, __x);
}

//@ fill fill_n
template <class _I, class _T> __device__ constexpr void fill(_I __at, _I __stop, const _T& __x) {
  for (; __at != __stop; ++__at) *__at = __x;
}
template <class _I, class _N, class _T> __device__ constexpr _I fill_n(_I __at, _N __n, const _T& __x) {
  for (; __n > 0; --__n, ++__at) *__at = __x;
  return __at;
}

//@ __CUKLOAD_FUNCTOR
#define __CUKLOAD_FUNCTOR(name, result, op) \
  template <class _T = void> struct name { \
    __device__ constexpr result operator()(const _T& __a, const _T& __b) const { return __a op __b; } \
  }; \
  template <> struct name<void> { \
    template <class _T, class _U> __device__ constexpr auto operator()(_T&& __a, _U&& __b) const { return __a op __b; } \
  };

//@ plus
__CUKLOAD_FUNCTOR(plus, _T, +)
//@ minus
__CUKLOAD_FUNCTOR(minus, _T, -)
//@ multiplies
__CUKLOAD_FUNCTOR(multiplies, _T, *)
//@ divides
__CUKLOAD_FUNCTOR(divides, _T, /)
//@ modulus
__CUKLOAD_FUNCTOR(modulus, _T, %)
//@ bit_and
__CUKLOAD_FUNCTOR(bit_and, _T, &)
//@ bit_or
__CUKLOAD_FUNCTOR(bit_or, _T, |)
//@ bit_xor
__CUKLOAD_FUNCTOR(bit_xor, _T, ^)
//@ less
__CUKLOAD_FUNCTOR(less, bool, <)
//@ greater
__CUKLOAD_FUNCTOR(greater, bool, >)
//@ less_equal
__CUKLOAD_FUNCTOR(less_equal, bool, <=)
//@ greater_equal
__CUKLOAD_FUNCTOR(greater_equal, bool, >=)
//@ equal_to
__CUKLOAD_FUNCTOR(equal_to, bool, ==)
//@ not_equal_to
__CUKLOAD_FUNCTOR(not_equal_to, bool, !=)
//@ logical_and
__CUKLOAD_FUNCTOR(logical_and, bool, &&)
//@ logical_or
__CUKLOAD_FUNCTOR(logical_or, bool, ||)

//@@ std: numeric bits/stdc++.h
//@ accumulate
template <class _I, class _T> __device__ constexpr _T accumulate(_I __at, _I __stop, _T __sum) {
  for (; __at != __stop; ++__at) __sum = __sum + *__at;
  return __sum;
}
template <class _I, class _T, class _F> __device__ constexpr _T accumulate(_I __at, _I __stop, _T __sum, _F __add) {
  for (; __at != __stop; ++__at) __sum = __add(__sum, *__at);
  return __sum;
}

//@ gcd lcm
template <class _T, class _U, class _R = common_type_t<_T, _U>> __device__ constexpr _R gcd(_T __m, _U __n) {
  _R __a = __m > 0 ? _R(__m) : _R(0) - _R(__m), __b = __n > 0 ? _R(__n) : _R(0) - _R(__n);
  while (__b != 0) { const _R __rest = __a % __b; __a = __b; __b = __rest; }
  return __a;
}
template <class _T, class _U, class _R = common_type_t<_T, _U>> __device__ constexpr _R lcm(_T __m, _U __n) {
  return __m == 0 || __n == 0 ? 0 : gcd(__m, _U()) / gcd(__m, __n) * gcd(_T(), __n);
}

//@@ std: bit bits/stdc++.h
//@ bit_cast
template <class _T, class _F> __device__ constexpr _T bit_cast(const _F& __x) noexcept { return __builtin_bit_cast(_T, __x); }

//@ endian
enum class endian { little = 1234, big = 4321, native = little };

//@ popcount has_single_bit bit_width bit_floor bit_ceil countl_zero countr_zero rotl rotr
template <class _T> __device__ constexpr int popcount(_T __x) noexcept {
  static_assert(sizeof(_T) <= 8, "128-bit integers need nvcc");
  if (!__builtin_is_constant_evaluated()) return sizeof(_T) == 8 ? __popcll(__x) : __popc(__x);
  return __x == 0 ? 0 : 1 + popcount(_T(__x & (__x - 1)));
}
template <class _T> __device__ constexpr int bit_width(_T __x) noexcept {
  static_assert(sizeof(_T) <= 8, "128-bit integers need nvcc");
  if (!__builtin_is_constant_evaluated()) return sizeof(_T) == 8 ? 64 - __clzll(__x) : 32 - __clz(__x);
  return __x == 0 ? 0 : 1 + bit_width(_T(__x >> 1));
}
template <class _T> __device__ constexpr bool has_single_bit(_T __x) noexcept { return popcount(__x) == 1; }
template <class _T> __device__ constexpr int countl_zero(_T __x) noexcept { return 8 * sizeof(_T) - bit_width(__x); }
template <class _T> __device__ constexpr int countr_zero(_T __x) noexcept { return popcount(_T(~__x & (__x - 1))); }
template <class _T> __device__ constexpr _T bit_floor(_T __x) noexcept { return __x == 0 ? 0 : _T(1) << (bit_width(__x) - 1); }
template <class _T> __device__ constexpr _T bit_ceil(_T __x) noexcept { return __x < 2 ? 1 : _T(1) << bit_width(_T(__x - 1)); }
template <class _T> __device__ constexpr _T rotl(_T __x, int __n) noexcept {
  return _T(__x << (__n & (8 * sizeof(_T) - 1)) | __x >> (-__n & (8 * sizeof(_T) - 1)));
}
template <class _T> __device__ constexpr _T rotr(_T __x, int __n) noexcept { return rotl(__x, -__n); }
