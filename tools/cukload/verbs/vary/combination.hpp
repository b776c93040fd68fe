#pragma once

#include <cukload/compile.hpp>
#include <cukload/tuning.hpp>

#include "compile/signatures/name_uses.hpp"
#include "job/job.hpp"

#include <map>
#include <memory>
#include <string>

namespace cukload::cli {

/// The varied names that aren't macros, each with whether an expression has used it so far.
using VariedNames = std::map<std::string, std::shared_ptr<bool>>;

/// How the sources of the job's launches use a name.
[[nodiscard]] detail::NameUse use_in_sources(const std::string& name, const job::JobSpec& spec,
                                             const Compiler& compiler);

/// Gives the job one combination of `--vary`. A name is a macro if the code uses it and declares no such parameter.
[[nodiscard]] VariedNames apply_combination(const Variant& variant, const Compiler& compiler, job::JobSpec& spec);

/// Throws `ambiguous` for a name that had no effect, since every combination would then be the same.
void require_used(const VariedNames& names, const job::Job& job);

}  // namespace cukload::cli
