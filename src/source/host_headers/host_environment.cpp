#include "source/host_headers/host_environment.hpp"

#include "source/host_headers/catalogue.hpp"
#include "source/host_headers/feature_tests.hpp"
#include "source/host_headers/header_kinds.hpp"
#include "source/host_headers/hiding_headers.hpp"
#include "source/host_headers/host_flags.hpp"
#include "source/host_headers/real_headers.hpp"
#include "source/host_headers/stand_in_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace cukload::detail {
namespace {

using namespace std::string_view_literals;

/// Headers of the toolkit that NVRTC can compile, and that bring none of the standard library under nvcc.
constexpr std::array self_contained_headers{"cuda_fp*"sv, "cuda_bf16*"sv,       "mma.h"sv,
                                            "nv/*"sv,     "math_constants.h"sv, "cuComplex.h"sv};

/// Headers of the toolkit that bring in some of the standard library, but don't need libcu++.
constexpr std::array plain_headers{"cooperative_groups*"sv, "cuda_pipeline*"sv, "cuda_awbarrier*"sv, "curand*"sv};

constexpr std::array cccl_headers{"cuda/*"sv,
                                  "cub/block/*"sv,
                                  "cub/warp/*"sv,
                                  "cub/thread/*"sv,
                                  "cub/iterator/cache_modified_*"sv,
                                  "cub/config.cuh"sv,
                                  "cub/version.cuh"sv,
                                  "cub/util_arch.cuh"sv,
                                  "cub/util_macro.cuh"sv,
                                  "cub/util_math.cuh"sv,
                                  "cub/util_namespace.cuh"sv,
                                  "cub/util_ptx.cuh"sv,
                                  "cub/util_type.cuh"sv,
                                  "thrust/detail/config.h"sv,
                                  "thrust/detail/type_traits.h"sv,
                                  "thrust/functional.h"sv,
                                  "thrust/iterator/counting_iterator.h"sv,
                                  "thrust/iterator/transform_iterator.h"sv,
                                  "thrust/iterator/zip_iterator.h"sv,
                                  "thrust/pair.h"sv,
                                  "thrust/tuple.h"sv,
                                  "thrust/version.h"sv};

/// These hold host code, although their names fit the lists above.
constexpr std::array host_exceptions{"curand_mtgp32_host.h"sv, "cuda/memory_resource"sv, "cuda/stream_ref"sv};

/// What the toolkit's headers, and the adapters, include from the system.
constexpr std::array headers_for_toolkit{
    "assert.h"sv,         "cassert"sv,          "math.h"sv,        "memory.h"sv, "stddef.h"sv,
    "stdint.h"sv,         "stdio.h"sv,          "stdlib.h"sv,      "string.h"sv, "cukload/float.h"sv,
    "cukload/limits.h"sv, "cukload/stdint.h"sv, "cuda_runtime.h"sv};

/// Only a compiler or its command line defines these, so no header need be read to answer for them.
constexpr std::string_view never_in_headers =
    "_WIN* WIN32 WIN64 _MSC_* __APPLE__ __clang* __CUDACC_* __CUDA_ARCH* __HIP* __MINGW* __CYGWIN* NDEBUG DEBUG _DEBUG "
    "_OPENMP __QNX__ __aarch64__";

bool is_device_header(std::string_view header) {
  return matches_any(self_contained_headers, header) || matches_any(plain_headers, header) ||
         matches_any(cccl_headers, header);
}

/// Whether the header is replaced without looking for the real one.
bool always_has_stand_in(std::string_view header) {
  constexpr std::array names{"assert.h"sv, "cassert"sv, "float.h"sv,    "cfloat"sv,
                             "stdint.h"sv, "cstdint"sv, "inttypes.h"sv, "cinttypes"sv};
  return is_implicit_header(header) || matches_any(names, header);
}

std::string_view language_version(std::string_view standard) {
  if (standard.ends_with("03")) return "199711L";
  if (standard.ends_with("11")) return "201103L";
  if (standard.ends_with("14")) return "201402L";
  if (standard.ends_with("20")) return "202002L";
  if (standard.ends_with("23")) return "202302L";
  return "201703L";
}

std::string filled_in(std::string text, const HostEnvironment::Settings& settings) {
  if (!contains(text, "@")) return text;
  text = replaced(std::move(text), "@gcc@", std::to_string(host_compiler_version()));
  text = replaced(std::move(text), "@arch@", std::to_string(settings.arch * 10));
  text = replaced(std::move(text), "@major@", std::to_string(settings.cuda_version / 1000));
  text = replaced(std::move(text), "@minor@", std::to_string(settings.cuda_version % 1000 / 10));
  text = replaced(std::move(text), "@version@", std::to_string(settings.cuda_version));
  return replaced(std::move(text), "@standard@", language_version(settings.standard));
}

std::string macro_lines(auto is_wanted) {
  const StandInCatalogue& all = catalogue();
  std::string lines;
  for (const StandInSection& section : all.sections) {
    if (!is_wanted(section)) continue;
    for (std::size_t i = section.first_entry; i < section.end_entry; ++i) {
      if (all.entries[i].form == StandInEntry::Form::macro) lines.append(all.entries[i].text).append("\n");
    }
  }
  return lines;
}

std::string predefined_for(const HostEnvironment::Settings& settings) {
  const bool is_bare = settings.mode == HostEnvironment::Mode::bare_nvrtc;
  std::string lines = macro_lines([&](const StandInSection& section) {
    return section.is_predefined && (!is_bare || section.placement == Placement::builtin);
  });
  if (is_bare) lines += "#define __CUDACC_RTC__ 1\n#define __CUDACC_RTC_INT128__ 1\n";
  if (settings.arch_suffix == 'a')
    lines.append("#define __CUDA_ARCH_FEAT_SM").append(std::to_string(settings.arch)).append("_ALL 1\n");
  if (settings.cuda_version >= 12090) {
    if (settings.arch_suffix == 'a') lines += "#define __CUDA_ARCH_SPECIFIC__ @arch@\n";
    if (settings.arch_suffix != '\0') lines += "#define __CUDA_ARCH_FAMILY_SPECIFIC__ @arch@\n";
  }
  if (settings.is_relocatable) lines += "#define __CUDACC_RDC__ 1\n";
  if (settings.is_debug) lines += "#define __CUDACC_DEBUG__ 1\n";
  return filled_in(std::move(lines), settings);
}

bool is_stand_in_macro(std::string_view name) {
  const StandInCatalogue& all = catalogue();
  const auto [first, last] = all.entries_by_name.equal_range(name);
  return std::any_of(first, last, [&](const auto& item) {
    const StandInEntry& entry = all.entries[item.second];
    const StandInSection& section = all.sections[entry.section];
    return entry.form == StandInEntry::Form::macro && (section.lists("stdint.h") || section.lists("float.h"));
  });
}

void add_header(HostEnvironment::StandInFiles& supplied, std::string_view name, const WordSet& words) {
  if (std::ranges::find(supplied.headers, name, &NamedText::name) != supplied.headers.end()) return;
  supplied.headers.push_back({std::string{name}, header_text(name, words)});
}

void add_headers(HostEnvironment::StandInFiles& supplied, Placement placement, const WordSet& words) {
  for (const StandInSection& section : catalogue().sections) {
    if (section.placement == placement) add_header(supplied, section.headers.front(), words);
  }
}

}  // namespace

struct HostEnvironment::State {
  explicit State(Settings given)
      : settings(std::move(given)),
        predefined(predefined_for(settings)),
        real(settings.toolkit_dirs, settings.system_dirs, settings.library_headers) {}

  Settings settings;
  std::string predefined;
  RealHeaders real;
  std::map<std::string, std::string, std::less<>> macros_by_header;
};

HostEnvironment::HostEnvironment(Settings settings) : state_(std::make_shared<State>(std::move(settings))) {}

const HostEnvironment::Settings& HostEnvironment::settings() const noexcept { return state_->settings; }

HeaderRole HostEnvironment::role(std::string_view header) const {
  if (always_has_stand_in(header)) return HeaderRole::stand_in;
  if (is_standard_header(header)) {
    return is_listed_in(Placement::header, header) ? HeaderRole::stand_in : HeaderRole::host_only;
  }
  const bool is_in_toolkit = state_->real.in_toolkit(header);
  if (!is_in_toolkit && !state_->real.in_system(header)) return HeaderRole::missing;
  const bool is_foreign = is_third_party_header(header) || (!is_in_toolkit && has_toolkit_name(header));
  if (is_foreign && !may_leave_out(header)) return HeaderRole::unknown;
  if (matches_any(host_exceptions, header)) return HeaderRole::host_only;
  if (is_in_toolkit && is_device_header(header)) return HeaderRole::toolkit;
  return is_listed_in(Placement::part, header) ? HeaderRole::stand_in : HeaderRole::host_only;
}

bool HostEnvironment::may_leave_out(std::string_view header) const {
  return host_library_macros(header) || matches_any(state_->settings.without_headers, header);
}

bool HostEnvironment::reincludes_assert(std::span<const std::string> included) const {
  const auto brings_cccl = [](const std::string& header) {
    return matches_list("cuda/* cub/* thrust/* cooperative_groups*", header);
  };
  return brings_cccl(included.back()) && !may_define("_CCCL_ASSERT", included.first(included.size() - 1)) &&
         state_->real.may_define(included.back(), "_CCCL_ASSERT");
}

bool HostEnvironment::toolkit_lacks(std::string_view header) const {
  return is_device_header(header) && !state_->real.in_toolkit(header);
}

std::string_view HostEnvironment::predefined() const { return state_->predefined; }

std::string_view HostEnvironment::macros_of(std::string_view header) const {
  const auto [place, is_new] = state_->macros_by_header.try_emplace(std::string{header});
  if (is_new && state_->settings.mode != Mode::bare_nvrtc && role(header) == HeaderRole::stand_in) {
    place->second = macro_lines(
        [&](const StandInSection& section) { return section.placement == Placement::header && section.lists(header); });
  }
  return place->second;
}

/// CUDA 12's libcu++ includes its own "type_traits" and the like by bare name, and must not get a stand-in.
std::optional<std::string> HostEnvironment::private_name(std::string_view header) const {
  const bool is_bare = header.find_first_of("./") == std::string_view::npos;
  if (state_->settings.cuda_version >= 13000 || !is_bare) return std::nullopt;
  return "__cukload_" + std::string(header);
}

HostEnvironment::StandInFiles HostEnvironment::stand_ins_for(const WordSet& words,
                                                             std::span<const std::string> included,
                                                             const WordSet& own_types) const {
  StandInFiles supplied;
  PreludeRequest request{.words = &words, .own_types = &own_types, .included = included};
  request.may_define = [&](std::string_view macro) { return may_define(macro, included).has_value(); };
  bool uses_cccl =
      words.contains("cuda") || words.contains("cub") || words.contains("thrust") || words.contains("thread_scope");
  bool uses_groups = false;
  for (const std::string& header : included) {
    if (always_has_stand_in(header)) {
      add_header(supplied, header, words);
      continue;
    }
    const HeaderRole its_role = role(header);
    if (its_role == HeaderRole::stand_in) add_header(supplied, header, words);
    request.has_toolkit_header |= its_role == HeaderRole::toolkit;
    request.has_other_header |= !matches_any(self_contained_headers, header);
    uses_cccl |= its_role == HeaderRole::toolkit && matches_any(cccl_headers, header);
    uses_groups |= its_role == HeaderRole::toolkit && header.starts_with("cooperative_groups");
  }
  for (const NamedText& header : supplied.headers) {
    request.has_toolkit_header |= contains(header.text, "#include");
    uses_cccl |= contains(header.text, "#include <cub/") || contains(header.text, "#include <thrust/");
  }

  supplied.prelude = filled_in(prelude_text(request), state_->settings);
  for (NamedText& header : supplied.headers) header.name = private_name(header.name).value_or(header.name);
  if (!request.has_toolkit_header) return supplied;
  for (const std::string_view name : headers_for_toolkit) {
    if (!private_name(name) || (!uses_cccl && !uses_groups)) add_header(supplied, name, words);
  }
  // A file that declares these types itself was written for NVRTC, and expects libcu++'s own definitions to match.
  if (!own_types.contains("int64_t") && !own_types.contains("uint64_t")) {
    add_headers(supplied, Placement::adapter, words);
    // Before CUDA 12.6, libcu++ includes its own <ctime> by bare name, which would bypass the adapter.
    if (state_->settings.cuda_version < 12060) supplied.headers.push_back({"ctime", "#include <cuda/std/ctime>\n"});
  }
  if (!uses_cccl) {
    add_headers(supplied, Placement::shortcut, words);
    if (uses_groups)
      supplied.prelude += "#undef _CG_LIMIT_INCLUDED_DEPENDENCIES\n#define _CG_LIMIT_INCLUDED_DEPENDENCIES\n";
  }
  return supplied;
}

std::optional<std::string> HostEnvironment::may_define(std::string_view macro,
                                                       std::span<const std::string> included) const {
  if (is_implicit_macro(macro)) return "cuda_runtime.h";
  if (matches_list(never_in_headers, macro) || state_->settings.mode != Mode::nvcc) return std::nullopt;
  for (const std::string& header : included) {
    if (state_->real.may_define(header, macro)) return header;
  }
  // Assume that a missing header defines its library's macros, and includes <stdint.h> or <float.h>.
  for (const std::string& header : included) {
    if (always_has_stand_in(header)) continue;
    if (state_->real.in_toolkit(header) || state_->real.in_system(header)) continue;
    if (is_stand_in_macro(macro) || matches_list(host_library_macros(header).value_or(""), macro)) return header;
  }
  return std::nullopt;
}

std::optional<std::string> HostEnvironment::definition(std::string_view macro,
                                                       std::span<const std::string> included) const {
  const Settings& given = state_->settings;
  if (given.mode == Mode::bare_nvrtc) return std::nullopt;
  constexpr std::string_view macros_of_nvrtc_alone =
      "__CUDA_FTZ __CUDA_PREC_DIV __CUDA_PREC_SQRT __USE_FAST_MATH__ __noinline__ __volatile__ __NV_BUILTIN_* __EDG_* "
      "__ARRAY_OPERATORS __ASSERT_STR_HELPER __CHAR16_T_AND_CHAR32_T __NVRTC_* __RTTI __SIGNED_CHARS__ "
      "__VARIADIC_TEMPLATES";
  const auto defined_as = [&](int value) { return value == 0 ? "" : fmt::format("#define {} {}L", macro, value); };
  if (std::ranges::count(given.flag_macros, macro) > 0) return defined_as(1);
  if (matches_list("linux unix __STRICT_ANSI__", macro))
    return defined_as(macro.starts_with('_') == given.is_strict ? 1 : 0);
  if (matches_list(macros_of_nvrtc_alone, macro)) return "";
  if (matches_list("__has_feature __has_extension", macro) && host_compiler_version() < 14) return "";
  if (const std::optional<int> value = language_feature(macro, given.standard)) return defined_as(*value);
  if (is_implicit_macro(macro) || !may_define(macro, included)) return std::nullopt;
  std::optional<std::string_view> found;
  for (const std::string& each : included) found = found ? found : state_->real.definition(each, macro);
  return found ? std::optional<std::string>(*found) : std::nullopt;
}

std::optional<std::string> HostEnvironment::why_changed_by_flag(std::string_view macro) const {
  if (state_->settings.mode == Mode::bare_nvrtc) return std::nullopt;
  for (const std::string& flag : state_->settings.host_flags) {
    if (may_change_macro(flag, macro)) return fmt::format("under nvcc, {} may change {}", flag, macro);
  }
  return std::nullopt;
}

bool HostEnvironment::may_read(std::string_view pattern, std::span<const std::string> included) const {
  return is_always_read(pattern) || std::ranges::any_of(included, [&](const std::string& header) {
           // An implicit header isn't followed, and its C++ form includes its C form.
           const bool is_c_form = header.starts_with('c') && pattern == header.substr(1) + ".h";
           return is_c_form || state_->real.may_include(header, pattern);
         });
}

TrackedFiles HostEnvironment::tracked() const { return state_->real.tracked(); }

}  // namespace cukload::detail
