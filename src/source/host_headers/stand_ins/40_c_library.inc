// nvcc has read these before the file's first line, so they add nothing.
//@@ implicit: limits.h climits math.h cmath stdio.h cstdio stdlib.h cstdlib string.h cstring strings.h memory.h time.h
//@@ ctime stddef.h cstddef ctype.h cctype stdarg.h cstdarg stdbool.h cstdbool stdalign.h cstdalign iso646.h ciso646
//@@ endian.h alloca.h features.h sys/types.h new limits type_traits utility initializer_list
//@@ cuda_runtime.h cuda_runtime_api.h cuda_device_runtime_api.h builtin_types.h channel_descriptor.h
//@@ common_functions.h device_atomic_functions.h device_double_functions.h device_functions.h
//@@ device_launch_parameters.h device_types.h driver_functions.h driver_types.h host_config.h host_defines.h
//@@ library_types.h math_functions.h surface_indirect_functions.h surface_types.h texture_indirect_functions.h
//@@ texture_types.h vector_functions.h vector_types.h sm_20_atomic_functions.h sm_20_intrinsics.h sm_30_intrinsics.h
//@@ sm_32_atomic_functions.h sm_32_intrinsics.h sm_35_atomic_functions.h sm_35_intrinsics.h sm_60_atomic_functions.h
//@@ sm_61_intrinsics.h crt/host_defines.h crt/host_config.h crt/device_functions.h crt/math_functions.h
//@@ crt/common_functions.h

// All that device code takes from these is in the prelude.
//@@ header: algorithm array bit complex functional iterator numbers numeric tuple

// Each inclusion looks at NDEBUG again.
//@@ header: assert.h cassert
//@ -
#undef assert
#ifdef NDEBUG
#define assert(...) (static_cast<void>(0))
#else
#define assert(...) (static_cast<bool>(__VA_ARGS__) ? static_cast<void>(0) \
    : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__, sizeof(char)))
#endif

//@@ global: nvcc
#define offsetof(type, member) (static_cast<size_t>(__INTADDR__(&((type*)0)->member)))
typedef decltype(nullptr) nullptr_t;
//@ max_align_t
struct alignas(16) max_align_t { char __bytes[32]; };

// Those of g++'s builtins that nvcc gives to device code.
//@ __builtin_clz
__device__ inline int __builtin_clz(unsigned __x) { return __clz(__x); }

//@ __builtin_clzll
__device__ inline int __builtin_clzll(unsigned long long __x) { return __clzll(__x); }

//@ __builtin_popcount
__device__ inline int __builtin_popcount(unsigned __x) { return __popc(__x); }

//@ __builtin_popcountll
__device__ inline int __builtin_popcountll(unsigned long long __x) { return __popcll(__x); }

//@ __builtin_ffs
__device__ inline int __builtin_ffs(int __x) { return __ffs(__x); }

//@ __builtin_ffsll
__device__ inline int __builtin_ffsll(long long __x) { return __ffsll(__x); }

//@ __builtin_fabsf
__device__ inline float __builtin_fabsf(float __x) { return fabsf(__x); }

//@ __builtin_nanf
__device__ constexpr float __builtin_nanf(const char (&)[1]) { return __builtin_bit_cast(float, 0x7fc00000); }

//@ __builtin_huge_valf __builtin_inff
__device__ constexpr float $() { return __builtin_bit_cast(float, 0x7f800000); }

//@ __builtin_huge_val __builtin_inf
__device__ constexpr double $() { return __builtin_bit_cast(double, 0x7ff0000000000000); }

// A little-endian host's conversions.
#define htole16(x) (static_cast<unsigned short>(x))
#define htole32(x) (static_cast<unsigned int>(x))
#define htole64(x) (static_cast<unsigned long>(x))
#define le16toh(x) (static_cast<unsigned short>(x))
#define le32toh(x) (static_cast<unsigned int>(x))
#define le64toh(x) (static_cast<unsigned long>(x))

// NVRTC has the float and double overloads alone. C++ computes every other mix of numbers in double.
//@ __if_numbers __number
namespace __cukload {
template <class _T> struct __number {};
template <class _T> struct __whole { typedef _T __integer; typedef double __type; };
template <> struct __number<float> { typedef float __type; };
template <> struct __number<double> { typedef double __type; };
template <> struct __number<bool> : __whole<bool> {};
template <> struct __number<char> : __whole<char> {};
template <> struct __number<signed char> : __whole<char> {};
template <> struct __number<unsigned char> : __whole<char> {};
template <> struct __number<short> : __whole<short> {};
template <> struct __number<unsigned short> : __whole<short> {};
template <> struct __number<int> : __whole<int> {};
template <> struct __number<unsigned> : __whole<int> {};
template <> struct __number<long> : __whole<long> {};
template <> struct __number<unsigned long> : __whole<long> {};
template <> struct __number<long long> : __whole<long> {};
template <> struct __number<unsigned long long> : __whole<long> {};
template <class _T, class _U, class _V = float>
using __if_numbers = decltype(typename __number<_T>::__type() + typename __number<_U>::__type() +
                              typename __number<_V>::__type());
}

//@ acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor ilogb lgamma llrint llround
//@ log log10 log1p log2 logb lrint lround nearbyint rint round sin sinh sqrt tan tanh tgamma trunc
template <class _T, class = typename __cukload::__number<_T>::__integer>
__device__ inline auto $(_T __x) -> decltype($(0.0)) { return $(static_cast<double>(__x)); }

//@ atan2 copysign fdim fmax fmin fmod hypot nextafter remainder
template <class _T, class _U, class _R = __cukload::__if_numbers<_T, _U>>
__device__ inline _R $(_T __x, _U __y) { return $(static_cast<_R>(__x), static_cast<_R>(__y)); }

//@ fma
template <class _T, class _U, class _V, class _R = __cukload::__if_numbers<_T, _U, _V>>
__device__ inline _R fma(_T __x, _U __y, _V __z) {
  return fma(static_cast<_R>(__x), static_cast<_R>(__y), static_cast<_R>(__z));
}

//@ remquo
template <class _T, class _U, class _R = __cukload::__if_numbers<_T, _U>>
__device__ inline _R remquo(_T __x, _U __y, int* __q) { return remquo(static_cast<_R>(__x), static_cast<_R>(__y), __q); }

//@ frexp ldexp scalbln scalbn
template <class _T, class _E, class = typename __cukload::__number<_T>::__integer>
__device__ inline double $(_T __x, _E __e) { return $(static_cast<double>(__x), __e); }

// NVRTC's own overloads of these have other result types, and can't be replaced.
//@@ renamed: nvcc
//@ pow
__device__ inline float poW(float __x, float __y) { return powf(__x, __y); }
__device__ inline double poW(double __x, double __y) { return pow(__x, __y); }
template <class _T, class _U, class _R = __cukload::__if_numbers<_T, _U>>
__device__ inline _R poW(_T __x, _U __y) { return poW(static_cast<_R>(__x), static_cast<_R>(__y)); }
// The toolkit's complex numbers keep their own, which argument-dependent lookup finds.
template <template <class> class _C, class _T, class _U>
__device__ inline auto poW(const _C<_T>& __x, const _U& __y) -> decltype(pow(__x, __y), __x.imag(), pow(__x, __y)) {
  return pow(__x, __y);
}

//@ isfinite isinf isnan signbit
__device__ inline bool @renamed@(float __x) { return $(__x) != 0; }
__device__ inline bool @renamed@(double __x) { return $(__x) != 0; }
template <class _T, class = typename __cukload::__number<_T>::__integer>
__device__ inline bool @renamed@(_T __x) { return $(static_cast<double>(__x)) != 0; }

//@@ global: toolkit
//@ isfinite isinf isnan pow signbit
namespace cuda { namespace std { using ::@renamed@; } }

//@@ std: nvcc
//@ isfinite isinf isnan pow signbit
using ::@renamed@;

//@ size_t ptrdiff_t nullptr_t max_align_t clock_t time_t float_t double_t clock printf malloc free memcpy memset
//@ abs labs llabs acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor ilogb lgamma
//@ llrint llround log log10 log1p log2 logb lrint lround nearbyint rint round sin sinh sqrt tan tanh tgamma trunc
//@ atan2 copysign fdim fmax fmin fmod hypot nextafter remainder fma remquo frexp ldexp scalbln scalbn modf nan
//@ acosf acoshf asinf asinhf atanf atanhf cbrtf ceilf cosf coshf erff erfcf expf exp2f expm1f fabsf floorf ilogbf
//@ lgammaf llrintf llroundf logf log10f log1pf log2f logbf lrintf lroundf nearbyintf rintf roundf sinf sinhf sqrtf
//@ tanf tanhf tgammaf truncf atan2f copysignf fdimf fmaxf fminf fmodf hypotf nextafterf remainderf fmaf remquof
//@ frexpf ldexpf scalblnf scalbnf modff nanf powf
using ::$;

//@ byte to_integer
enum class byte : unsigned char {};
template <class _I> __device__ constexpr _I to_integer(byte __b) noexcept { return static_cast<_I>(__b); }
__device__ constexpr byte operator|(byte __a, byte __b) noexcept { return byte(unsigned(__a) | unsigned(__b)); }
__device__ constexpr byte operator&(byte __a, byte __b) noexcept { return byte(unsigned(__a) & unsigned(__b)); }
__device__ constexpr byte operator^(byte __a, byte __b) noexcept { return byte(unsigned(__a) ^ unsigned(__b)); }
