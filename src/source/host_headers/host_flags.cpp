#include "source/host_headers/host_flags.hpp"

#include "source/text_patterns.hpp"

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

struct FlagMacros {
  std::string_view flags;
  std::string_view macros;
};

// These options are passed on to the host compiler, so none of them may load code or write a file.
constexpr auto flag_macros = std::to_array<FlagMacros>({
    {"-O*", "__OPTIMIZE* __NO_INLINE__ __USE_EXTERN_INLINES _FORTIFY_SOURCE __USE_FORTIFY_LEVEL"},
    {"-fno-inline", "__NO_INLINE__"},
    {"-Ofast -ffast-math -funsafe-math-optimizations -ffinite-math-only -fno-math-errno -freciprocal-math "
     "-fassociative-math -fno-signed-zeros -fno-trapping-math -frounding-math -fsignaling-nans -fcx-limited-range",
     "*_MATH_* __NO_SIGNED_ZEROS__ __SUPPORT_SNAN__ __GCC_IEC_559* __STDC_IEC_*"},
    {"-fopenmp -fopenacc -pthread", "_REENTRANT"},
    {"-fopenmp", "_OPENMP"},
    {"-fopenacc", "_OPENACC"},
    {"-fpic -fPIC -fpie -fPIE -fno-pic -fno-PIC -fno-pie -fno-PIE", "__pic__ __PIC__ __pie__ __PIE__"},
    {"-fno-exceptions", "__EXCEPTIONS __cpp_exceptions"},
    {"-fno-rtti", "__GXX_RTTI __cpp_rtti"},
    {"-fsanitize=*", "__SANITIZE_*"},
    {"-fstack-protector* -fno-stack-protector", "__SSP*"},
    {"-fcf-protection*", "__CET__"},
    {"-ffreestanding", "__STDC_HOSTED__"},
    {"-fabi-version=*", "__GXX_ABI_VERSION"},
    {"-fchar8_t -fno-char8_t", "__cpp_char8_t"},
    {"-fconcepts -fconcepts-ts", "__cpp_concepts"},
    {"-fcoroutines", "__cpp_impl_coroutine"},
    {"-fno-threadsafe-statics", "__cpp_threadsafe_static_init"},
    {"-fno-sized-deallocation -faligned-new -fno-aligned-new", "__cpp_sized_deallocation __cpp_aligned_new"},
    {"-Wno-deprecated", "__DEPRECATED"},
    {"-std=* -ansi", "__cplusplus __cpp_* __STRICT_ANSI__ linux unix"},
    {"-ccbin=*", "__clang* __llvm__ __GNUC__ __GNUG__ __NVCOMPILER* __INTEL_* __VERSION__"},
});

/// Processors keep gaining features, so any reserved macro counts unless it is known to describe something else.
bool may_describe_processor(std::string_view macro) {
  constexpr std::string_view processor_names = "__tune_* __znver* __skylake* __haswell* __core* __k8* __code_model_*";
  constexpr std::string_view others =
      "__CUDA* __NV* __GNU* __GXX* __GLIBC* __STDC* __HIP* __APPLE__ __MINGW* __CYGWIN* __ANDROID__ __QNX__ __INTEL* "
      "__FILE__ __LINE__ __DATE__ __TIME* __VA_* __COUNTER__ *FUNCTION* __LP64__ __SIZEOF_* *ORDER* *_TYPE__* *_H_*";
  if (macro.size() < 3 || !macro.starts_with("__")) return false;
  return matches_list(processor_names, macro) || (macro[2] <= 'Z' && !matches_list(others, macro));
}

}  // namespace

bool changes_macros(std::string_view flag) {
  return (flag.starts_with("-m") && flag != "-m64") ||
         std::ranges::any_of(flag_macros, [&](const FlagMacros& each) { return matches_list(each.flags, flag); });
}

bool may_change_macro(std::string_view flag, std::string_view macro) {
  if (!macro.starts_with('_') && macro != "linux" && macro != "unix") return false;
  if (flag.starts_with("-m")) return may_describe_processor(macro);
  return std::ranges::any_of(flag_macros, [&](const FlagMacros& each) {
    return matches_list(each.macros, macro) && matches_list(each.flags, flag);
  });
}

}  // namespace cukload::detail
