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

/// Adds the library headers that were embedded with the source. The job's own headers take precedence, as they do over
/// the toolkit's files.
void add_library_headers(NvrtcJob& job, const SourceRequest& request);

/// Defines the `-D` macros after NVRTC's built-in header, which uses names such as `T`, `a` and `x`. Macros that are
/// meant to configure that header stay on the command line.
void define_macros_late(NvrtcJob& job);

/// Adds a `--pre-include` header, ahead of any others.
void pre_include(NvrtcJob& job, NvrtcHeader header);

/// NVRTC's log as diagnostics, with the user's names for the files.
[[nodiscard]] std::vector<std::string> nvrtc_diagnostics(std::string_view log, const SourceRequest& request);

}  // namespace cukload::detail
