#include "verbs/bench/provenance.hpp"

#include "compile/compiler_state.hpp"
#include "compile/nvcc/installation.hpp"
#include "job/build/compile_options.hpp"
#include "output/command_line.hpp"
#include "support/access.hpp"
#include "support/hash.hpp"
#include "support/os/file.hpp"
#include "support/os/process.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::cli {
namespace {

/// Hashes only the files' content, so that another checkout gives the same hash. Without files, hashes the compiled
/// code.
std::string source_hash(const Image& image) {
  std::vector<std::string> hashes;
  for (const std::filesystem::path& file : image.origin().files) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(file, ignored)) hashes.push_back(detail::sha256(detail::read_file(file)));
  }
  if (hashes.empty()) return detail::sha256(detail::as_text(image.data()));
  std::ranges::sort(hashes);
  return hashes.size() == 1 ? hashes.front() : detail::sha256(detail::join(hashes, " "));
}

std::string compiler_version(const Origin& origin, const Compiler& compiler) {
  if (origin.compiler.empty()) return "none";
  detail::CompilerState& state = *detail::Access::state(compiler);
  if (detail::contains(origin.compiler, "nvcc")) {
    const std::string program = detail::require_nvcc(state.toolkit()).program.string();
    const std::string text = detail::run_process({.words = {program, "--version"}}).out;
    const std::size_t at = text.find(", V");
    if (at == std::string::npos) return origin.compiler;
    return origin.compiler + ' ' + text.substr(at + 3, text.find('\n', at) - at - 3);
  }
  return origin.compiler + ' ' + detail::cuda_version(state.dispatcher().nvrtc().version());
}

std::string driver_version(const DeviceInfo& gpu) {
  std::string cuda = "CUDA " + detail::cuda_version(gpu.driver_version);
  try {
    return fmt::format("{}, {}", detail::trim(detail::read_file("/sys/module/nvidia/version")), cuda);
  } catch (const Error&) {
    return cuda;
  }
}

ResultFacts launch_facts(const RunReport& run, const job::JobSpec& spec, const job::BenchSpec& bench) {
  const job::Launch& launch = run.launch();
  const auto words = compile_words(launch.build->compile, spec.build.standard, job::links_of(spec.file, spec.build));
  ResultFacts facts{{"kernel", launch.kernel->name},
                    {"compile", detail::join(words, " ")},
                    {"seed", std::to_string(launch.plan.seed)},
                    {"L2", bench.warm_cache ? "warm" : "cold"}};
  const ResultFacts names{{"with", "arguments"}, {"set", "globals"}, {"as", "launch"}};
  for (const std::vector<std::string>& row : launch_rows(launch, run.shape())) {
    const auto name = names.find(row.front());
    if (name == names.end()) continue;
    std::string& fact = facts[name->second];
    fact.append(fact.empty() ? "" : " ").append(row.back());
  }
  for (std::size_t step = 1; step < run.job.launches.size(); ++step) {
    const job::Launch& later = run.job.launches[step];
    CommandWords parts{later.kernel->name};
    for (const std::vector<std::string>& row : launch_rows(later, run.at_step(step).shape())) {
      if (names.contains(row.front())) parts.push_back(row.back());
    }
    facts[fmt::format("step {}", step + 1)] = detail::join(parts, " ");
  }
  CommandWords buffers;
  for (const job::ArgumentSpec& buffer : spec.launches.front().buffers) buffers.push_back(job::text_of(buffer));
  if (!buffers.empty()) facts["buffers"] = detail::join(buffers, " ");
  return facts;
}

}  // namespace

SavedResult describe_result(const RunReport& run, const job::JobSpec& spec, const job::Measurement& measurement,
                            const DeviceInfo& gpu, const Compiler& compiler, const job::BenchSpec& bench) {
  const Image& image = run.job.build().image;
  std::string hash = source_hash(image);
  for (const auto& [path, other] : run.job.build().others)
    hash = detail::sha256(hash.append(source_hash(other->image)));
  return {.source_sha256 = hash,
          .options = launch_facts(run, spec, bench),
          .environment = {{"cukload", std::string(detail::version())},
                          {"compiler", compiler_version(image.origin(), compiler)},
                          {"driver", driver_version(gpu)},
                          {"gpu", fmt::format("{} ({}, {} SMs)", gpu.name, gpu.arch, gpu.multiprocessors)},
                          {"timer", measurement.timer.name()}},
          .samples_us = measurement.timing.samples_us};
}

}  // namespace cukload::cli
