#pragma once

#include <cukload/compile.hpp>

#include "compile/nvrtc.hpp"
#include "compile/product.hpp"
#include "compile/unit.hpp"
#include "image/target.hpp"

#include <functional>

namespace cukload::detail {

enum class Linkage : std::uint8_t {
  whole,        ///< A cubin or PTX that loads as it is.
  relocatable,  ///< Code for the linker: LTO-IR if the options ask for LTO.
};

struct SourceRequest {
  const Unit& unit;
  const CompileOptions& options;
  const Toolkit& toolkit;
  Target target;
  Linkage linkage = Linkage::whole;
  int cuda_version = 13000;
  /// If not null, it is set to the text that was last given to NVRTC, the user's headers included.
  std::string* compiled_text = nullptr;
};

using RunNvrtc = std::function<NvrtcResult(const NvrtcJob&)>;

/// Compiles one source for one target. Throws `CompileError`, or `not_found` for a bad template instance.
[[nodiscard]] Product compile_source(const SourceRequest& request, const RunNvrtc& run);

/// What the text alone tells, for a compiler other than NVRTC.
struct SourceSurvey {
  Declarations declared{};
  std::vector<std::string> notes{};  ///< That `main()` doesn't run, and the like.
};

[[nodiscard]] SourceSurvey survey_source(const SourceRequest& request);

/// Whether a source failed only because it launches kernels or calls the device runtime, and so must be linked.
[[nodiscard]] bool needs_device_runtime(std::string_view log) noexcept;

}  // namespace cukload::detail
