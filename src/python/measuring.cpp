// Timing and tuning, with Python's functions as the work.

#include <cukload/timing.hpp>
#include <cukload/tuning.hpp>

#include "compile/signatures/name_uses.hpp"
#include "compile/signatures/template_parameters.hpp"
#include "python/placement.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "tuning/space.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace cukload::python {
namespace {

using NamedValues = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// Calls back into Python. Ctrl-C takes effect there too.
template <class... Arguments>
bool call_back(nb::handle function, const Arguments&... arguments) {
  const nb::gil_scoped_acquire acquired;
  try {
    return function(arguments...).is(Py_True);
  } catch (const nb::python_error& error) {
    throw_if_own(error);
    throw;
  }
}

std::uintptr_t handle_of(StreamView stream) noexcept { return reinterpret_cast<std::uintptr_t>(stream.native()); }

/// `function` takes the stream's handle, and may be None.
std::function<void(StreamView)> queued_by(nb::handle function, int device) {
  if (function.is_none()) return {};
  return [function, device](StreamView stream) {
    const TimedStream timed(device, stream);
    call_back(function, handle_of(stream));
  };
}

std::vector<Timing> time_functions(int device, const nb::list& functions, nb::handle restore,
                                   const TimingOptions& options) {
  std::vector<TimedWork> works;
  for (const nb::handle function : functions)
    works.push_back({.launch = queued_by(function, device), .restore = queued_by(restore, device)});
  return without_gil([&] { return measure(device_at(device), works, options); });
}

Device with_compiler(int device, const Compiler& compiler) {
  return Device(device_at(device).info().ordinal, compiler);
}

/// `steps` has the methods `where`, `launch`, `restore` and `check`.
Tuning tune_with(int device, const Compiler& compiler, const TuningProblem& problem, const NamedValues& vary,
                 nb::handle steps, TuningOptions options) {
  for (const auto& [name, values] : vary)
    options.vary.push_back({.name = name, .values = {values.begin(), values.end()}});
  const nb::object where = steps.attr("where");
  const nb::object launch = steps.attr("launch");
  const nb::object restore = steps.attr("restore");
  const nb::object check = steps.attr("check");
  options.where = [&](const Variant& variant) { return call_back(where, variant.values); };
  options.launch = [&](const Kernel& /*kernel*/, const Variant& variant, StreamView stream) {
    const TimedStream timed(device, stream);
    call_back(launch, variant.values, handle_of(stream));
  };
  options.restore = queued_by(restore, device);
  options.check = [&](const Variant& variant) { return call_back(check, variant.values); };
  return without_gil([&] { return tune(with_compiler(device, compiler), problem, options); });
}

/// The kernel's name and the options, as tuning builds that variant.
std::pair<std::string, CompileOptions> build_of(const Compiler& compiler, const TuningProblem& problem,
                                                std::vector<std::pair<std::string, std::string>> values) {
  const Variant variant{.values = std::move(values)};
  const auto names = detail::template_parameters(problem.kernel, problem.source, problem.options, compiler);
  return {detail::variant_kernel(problem.kernel, variant),
          detail::variant_options(problem.options, problem.kernel, variant, 0, names)};
}

bool code_uses(const Compiler& compiler, const TuningProblem& problem, std::string_view name) {
  const CompileOptions& options = problem.options;
  const std::string given = fmt::format("{} {} {} {}", problem.kernel, detail::join(options.instantiate, " "),
                                        detail::join(options.defines, " "), detail::join(options.flags, " "));
  return detail::mentions(given, name) ||
         detail::use_of_name(name, problem.source, options, compiler) != detail::NameUse::none;
}

Tuned stored_winner(int device, const Compiler& compiler, const TuningProblem& problem) {
  std::string why_not;
  std::optional<Tuned> winner = find_tuned(with_compiler(device, compiler), problem, &why_not);
  if (!winner) detail::fail(ErrorCode::not_found, "{} has no tuned variant: {}", problem.kernel, why_not);
  return std::move(*winner);
}

std::string describe_timing(const Timing& timing) {
  const Distribution& us = timing.us;
  return fmt::format("{:.2f} us (the median of {} samples from {:.2f} to {:.2f}{}{}{})", us.p50, us.count, us.min,
                     us.max, timing.stable ? "" : "; not stable", timing.throttling.empty() ? "" : "; slowed by ",
                     detail::join(timing.throttling, ", "));
}

void bind_tuning(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> releases_gil;
  nb::class_<TuningProblem>(module, "TuningProblem")
      .def(nb::init<Input, std::string, std::string, CompileOptions, std::filesystem::path>());
  nb::class_<TuningOptions>(module, "TuningOptions")
      .def(nb::init<>())
      .def_rw("max_variants", &TuningOptions::max_variants)
      .def_rw("max_seconds", &TuningOptions::max_seconds)
      .def_rw("resume", &TuningOptions::resume);
  nb::class_<VariantResult>(module, "VariantResult")
      .def_prop_ro("values", [](const VariantResult& result) { return result.variant.values; })
      .def_prop_ro("status", [](const VariantResult& result) { return to_string(result.status); })
      .def_prop_ro("us", [](const VariantResult& result) { return result.us.p50; })
      .def_ro("reason", &VariantResult::reason);
  nb::class_<Tuned>(module, "Tuned")
      .def_prop_ro("values", [](const Tuned& tuned) { return tuned.variant.values; })
      .def_ro("kernel", &Tuned::kernel)
      .def_ro("options", &Tuned::options);
  nb::class_<Tuning>(module, "Tuning").def_ro("winner", &Tuning::winner).def_ro("results", &Tuning::results);
  module.def("tune", tune_with);
  module.def("build_of", build_of, releases_gil);
  module.def("code_uses", code_uses, releases_gil);
  module.def("stored_winner", stored_winner, releases_gil);
}

}  // namespace

void bind_measuring(nb::module_& module) {
  nb::class_<TimingOptions>(module, "TimingOptions")
      .def(nb::init<>())
      .def_rw("max_seconds", &TimingOptions::max_seconds)
      .def_rw("precision", &TimingOptions::precision)
      .def_rw("min_samples", &TimingOptions::min_samples)
      .def_rw("max_samples", &TimingOptions::max_samples)
      .def_rw("cold_cache", &TimingOptions::cold_cache);
  nb::class_<Timing>(module, "Timing", "The GPU's time for some work, in microseconds.")
      .def_prop_ro("us", [](const Timing& timing) { return timing.us.p50; })
      .def_prop_ro("p95_us", [](const Timing& timing) { return timing.us.p95; })
      .def_prop_ro("p99_us", [](const Timing& timing) { return timing.us.p99; })
      .def_ro("samples_us", &Timing::samples_us)
      .def_ro("stable", &Timing::stable)
      .def_ro("throttling", &Timing::throttling)
      .def("__repr__", describe_timing);
  module.def("measure", time_functions, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  bind_tuning(module);
}

}  // namespace cukload::python
