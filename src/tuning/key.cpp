#include "tuning/key.hpp"

#include "compile/build_key.hpp"
#include "compile/compiler_state.hpp"
#include "compile/nvcc/installation.hpp"
#include "support/access.hpp"
#include "support/hash.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// Identifies a release by name and size. Modification times differ between machines with the same release.
std::string release_of(const fs::path& file) {
  std::error_code ignored;
  const fs::path real = fs::canonical(file, ignored);
  return fmt::format("{} of {} bytes", real.filename().native(), fs::file_size(real, ignored));
}

std::string compiler_release(std::span<const Unit> units, CompilerChoice choice, CompilerState& compiler) {
  const auto is_machine_code = [](const Unit& unit) {
    return unit.image() != nullptr && unit.format() != ObjectFormat::ptx;
  };
  if (units.size() == 1 && is_machine_code(units.front())) return "none";
  const Toolkit& toolkit = compiler.toolkit();
  std::string nvrtc = release_of(toolkit.nvrtc);
  if (choice != CompilerChoice::nvcc) return nvrtc;
  return fmt::format("{}, with {}", release_of(require_nvcc(toolkit).program), nvrtc);
}

std::string driver_release(const DeviceInfo& gpu) {
  std::string release = "CUDA " + cuda_version(gpu.driver_version);
  const fs::path module_version = "/sys/module/nvidia/version";
  std::error_code ignored;
  if (fs::exists(module_version, ignored)) release += fmt::format(", {}", trim(read_file(module_version)));
  return release;
}

/// Whether a fact of the build's cache key belongs in the tuning key. Facts that can't change a timing are left out,
/// and so are those that `tuning_key` states in a more stable form.
bool carries_over(const Fact& fact) {
  constexpr std::array<std::string_view, 5> others{"cukload", "the toolkit", "the compiler", "the output",
                                                   "the template instances"};
  return std::ranges::find(others, fact.label) == others.end() && !fact.label.starts_with("the place of ");
}

/// "f<A,2>" and "f<A, 2>" are the same kernel.
std::string without_loose_spaces(std::string_view name) {
  std::string tight;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool parts_words = !tight.empty() && is_word(tight.back()) && i + 1 < name.size() && is_word(name[i + 1]);
    if (!is_space(name[i]) || parts_words) tight += name[i];
  }
  return tight;
}

bool is_file(const Fact& fact) { return !fact.label.starts_with("the "); }

}  // namespace

std::string TuningKey::digest() const {
  std::string text;
  for (const Fact& fact : facts) {
    text += fmt::format("{}:{}{}:{}", fact.label.size(), fact.label, fact.value.size(), fact.value);
  }
  return sha256(text).substr(0, 32);
}

TuningKey tuning_key(const TuningProblem& problem, const DeviceInfo& gpu, const Compiler& compiler) {
  CompilerState& state = *Access::state(compiler);
  CompileOptions options = problem.options;
  // The host's optimisation level doesn't change a kernel's speed.
  std::erase_if(options.flags, [](const std::string& flag) { return flag.starts_with("--optimize="); });
  const std::vector<Unit> units = read_units(problem.source, options, state);
  TuningKey key{.facts = {{"the kernel", without_loose_spaces(problem.kernel)},
                          {"the problem size", problem.size},
                          {"the GPU", gpu.name},
                          {"the driver", driver_release(gpu)},
                          {"the compiler", compiler_release(units, options.compiler, state)}}};
  const std::string& arch = options.gpu.empty() ? gpu.arch : options.gpu;
  const std::string target = options.targets.empty() ? arch : join(options.targets, ",");
  for (Fact& fact : build_key(units, options, "", target, "").facts) {
    if (carries_over(fact)) key.facts.push_back(std::move(fact));
  }
  return key;
}

std::vector<std::string> key_differences(const TuningKey& stored, const TuningKey& current) {
  std::vector<std::string> differences;
  for (const Fact& fact : current.facts) {
    if (std::ranges::find(stored.facts, fact) != stored.facts.end()) continue;
    const auto before = std::ranges::find(stored.facts, fact.label, &Fact::label);
    if (before == stored.facts.end()) {
      differences.push_back(fact.label + " is new");
    } else if (is_file(fact)) {
      differences.push_back(fact.label + " has changed");
    } else {
      differences.push_back(fmt::format("{} {} '{}' and {} '{}'", fact.label,
                                        fact.label.ends_with('s') ? "were" : "was", before->value,
                                        fact.label.ends_with('s') ? "are" : "is", fact.value));
    }
  }
  for (const Fact& fact : stored.facts) {
    if (std::ranges::find(current.facts, fact.label, &Fact::label) == current.facts.end()) {
      differences.push_back(fact.label + " is no longer used");
    }
  }
  return differences;
}

}  // namespace cukload::detail
