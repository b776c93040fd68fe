//@@ global: nvcc
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_Ef 2.71828182845904523536f
#define M_LOG2Ef 1.44269504088896340736f
#define M_LOG10Ef 0.43429448190325182765f
#define M_LN2f 0.69314718055994530942f
#define M_LN10f 2.30258509299404568402f
#define M_PIf 3.14159265358979323846f
#define M_PI_2f 1.57079632679489661923f
#define M_PI_4f 0.78539816339744830962f
#define M_1_PIf 0.31830988618379067154f
#define M_2_PIf 0.63661977236758134308f
#define M_2_SQRTPIf 1.12837916709551257390f
#define M_SQRT2f 1.41421356237309504880f
#define M_SQRT1_2f 0.70710678118654752440f
#define INFINITY (__builtin_bit_cast(float, 0x7f800000))
#define NAN (__builtin_bit_cast(float, 0x7fc00000))
#define HUGE_VALF (__builtin_bit_cast(float, 0x7f800000))
#define HUGE_VAL (__builtin_bit_cast(double, 0x7ff0000000000000))
#define MAXFLOAT 3.40282347e+38F
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define RAND_MAX 2147483647
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define EOF (-1)
#define BUFSIZ 8192
#define PATH_MAX 4096
#define CLOCKS_PER_SEC 1000000L
typedef float float_t;
typedef double double_t;

//@@ header: float.h cfloat cukload/float.h
#define FLT_RADIX 2
#define FLT_ROUNDS 1
#define FLT_EVAL_METHOD 0
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_DECIMAL_DIG 9
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_10_EXP 38
#define FLT_MAX 3.40282347e+38F
#define FLT_MIN 1.17549435e-38F
#define FLT_TRUE_MIN 1.40129846e-45F
#define FLT_EPSILON 1.19209290e-7F
#define FLT_HAS_SUBNORM 1
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_DECIMAL_DIG 17
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MAX_10_EXP 308
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_TRUE_MIN 4.9406564584124654e-324
#define DBL_EPSILON 2.2204460492503131e-16
#define DBL_HAS_SUBNORM 1

//@@ std: numbers
//@ numbers
namespace numbers {
template <class _T> constexpr _T e_v = static_cast<_T>(2.71828182845904523536);
constexpr double e = e_v<double>;
template <class _T> constexpr _T log2e_v = static_cast<_T>(1.44269504088896340736);
constexpr double log2e = log2e_v<double>;
template <class _T> constexpr _T log10e_v = static_cast<_T>(0.43429448190325182765);
constexpr double log10e = log10e_v<double>;
template <class _T> constexpr _T pi_v = static_cast<_T>(3.14159265358979323846);
constexpr double pi = pi_v<double>;
template <class _T> constexpr _T inv_pi_v = static_cast<_T>(0.31830988618379067154);
constexpr double inv_pi = inv_pi_v<double>;
template <class _T> constexpr _T inv_sqrtpi_v = static_cast<_T>(0.56418958354775628695);
constexpr double inv_sqrtpi = inv_sqrtpi_v<double>;
template <class _T> constexpr _T ln2_v = static_cast<_T>(0.69314718055994530942);
constexpr double ln2 = ln2_v<double>;
template <class _T> constexpr _T ln10_v = static_cast<_T>(2.30258509299404568402);
constexpr double ln10 = ln10_v<double>;
template <class _T> constexpr _T sqrt2_v = static_cast<_T>(1.41421356237309504880);
constexpr double sqrt2 = sqrt2_v<double>;
template <class _T> constexpr _T sqrt3_v = static_cast<_T>(1.73205080756887729353);
constexpr double sqrt3 = sqrt3_v<double>;
template <class _T> constexpr _T inv_sqrt3_v = static_cast<_T>(0.57735026918962576451);
constexpr double inv_sqrt3 = inv_sqrt3_v<double>;
template <class _T> constexpr _T egamma_v = static_cast<_T>(0.57721566490153286061);
constexpr double egamma = egamma_v<double>;
template <class _T> constexpr _T phi_v = static_cast<_T>(1.61803398874989484820);
constexpr double phi = phi_v<double>;
}
