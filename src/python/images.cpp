// What Python can read of an image, and of the costs of using it.

#include <cukload/advice.hpp>
#include <cukload/listing.hpp>
#include <cukload/occupancy.hpp>
#include <cukload/version.hpp>

#include "image/arguments/scalar_types.hpp"
#include "image/image_state.hpp"
#include "python/array_view.hpp"
#include "support/access.hpp"
#include "support/text.hpp"

#include <fmt/core.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::python {
namespace {

std::optional<std::string> dtype_if_known(const Type& type) {
  return type.scalar == Scalar::none ? std::nullopt : std::optional(dtype_of(type.scalar));
}

std::string describe_kernel(const KernelInfo& kernel) {
  std::string text = fmt::format("{}\n  {}", kernel.signature(), kernel.arch);
  if (kernel.registers) text += fmt::format(", {} registers", *kernel.registers);
  text += fmt::format(", {} bytes of shared memory, {} bytes of local memory", kernel.shared_bytes, kernel.local_bytes);
  if (kernel.spills && kernel.spills->store_bytes > 0)
    text += fmt::format(", {} bytes spilled", kernel.spills->store_bytes);
  return text;
}

std::string sass_text(const Image& cubin, const std::string& kernel) {
  std::string text;
  const std::vector<SassListing> listings = disassemble(cubin, {.kernels = {kernel}});
  for (const SassInstruction& each : listings.front().instructions) {
    if (!each.label.empty()) text += each.label + ":\n";
    text += fmt::format("  {:04x} {:>5} {} {}\n", each.address, each.predicate, each.opcode, each.operands);
  }
  return text;
}

std::string ptx_text(const Image& ptx, std::string_view kernel) {
  std::string text;
  for (const PtxLine& line : ptx_listing(ptx, kernel)) text += line.text + '\n';
  return text;
}

std::vector<std::string> advice_texts(const Image& cubin, const std::string& kernel) {
  std::vector<std::string> texts;
  const std::vector<SassListing> listings = disassemble(cubin, {.kernels = {kernel}});
  for (const Advice& each : advise(cubin.kernel(kernel), listings.front(), {.warnings = cubin.warnings()}))
    texts.push_back(fmt::format("{} ({})", each.message, each.evidence));
  return texts;
}

std::vector<std::string> limit_names(const Occupancy& found) {
  std::vector<std::string> names;
  names.reserve(found.limits.size());
  for (const OccupancyLimit limit : found.limits) names.emplace_back(to_string(limit));
  return names;
}

void bind_signatures(nb::module_& module) {
  nb::class_<Parameter>(module, "Parameter", "A parameter of a kernel. What the image doesn't tell is empty or None.")
      .def_ro("name", &Parameter::name)
      .def_ro("size", &Parameter::size)
      .def_prop_ro("type", [](const Parameter& param) { return param.type.name; })
      .def_prop_ro("dtype", [](const Parameter& param) { return dtype_if_known(param.type); })
      .def("__repr__", [](const Parameter& param) {
        return fmt::format("<cukload.Parameter {} {}, {} bytes>", param.type.name, param.name, param.size);
      });
  nb::class_<KernelInfo>(module, "KernelInfo", "A kernel's signature and resources.")
      .def_ro("name", &KernelInfo::name)
      .def_ro("symbol", &KernelInfo::symbol)
      .def_ro("arch", &KernelInfo::arch)
      .def_ro("params", &KernelInfo::params)
      .def_ro("registers", &KernelInfo::registers)
      .def_ro("shared_bytes", &KernelInfo::shared_bytes)
      .def_ro("local_bytes", &KernelInfo::local_bytes)
      .def_ro("constant_bytes", &KernelInfo::constant_bytes)
      .def_ro("max_threads", &KernelInfo::max_threads)
      .def_prop_ro(
          "spill_bytes",
          [](const KernelInfo& info) { return info.spills ? std::optional(info.spills->store_bytes) : std::nullopt; })
      .def_prop_ro("signature", &KernelInfo::signature)
      .def("__repr__", describe_kernel);
  nb::class_<GlobalInfo>(module, "GlobalInfo", "A __device__, __constant__ or __managed__ variable.")
      .def_ro("name", &GlobalInfo::name)
      .def_ro("symbol", &GlobalInfo::symbol)
      .def_ro("size", &GlobalInfo::size)
      .def_prop_ro("type", [](const GlobalInfo& global) { return global.type.name; })
      .def_prop_ro("dtype", [](const GlobalInfo& global) { return dtype_if_known(global.type); })
      .def_prop_ro("space", [](const GlobalInfo& global) { return to_string(global.space); })
      .def("__repr__", [](const GlobalInfo& global) {
        return fmt::format("{} {} ({}, {} bytes)", global.type.name, global.name, to_string(global.space), global.size);
      });
  nb::class_<detail::SpeltParameter>(module, "SpeltParameter")
      .def_ro("name", &detail::SpeltParameter::name)
      .def_ro("type", &detail::SpeltParameter::type);
  nb::class_<detail::KernelTemplate>(module, "KernelTemplate")
      .def_ro("template_params", &detail::KernelTemplate::template_params)
      .def_ro("params", &detail::KernelTemplate::params);
  nb::class_<Occupancy>(module, "Occupancy", "How much of a kernel one SM holds at once.")
      .def_ro("blocks", &Occupancy::blocks)
      .def_ro("warps", &Occupancy::warps)
      .def_ro("max_warps", &Occupancy::max_warps)
      .def_prop_ro("limits", limit_names)
      .def("__repr__", [](const Occupancy& found) {
        return fmt::format("{} blocks of {} threads, {} of {} warps, limited by {}", found.blocks, found.threads,
                           found.warps, found.max_warps, detail::join(limit_names(found), " and "));
      });
  module.def("occupancy", [](const KernelInfo& kernel, int threads, std::size_t shared_bytes) {
    return occupancy(kernel, threads, {.shared_bytes = shared_bytes});
  });
}

void bind_costs(nb::module_& module) {
  nb::class_<Costs>(module, "Costs", "The host's time for each step on the way to a kernel's first launch.")
      .def_prop_ro("ms",
                   [](const Costs& costs) {
                     nb::dict phases;
                     for (const Cost& cost : costs.phases())
                       phases[nb::cast(to_string(cost.phase))] = costs.ms(cost.phase);
                     return phases;
                   })
      .def_prop_ro("elapsed_ms", &Costs::elapsed_ms)
      .def("__repr__", [](const Costs& costs) { return to_string(costs); });
  nb::class_<WarmUp>(module, "WarmUp", "What a warm-up paid for.")
      .def_prop_ro("ms", &WarmUp::ms)
      .def_prop_ro("reserved_bytes", &WarmUp::reserved_bytes)
      .def("__repr__", [](const WarmUp& warm_up) { return to_string(warm_up); });
}

}  // namespace

void bind_images(nb::module_& module) {
  bind_signatures(module);
  bind_costs(module);
  module.attr("version") = fmt::format("{}.{}.{}", CUKLOAD_VERSION_MAJOR, CUKLOAD_VERSION_MINOR, CUKLOAD_VERSION_PATCH);
  std::map<std::string, std::string_view> cxx_types;
  for (const detail::ScalarType& type : std::span(detail::scalar_types).subspan(1))
    cxx_types[dtype_of(type.scalar)] = type.cxx;
  module.attr("cxx_types") = cxx_types;

  const nb::call_guard<nb::gil_scoped_release> releases_gil;
  nb::class_<Image>(module, "Image")
      .def_prop_ro("name", &Image::name)
      .def_prop_ro("data", [](const Image& image) { return nb::bytes(image.data().data(), image.data().size()); })
      .def_prop_ro("kernels", &Image::kernels, nb::rv_policy::copy)
      .def_prop_ro("globals", &Image::globals, nb::rv_policy::copy)
      .def_prop_ro("warnings", &Image::warnings)
      .def_prop_ro("notes", [](const Image& image) { return image.origin().notes; })
      .def_prop_ro("costs", &Image::costs, nb::rv_policy::copy)
      .def_prop_ro("templates",
                   [](const Image& image) {
                     const auto& definitions = detail::Access::state(image)->template_definitions;
                     return std::vector<std::pair<std::string, detail::KernelTemplate>>(definitions.begin(),
                                                                                        definitions.end());
                   })
      .def_prop_ro("own_variables", [](const Image& image) { return detail::Access::state(image)->own_variables; })
      .def_prop_ro("local_statics", [](const Image& image) { return detail::Access::state(image)->local_statics; })
      .def_prop_ro("is_from_source", [](const Image& image) { return !image.origin().compiler.empty(); })
      .def("kernel", &Image::kernel, nb::rv_policy::copy)
      .def("variable", &Image::global, nb::rv_policy::copy)
      .def("sass", sass_text, releases_gil)
      .def("ptx", ptx_text, releases_gil)
      .def("advice", advice_texts, releases_gil);
}

}  // namespace cukload::python
