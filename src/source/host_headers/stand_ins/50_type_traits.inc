//@@ std: nvcc
//@ integral_constant bool_constant true_type false_type
template <class _T, _T _V> struct integral_constant {
  static constexpr _T value = _V;
  using value_type = _T;
  using type = integral_constant;
  __device__ constexpr operator _T() const noexcept { return _V; }
  __device__ constexpr _T operator()() const noexcept { return _V; }
};
template <bool _B> using bool_constant = integral_constant<bool, _B>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

//@ enable_if enable_if_t
template <bool, class _T = void> struct enable_if {};
template <class _T> struct enable_if<true, _T> { using type = _T; };
template <bool _B, class _T = void> using enable_if_t = typename enable_if<_B, _T>::type;

//@ conditional conditional_t
template <bool, class _T, class> struct conditional { using type = _T; };
template <class _T, class _F> struct conditional<false, _T, _F> { using type = _F; };
template <bool _B, class _T, class _F> using conditional_t = typename conditional<_B, _T, _F>::type;

//@ void_t
template <class...> using void_t = void;

//@ type_identity
template <class _T> struct type_identity { using type = _T; };

//@ is_same
template <class, class> struct is_same : false_type {};
template <class _T> struct is_same<_T, _T> : true_type {};

//@ conjunction
template <class...> struct conjunction : true_type {};
template <class _B> struct conjunction<_B> : _B {};
template <class _B, class... _R>
struct conjunction<_B, _R...> : conditional_t<bool(_B::value), conjunction<_R...>, _B> {};

//@ disjunction
template <class...> struct disjunction : false_type {};
template <class _B> struct disjunction<_B> : _B {};
template <class _B, class... _R>
struct disjunction<_B, _R...> : conditional_t<bool(_B::value), _B, disjunction<_R...>> {};

//@ negation
template <class _B> struct negation : bool_constant<!bool(_B::value)> {};

//@ remove_const
template <class _T> struct remove_const { using type = _T; };
template <class _T> struct remove_const<const _T> { using type = _T; };

//@ remove_volatile
template <class _T> struct remove_volatile { using type = _T; };
template <class _T> struct remove_volatile<volatile _T> { using type = _T; };

//@ remove_cv
template <class _T> struct remove_cv : remove_const<typename remove_volatile<_T>::type> {};

//@ remove_reference
template <class _T> struct remove_reference { using type = _T; };
template <class _T> struct remove_reference<_T&> { using type = _T; };
template <class _T> struct remove_reference<_T&&> { using type = _T; };

//@ remove_cvref
template <class _T> struct remove_cvref : remove_cv<typename remove_reference<_T>::type> {};

//@ remove_pointer
template <class _T, class = typename remove_cv<_T>::type> struct __pointee { using type = _T; };
template <class _T, class _U> struct __pointee<_T, _U*> { using type = _U; };
template <class _T> struct remove_pointer : __pointee<_T> {};

//@ remove_extent
template <class _T> struct remove_extent { using type = _T; };
template <class _T> struct remove_extent<_T[]> { using type = _T; };
template <class _T, ::size_t _N> struct remove_extent<_T[_N]> { using type = _T; };

//@ remove_all_extents
template <class _T> struct remove_all_extents { using type = _T; };
template <class _T> struct remove_all_extents<_T[]> : remove_all_extents<_T> {};
template <class _T, ::size_t _N> struct remove_all_extents<_T[_N]> : remove_all_extents<_T> {};

//@ add_const add_volatile add_cv
template <class _T> struct add_const { using type = const _T; };
template <class _T> struct add_volatile { using type = volatile _T; };
template <class _T> struct add_cv { using type = const volatile _T; };

//@ add_lvalue_reference add_rvalue_reference add_pointer declval
template <class _T, class = void> struct __refer { using __left = _T; using __right = _T; };
template <class _T> struct __refer<_T, void_t<_T&>> { using __left = _T&; using __right = _T&&; };
template <class _T> struct add_lvalue_reference { using type = typename __refer<_T>::__left; };
template <class _T> struct add_rvalue_reference { using type = typename __refer<_T>::__right; };
template <class _T> struct add_pointer { using type = typename remove_reference<_T>::type*; };
template <class _T> __device__ typename __refer<_T>::__right declval() noexcept;

//@ __one_of
template <class _T, class... _U> using __one_of = bool_constant<disjunction<is_same<const volatile _T, const volatile _U>...>::value>;

//@ is_void
template <class _T> struct is_void : __one_of<_T, void> {};

//@ is_null_pointer
template <class _T> struct is_null_pointer : __one_of<_T, decltype(nullptr)> {};

// Before CUDA 13, NVRTC has 128-bit integers only when asked to.
//@ is_integral
#if __CUDACC_VER_MAJOR__ >= 13 || defined(__CUDACC_RTC_INT128__)
using __cukload_int128 = __int128;
using __cukload_uint128 = unsigned __int128;
#else
using __cukload_int128 = int;
using __cukload_uint128 = unsigned;
#endif
template <class _T> struct is_integral : __one_of<_T, int, unsigned, long, unsigned long, long long, unsigned long long,
#ifdef __cpp_char8_t
    char8_t,
#endif
    __cukload_int128, __cukload_uint128,
    short, unsigned short, char, signed char, unsigned char, bool, wchar_t, char16_t, char32_t> {};

//@ is_floating_point
template <class _T> struct is_floating_point : __one_of<_T, float, double, long double> {};

//@ is_arithmetic
template <class _T> struct is_arithmetic : bool_constant<is_integral<_T>::value || is_floating_point<_T>::value> {};

//@ is_signed is_unsigned
template <class _T, bool = is_arithmetic<_T>::value> struct __sign : integral_constant<int, 0> {};
template <class _T> struct __sign<_T, true> : integral_constant<int, (_T(-1) > _T(0) ? 1 : -1)> {};
template <class _T> struct is_signed : bool_constant<__sign<_T>::value == -1> {};
template <class _T> struct is_unsigned : bool_constant<__sign<_T>::value == 1> {};

//@ is_const
template <class> struct is_const : false_type {};
template <class _T> struct is_const<const _T> : true_type {};

//@ is_volatile
template <class> struct is_volatile : false_type {};
template <class _T> struct is_volatile<volatile _T> : true_type {};

//@ is_pointer
template <class> struct __points : false_type {};
template <class _T> struct __points<_T*> : true_type {};
template <class _T> struct is_pointer : __points<typename remove_cv<_T>::type> {};

//@ is_member_pointer
template <class> struct __selects : false_type {};
template <class _T, class _C> struct __selects<_T _C::*> : true_type {};
template <class _T> struct is_member_pointer : __selects<typename remove_cv<_T>::type> {};

//@ is_reference is_lvalue_reference is_rvalue_reference
template <class> struct is_lvalue_reference : false_type {};
template <class _T> struct is_lvalue_reference<_T&> : true_type {};
template <class> struct is_rvalue_reference : false_type {};
template <class _T> struct is_rvalue_reference<_T&&> : true_type {};
template <class _T>
struct is_reference : bool_constant<is_lvalue_reference<_T>::value || is_rvalue_reference<_T>::value> {};

//@ is_array
template <class _T> struct is_array : bool_constant<!is_same<_T, typename remove_extent<_T>::type>::value> {};

//@ is_function
template <class _T> struct is_function : bool_constant<!is_const<const _T>::value && !is_reference<_T>::value> {};

//@ is_abstract is_aggregate is_class is_empty is_enum is_final is_pod is_polymorphic is_standard_layout is_trivial
//@ is_trivially_copyable is_trivially_destructible is_destructible is_union has_virtual_destructor
//@ has_unique_object_representations
template <class _T> struct $ : bool_constant<__$(_T)> {};

//@ is_assignable is_base_of is_nothrow_assignable is_trivially_assignable
template <class _T, class _U> struct $ : bool_constant<__$(_T, _U)> {};

//@ is_constructible is_nothrow_constructible is_trivially_constructible
template <class _T, class... _A> struct $ : bool_constant<__$(_T, _A...)> {};

//@ is_convertible
template <class _T, class _U> struct is_convertible : bool_constant<__is_convertible_to(_T, _U)> {};

//@ is_default_constructible is_trivially_default_constructible
template <class _T> struct is_default_constructible : is_constructible<_T> {};
template <class _T> struct is_trivially_default_constructible : is_trivially_constructible<_T> {};

//@ is_copy_constructible is_move_constructible is_copy_assignable is_move_assignable
template <class _T> struct is_copy_constructible : is_constructible<_T, typename add_lvalue_reference<const _T>::type> {};
template <class _T> struct is_move_constructible : is_constructible<_T, typename add_rvalue_reference<_T>::type> {};
template <class _T> struct is_copy_assignable
    : is_assignable<typename add_lvalue_reference<_T>::type, typename add_lvalue_reference<const _T>::type> {};
template <class _T> struct is_move_assignable
    : is_assignable<typename add_lvalue_reference<_T>::type, typename add_rvalue_reference<_T>::type> {};

//@ is_fundamental
template <class _T>
struct is_fundamental : bool_constant<is_arithmetic<_T>::value || is_void<_T>::value || is_null_pointer<_T>::value> {};

//@ is_scalar
template <class _T> struct is_scalar : bool_constant<is_arithmetic<_T>::value || __is_enum(_T) || is_pointer<_T>::value ||
                                                     is_member_pointer<_T>::value || is_null_pointer<_T>::value> {};

//@ is_object
template <class _T> struct is_object : bool_constant<is_const<const _T>::value && !is_void<_T>::value> {};

//@ alignment_of alignment_of_v
template <class _T> struct alignment_of : integral_constant<::size_t, alignof(_T)> {};
template <class _T> constexpr ::size_t alignment_of_v = alignof(_T);

//@ rank rank_v
template <class> struct rank : integral_constant<::size_t, 0> {};
template <class _T> struct rank<_T[]> : integral_constant<::size_t, rank<_T>::value + 1> {};
template <class _T, ::size_t _N> struct rank<_T[_N]> : rank<_T[]> {};
template <class _T> constexpr ::size_t rank_v = rank<_T>::value;

//@ extent extent_v
template <class, unsigned = 0> struct extent : integral_constant<::size_t, 0> {};
template <class _T, unsigned _I>
struct extent<_T[], _I> : integral_constant<::size_t, _I == 0 ? 0 : extent<_T, _I - 1>::value> {};
template <class _T, ::size_t _N, unsigned _I>
struct extent<_T[_N], _I> : integral_constant<::size_t, _I == 0 ? _N : extent<_T, _I - 1>::value> {};
template <class _T, unsigned _I = 0> constexpr ::size_t extent_v = extent<_T, _I>::value;

//@ decay
template <class _T, bool = is_function<_T>::value> struct __decayed : remove_cv<_T> {};
template <class _T> struct __decayed<_T, true> { using type = _T*; };
template <class _T> struct __decayed<_T[], false> { using type = _T*; };
template <class _T, ::size_t _N> struct __decayed<_T[_N], false> { using type = _T*; };
template <class _T> struct decay : __decayed<typename remove_reference<_T>::type> {};

//@ underlying_type
template <class _T, bool = __is_enum(_T)> struct __beneath {};
template <class _T> struct __beneath<_T, true> { using type = __underlying_type(_T); };
template <class _T> struct underlying_type : __beneath<_T> {};

//@ make_signed make_unsigned
template <class _S, class _U> struct __signs { using __s = _S; using __u = _U; };
template <::size_t> struct __signs_of_size;
template <> struct __signs_of_size<1> : __signs<signed char, unsigned char> {};
template <> struct __signs_of_size<2> : __signs<short, unsigned short> {};
template <> struct __signs_of_size<4> : __signs<int, unsigned> {};
template <> struct __signs_of_size<8> : __signs<long, unsigned long> {};
template <class _T> struct __signs_of : __signs_of_size<sizeof(_T)> {};
template <> struct __signs_of<long long> : __signs<long long, unsigned long long> {};
template <> struct __signs_of<unsigned long long> : __signs_of<long long> {};
template <class _T> struct __signs_of<const _T> : __signs<const typename __signs_of<_T>::__s, const typename __signs_of<_T>::__u> {};
template <class _T> struct __signs_of<volatile _T>
    : __signs<volatile typename __signs_of<_T>::__s, volatile typename __signs_of<_T>::__u> {};
template <class _T> struct make_signed { using type = typename __signs_of<_T>::__s; };
template <class _T> struct make_unsigned { using type = typename __signs_of<_T>::__u; };

//@ common_type common_type_t
template <class...> struct common_type {};
template <class _T, class _U, class = void> struct __common {};
template <class _T, class _U> struct __common<_T, _U, void_t<decltype(true ? declval<_T>() : declval<_U>())>>
    : decay<decltype(true ? declval<_T>() : declval<_U>())> {};
template <class _T> struct common_type<_T> : decay<_T> {};
template <class _T, class _U> struct common_type<_T, _U>
    : conditional_t<is_same<void(_T*, _U*), void(typename decay<_T>::type*, typename decay<_U>::type*)>::value,
                    __common<_T, _U>, common_type<typename decay<_T>::type, typename decay<_U>::type>> {};
template <class _T, class _U> struct common_type<_T&, _U> : common_type<_T, _U> {};
template <class _T, class _U> struct common_type<_T, _U&> : common_type<_T, _U> {};
template <class _T, class _U> struct common_type<_T&, _U&> : common_type<_T, _U> {};
template <class _T, class _U, class _V, class... _R>
struct common_type<_T, _U, _V, _R...> : common_type<typename common_type<_T, _U>::type, _V, _R...> {};
template <class... _T> using common_type_t = typename common_type<_T...>::type;

// A pointer to a member is refused, since calling it as a function would quietly answer "no".
//@ invoke_result invoke_result_t is_invocable result_of
template <class, class _F, class... _A> struct __call {
  static_assert(!is_member_pointer<typename remove_cvref<_F>::type>::value, "pointers to members need nvcc");
  using __works = false_type;
};
template <class _F, class... _A> struct __call<void_t<decltype(declval<_F>()(declval<_A>()...))>, _F, _A...> {
  using __works = true_type;
  using type = decltype(declval<_F>()(declval<_A>()...));
};
template <class _F, class... _A> struct invoke_result : __call<void, _F, _A...> {};
template <class _F, class... _A> using invoke_result_t = typename invoke_result<_F, _A...>::type;
template <class _F, class... _A> struct is_invocable : __call<void, _F, _A...>::__works {};
template <class> struct result_of;
template <class _F, class... _A> struct result_of<_F(_A...)> : __call<void, _F, _A...> {};

//@ aligned_storage aligned_storage_t
template <::size_t _N, ::size_t _A = 16> struct aligned_storage { union type { alignas(_A) unsigned char __data[_N]; }; };
template <::size_t _N, ::size_t _A = 16> using aligned_storage_t = typename aligned_storage<_N, _A>::type;

//@ is_constant_evaluated
__device__ constexpr bool is_constant_evaluated() noexcept { return __builtin_is_constant_evaluated(); }

//@ add_const_t add_cv_t add_lvalue_reference_t add_pointer_t add_rvalue_reference_t add_volatile_t decay_t
//@ make_signed_t make_unsigned_t remove_all_extents_t remove_const_t remove_cv_t remove_cvref_t remove_extent_t
//@ remove_pointer_t remove_reference_t remove_volatile_t result_of_t type_identity_t underlying_type_t
template <class _T> using $ = typename @stem@<_T>::type;

//@ has_unique_object_representations_v has_virtual_destructor_v is_abstract_v is_aggregate_v is_arithmetic_v is_array_v
//@ is_class_v is_const_v is_copy_assignable_v is_copy_constructible_v is_default_constructible_v is_destructible_v
//@ is_empty_v is_enum_v is_final_v is_floating_point_v is_function_v is_fundamental_v is_integral_v
//@ is_lvalue_reference_v is_member_pointer_v is_move_assignable_v is_move_constructible_v is_null_pointer_v is_object_v
//@ is_pod_v is_pointer_v is_polymorphic_v is_reference_v is_rvalue_reference_v is_scalar_v is_signed_v
//@ is_standard_layout_v is_trivial_v is_trivially_copyable_v is_trivially_default_constructible_v
//@ is_trivially_destructible_v is_union_v is_unsigned_v is_void_v is_volatile_v negation_v
template <class _T> constexpr bool $ = @stem@<_T>::value;

//@ is_assignable_v is_base_of_v is_convertible_v is_nothrow_assignable_v is_same_v is_trivially_assignable_v
template <class _T, class _U> constexpr bool $ = @stem@<_T, _U>::value;

//@ is_constructible_v is_invocable_v is_nothrow_constructible_v is_trivially_constructible_v
template <class _T, class... _A> constexpr bool $ = @stem@<_T, _A...>::value;

//@ conjunction_v disjunction_v
template <class... _B> constexpr bool $ = @stem@<_B...>::value;

//@@ std: concepts other
//@ integral floating_point signed_integral unsigned_integral same_as convertible_to
#if __cplusplus >= 202002L
template <class _T> concept integral = is_integral<_T>::value;
template <class _T> concept floating_point = is_floating_point<_T>::value;
template <class _T> concept signed_integral = integral<_T> && is_signed<_T>::value;
template <class _T> concept unsigned_integral = integral<_T> && !is_signed<_T>::value;
template <class _T, class _U> concept same_as = is_same<_T, _U>::value;
template <class _T, class _U> concept convertible_to = is_convertible<_T, _U>::value;
#endif
