// Each of these has libstdc++'s layout and name, so a kernel may take one as a parameter.

//@@ std: array tuple functional memory map unordered_map bits/stdc++.h
//@ array
template <class _T, ::size_t _N> struct array {
  using value_type = _T;
  using size_type = ::size_t;
  using difference_type = ::ptrdiff_t;
  using reference = _T&;
  using const_reference = const _T&;
  using pointer = _T*;
  using const_pointer = const _T*;
  using iterator = _T*;
  using const_iterator = const _T*;
  struct __nothing { __device__ constexpr operator _T*() const { return nullptr; } };
  conditional_t<_N == 0, __nothing, _T[_N == 0 ? 1 : _N]> __items;
  __device__ constexpr _T* data() noexcept { return __items; }
  __device__ constexpr const _T* data() const noexcept { return __items; }
  __device__ constexpr _T& operator[](::size_t __i) noexcept { return __items[__i]; }
  __device__ constexpr const _T& operator[](::size_t __i) const noexcept { return __items[__i]; }
  __device__ constexpr _T& front() noexcept { return __items[0]; }
  __device__ constexpr const _T& front() const noexcept { return __items[0]; }
  __device__ constexpr _T& back() noexcept { return __items[_N - 1]; }
  __device__ constexpr const _T& back() const noexcept { return __items[_N - 1]; }
  __device__ constexpr _T* begin() noexcept { return data(); }
  __device__ constexpr const _T* begin() const noexcept { return data(); }
  __device__ constexpr const _T* cbegin() const noexcept { return data(); }
  __device__ constexpr _T* end() noexcept { return data() + _N; }
  __device__ constexpr const _T* end() const noexcept { return data() + _N; }
  __device__ constexpr const _T* cend() const noexcept { return data() + _N; }
  __device__ constexpr ::size_t size() const noexcept { return _N; }
  __device__ constexpr ::size_t max_size() const noexcept { return _N; }
  __device__ constexpr bool empty() const noexcept { return _N == 0; }
  __device__ constexpr void fill(const _T& __x) { for (_T& __item : *this) __item = __x; }
  __device__ friend constexpr bool operator==(const array& __a, const array& __b) {
    for (::size_t __i = 0; __i != _N; ++__i) if (!(__a[__i] == __b[__i])) return false;
    return true;
  }
  __device__ friend constexpr bool operator!=(const array& __a, const array& __b) { return !(__a == __b); }
};
#if __cplusplus >= 201703L
template <class _T, class... _U> __device__ array(_T, _U...) -> array<_T, 1 + sizeof...(_U)>;
#endif
template <class _T, ::size_t _N> struct tuple_size<array<_T, _N>> : integral_constant<::size_t, _N> {};
template <::size_t _I, class _T, ::size_t _N> struct tuple_element<_I, array<_T, _N>> { using type = _T; };
template <::size_t _I, class _T, ::size_t _N> __device__ constexpr _T& get(array<_T, _N>& __a) { return __a[_I]; }
template <::size_t _I, class _T, ::size_t _N> __device__ constexpr const _T& get(const array<_T, _N>& __a) { return __a[_I]; }
template <::size_t _I, class _T, ::size_t _N> __device__ constexpr _T&& get(array<_T, _N>&& __a) {
  return static_cast<_T&&>(__a[_I]);
}

//@@ std: array iterator other
//@ size
template <class _C> __device__ constexpr auto size(const _C& __c) -> decltype(__c.size()) { return __c.size(); }
template <class _T, ::size_t _N> __device__ constexpr ::size_t size(const _T (&)[_N]) noexcept { return _N; }

//@ begin end
template <class _C> __device__ constexpr auto begin(_C& __c) -> decltype(__c.begin()) { return __c.begin(); }
template <class _C> __device__ constexpr auto end(_C& __c) -> decltype(__c.end()) { return __c.end(); }
template <class _T, ::size_t _N> __device__ constexpr _T* begin(_T (&__a)[_N]) noexcept { return __a; }
template <class _T, ::size_t _N> __device__ constexpr _T* end(_T (&__a)[_N]) noexcept { return __a + _N; }

//@@ std: tuple functional memory map unordered_map bits/stdc++.h
// The last element lies first, and an empty one takes no room.
//@ tuple make_tuple tie apply
template <::size_t _I, class _T, bool = __is_empty(_T) && !__is_final(_T)> struct __slot {
  _T __item;
  __device__ constexpr __slot() : __item() {}
  template <class _A> __device__ constexpr __slot(int, _A&& __a) : __item(static_cast<_A&&>(__a)) {}
  __device__ constexpr _T& __held() { return __item; }
};
template <::size_t _I, class _T> struct __slot<_I, _T, true> : private _T {
  __device__ constexpr __slot() : _T() {}
  template <class _A> __device__ constexpr __slot(int, _A&& __a) : _T(static_cast<_A&&>(__a)) {}
  __device__ constexpr _T& __held() { return *this; }
};
template <::size_t _I, class... _T> struct __slots {
  __device__ constexpr __slots(int = 0) {}
  template <class _O> __device__ constexpr void __assign(_O&) {}
  template <class _O> __device__ constexpr bool __equals(_O&) { return true; }
  template <class _O> __device__ constexpr bool __precedes(_O&) { return false; }
};
template <::size_t _I, class _T, bool _E> __device__ constexpr _T& __pick(__slot<_I, _T, _E>& __s) { return __s.__held(); }
template <::size_t _I, class _T, bool _E> __device__ type_identity<_T> __kind(__slot<_I, _T, _E>*);
template <::size_t _I, class _T, class... _R> struct __slots<_I, _T, _R...> : __slots<_I + 1, _R...>, __slot<_I, _T> {
  using __rest = __slots<_I + 1, _R...>;
  __device__ constexpr __slots() {}
  template <class _A, class... _B> __device__ constexpr __slots(int, _A&& __a, _B&&... __b)
      : __rest(0, static_cast<_B&&>(__b)...), __slot<_I, _T>(0, static_cast<_A&&>(__a)) {}
  template <class _O> __device__ constexpr void __assign(_O& __o) { __pick<_I>(*this) = __pick<_I>(__o); __rest::__assign(__o); }
  template <class _O> __device__ constexpr bool __equals(_O& __o) {
    return __pick<_I>(*this) == __pick<_I>(__o) && __rest::__equals(__o);
  }
  template <class _O> __device__ constexpr bool __precedes(_O& __o) {
    return __pick<_I>(*this) < __pick<_I>(__o) || (!(__pick<_I>(__o) < __pick<_I>(*this)) && __rest::__precedes(__o));
  }
};
template <class... _T> class tuple : public __slots<0, _T...> {
  using __base = __slots<0, _T...>;
  template <class _O, ::size_t... _I> __device__ constexpr tuple(_O& __o, index_sequence<_I...>*) : __base(0, __pick<_I>(__o)...) {}
public:
  __device__ constexpr tuple() {}
  template <::size_t _N = sizeof...(_T), class = enable_if_t<_N != 0>>
  __device__ constexpr tuple(const _T&... __a) : __base(0, __a...) {}
  template <class... _U, class = enable_if_t<sizeof...(_U) == sizeof...(_T)>>
  __device__ constexpr tuple(const tuple<_U...>& __o) : tuple(__o.__open(), static_cast<index_sequence_for<_T...>*>(nullptr)) {}
  tuple(const tuple&) = default;
  __device__ constexpr __base& __open() const { return const_cast<tuple&>(*this); }
  __device__ constexpr tuple& operator=(const tuple& __o) { this->__assign(__o.__open()); return *this; }
  template <class... _U> __device__ constexpr tuple& operator=(const tuple<_U...>& __o) { this->__assign(__o.__open()); return *this; }
  template <class _A, class _B> __device__ constexpr tuple& operator=(const pair<_A, _B>& __p) {
    return *this = tuple<const _A&, const _B&>(__p.first, __p.second);
  }
};
#if __cplusplus >= 201703L
template <class... _T> __device__ tuple(_T...) -> tuple<_T...>;
#endif
template <class... _T> struct tuple_size<tuple<_T...>> : integral_constant<::size_t, sizeof...(_T)> {};
template <::size_t _I, class... _T>
struct tuple_element<_I, tuple<_T...>> : decltype(__kind<_I>(static_cast<__slots<0, _T...>*>(nullptr))) {};
template <::size_t _I, class... _T> __device__ constexpr tuple_element_t<_I, tuple<_T...>>& get(tuple<_T...>& __t) {
  return __pick<_I>(__t.__open());
}
template <::size_t _I, class... _T> __device__ constexpr const tuple_element_t<_I, tuple<_T...>>& get(const tuple<_T...>& __t) {
  return __pick<_I>(__t.__open());
}
template <::size_t _I, class... _T> __device__ constexpr tuple_element_t<_I, tuple<_T...>>&& get(tuple<_T...>&& __t) {
  return static_cast<tuple_element_t<_I, tuple<_T...>>&&>(__pick<_I>(__t.__open()));
}
template <class... _T, class... _U> __device__ constexpr bool operator==(const tuple<_T...>& __a, const tuple<_U...>& __b) {
  return __a.__open().__equals(__b.__open());
}
template <class... _T, class... _U> __device__ constexpr bool operator<(const tuple<_T...>& __a, const tuple<_U...>& __b) {
  return __a.__open().__precedes(__b.__open());
}
template <class... _T, class... _U>
__device__ constexpr bool operator!=(const tuple<_T...>& __a, const tuple<_U...>& __b) { return !(__a == __b); }
template <class... _T, class... _U>
__device__ constexpr bool operator>(const tuple<_T...>& __a, const tuple<_U...>& __b) { return __b < __a; }
template <class... _T> __device__ constexpr tuple<decay_t<_T>...> make_tuple(_T&&... __a) { return tuple<decay_t<_T>...>(__a...); }
template <class... _T> __device__ constexpr tuple<_T&...> tie(_T&... __a) { return tuple<_T&...>(__a...); }
template <class _F, class _T, ::size_t... _I> __device__ constexpr decltype(auto) __spread(_F& __f, _T&& __t, index_sequence<_I...>) {
  return __f(get<_I>(static_cast<_T&&>(__t))...);
}
template <class _F, class _T> __device__ constexpr decltype(auto) apply(_F&& __f, _T&& __t) {
  return __spread(__f, static_cast<_T&&>(__t), make_index_sequence<tuple_size<decay_t<_T>>::value>());
}

// Only storage and sums: nvcc's products and quotients go through the host compiler's own complex type.
//@@ std: complex bits/stdc++.h
//@ complex
template <class _T> class complex {
  _T __re, __im;
public:
  using value_type = _T;
  __device__ constexpr complex(_T __r = _T(), _T __i = _T()) : __re(__r), __im(__i) {}
  __device__ constexpr _T real() const { return __re; }
  __device__ constexpr _T imag() const { return __im; }
  __device__ constexpr void real(_T __r) { __re = __r; }
  __device__ constexpr void imag(_T __i) { __im = __i; }
  __device__ constexpr complex& operator+=(const complex& __z) { __re += __z.__re; __im += __z.__im; return *this; }
  __device__ constexpr complex& operator-=(const complex& __z) { __re -= __z.__re; __im -= __z.__im; return *this; }
  __device__ constexpr complex& operator*=(_T __x) { __re *= __x; __im *= __x; return *this; }
  __device__ constexpr complex& operator/=(_T __x) { __re /= __x; __im /= __x; return *this; }
};
template <class _T> __device__ constexpr complex<_T> operator+(complex<_T> __a, const complex<_T>& __b) { return __a += __b; }
template <class _T> __device__ constexpr complex<_T> operator-(complex<_T> __a, const complex<_T>& __b) { return __a -= __b; }
template <class _T> __device__ constexpr complex<_T> operator*(complex<_T> __a, const _T& __x) { return __a *= __x; }
template <class _T> __device__ constexpr complex<_T> operator*(const _T& __x, complex<_T> __a) { return __a *= __x; }
template <class _T> __device__ constexpr complex<_T> operator/(complex<_T> __a, const _T& __x) { return __a /= __x; }
template <class _T> __device__ constexpr bool operator==(const complex<_T>& __a, const complex<_T>& __b) {
  return __a.real() == __b.real() && __a.imag() == __b.imag();
}
template <class _T> __device__ constexpr _T real(const complex<_T>& __z) { return __z.real(); }
template <class _T> __device__ constexpr _T imag(const complex<_T>& __z) { return __z.imag(); }
template <class _T> __device__ constexpr _T norm(const complex<_T>& __z) { return __z.real() * __z.real() + __z.imag() * __z.imag(); }
template <class _T> __device__ constexpr complex<_T> conj(const complex<_T>& __z) { return {__z.real(), -__z.imag()}; }
