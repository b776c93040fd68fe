#include "compile/nvrtc/minimal.hpp"

#include "source/host_headers/header_kinds.hpp"
#include "source/text_patterns.hpp"

#include <algorithm>
#include <string>
#include <string_view>

namespace cukload::detail {
namespace {

bool may_name_omitted_part(std::string_view word) {
  constexpr std::string_view omitted =
      "CU* tex1* tex2* tex3* texCube* surf1* surf2* surf3* surfCube* __CUDART* __CUDACC_RTC_MINIMAL__ *_INDIRECT_* "
      "*_VERSION* PATCH_LEVEL libraryProperty* __nv_tex* __nv_i*";
  // A word such as cuda_fp16 is part of a header's name.
  return (word.starts_with("cuda") && !word.starts_with("cuda_")) || matches_list(omitted, word);
}

bool mentions_omitted_part(std::string_view text) {
  bool mentions = false;
  for_each_word(text, [&](std::string_view word) { mentions = mentions || may_name_omitted_part(word); });
  return mentions;
}

/// The system's headers reach NVRTC only as stand-ins. The toolkit's that are listed here are tested to need none of
/// the omitted parts.
bool is_unaffected_header(const std::string& name) {
  return matches_list("cuda_fp16.h cuda_bf16.h cuda_fp8.h mma.h math_constants.h __cukload*", name) ||
         is_system_header(name);
}

}  // namespace

bool is_same_when_minimal(const NvrtcJob& job, const SourceRequest& request) {
  // In a large source, the search would take longer than the option saves.
  constexpr std::size_t most_bytes = std::size_t{256} << 10U;
  const CompileSettings& settings = request.settings();
  const auto rules_it_out = [](const std::string& option) {
    return matches_list("--minimal --device-debug --relocatable* --extensible*", option);
  };
  if (request.linkage != Linkage::whole || !settings.only_for_nvrtc.empty() || !job.is_self_contained ||
      std::ranges::any_of(job.options, rules_it_out) ||
      !std::ranges::all_of(job.outside_headers, is_unaffected_header) ||
      std::ranges::any_of(settings.defines, mentions_omitted_part) ||
      std::ranges::any_of(request.options.instantiate, mentions_omitted_part))
    return false;

  std::size_t bytes = 0;
  return std::ranges::none_of(request.unit.tree()->files, [&](const SourceFile& file) {
    bytes += file.text.size();
    return bytes > most_bytes || mentions_omitted_part(file.text);
  });
}

}  // namespace cukload::detail
