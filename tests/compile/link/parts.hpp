#pragma once

#include <cukload/image.hpp>

#include "compile/link/linker.hpp"
#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "harness/toolkit.hpp"

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace cukload::test {

using detail::LinkJob;
using detail::LinkPart;

/// What NVRTC can make for the linker.
inline constexpr std::array forms{ObjectFormat::ptx, ObjectFormat::cubin, ObjectFormat::lto_ir};

/// Compiles for separate linking, unless `whole`. `arch` is "90" or "90a".
[[nodiscard]] LinkPart part(const std::string& name, const std::string& code, ObjectFormat form,
                            const std::string& arch = "90", bool whole = false);
/// The same for a file in tests/cases.
[[nodiscard]] LinkPart case_part(const std::string& name, ObjectFormat form, const std::string& arch = "90");
/// Through `read_object`.
[[nodiscard]] LinkPart read_part(const std::string& name, std::string bytes);

/// Links, for sm_90 unless the job has a target, and checks that nothing reaches stderr.
Image link(LinkJob job, const detail::Toolkit& with = toolkit());

/// Whether a cubin still has a symbol, which an inlined function doesn't.
[[nodiscard]] bool has_symbol(const Image& cubin, const std::string& symbol);
[[nodiscard]] std::string bytes_of(const Image& image);

}  // namespace cukload::test
