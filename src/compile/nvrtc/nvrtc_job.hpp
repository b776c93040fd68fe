#pragma once

// The parts of an NVRTC job that are the same whether its text was edited or not.

#include "compile/nvrtc/nvrtc.hpp"
#include "compile/source_request.hpp"
#include "source/snapshot.hpp"

#include <string>
#include <vector>

namespace cukload::detail {

/// A job for the request's options, less its target. `files` are the source and then the user's headers.
/// Throws `bad_option` for a flag that only nvcc can honour.
[[nodiscard]] NvrtcJob nvrtc_job(const SourceRequest& request, std::vector<NamedText> files,
                                 const std::vector<std::string>& defines);

/// NVRTC reads a header of its own after the command line's macros, and names things `T`, `a` or `x` there. This
/// moves the macros behind that header, but for those that are meant to configure it.
void define_macros_late(NvrtcJob& job);

/// Puts a header before the source, and before any that is there already.
void pre_include(NvrtcJob& job, NvrtcHeader header);

/// NVRTC's log as diagnostics, with the user's names for the files.
[[nodiscard]] std::vector<std::string> nvrtc_diagnostics(std::string_view log, const SourceRequest& request);

}  // namespace cukload::detail
