// Opening, building and loading code, and the globals of a loaded module.

#include "python/program.hpp"

#include <cukload/binary.hpp>
#include <cukload/module.hpp>

#include "compile/inputs/input_file.hpp"
#include "compile/requests/frozen_inputs.hpp"
#include "image/image_state.hpp"
#include "image/names/cxx_type.hpp"
#include "job/build/kernel_file.hpp"
#include "python/binding.hpp"
#include "python/callee.hpp"
#include "python/values.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cukload::python {
namespace {

using ReleasesGil = nb::call_guard<nb::gil_scoped_release>;

/// A reference to a struct, or a table of pointers to structs.
bool leads_to_structs(const Type& type) {
  if (type.scalar == Scalar::none && type.name.ends_with('&')) return true;
  const std::optional<detail::Layout> inner = pointed_pointer({.type = type});
  return inner && inner->type.scalar == Scalar::none && !detail::contains(inner->type.name, "void*");
}

Image loadable_member(const Image& image, const CompileOptions& options) {
  return image.format() == ImageFormat::fatbin ? image.select(options.gpu) : image;
}

/// A program or a shared library stays a `Binary`, because it may hold many modules.
std::variant<Input, Binary> open_path(const std::filesystem::path& path) {
  const job::KernelFile file = job::KernelFile::open(path == "-" ? "./-" : path);
  if (file.binary() != nullptr && !detail::is_relocatable(*file.binary())) return *file.binary();
  return file.input();
}

Input input_from_bytes(std::string name, const nb::bytes& content) {
  const std::string_view bytes(content.c_str(), content.size());
  if (detail::is_source(bytes)) return Source::text(std::move(name), bytes);
  return Image::bytes(std::move(name), std::as_bytes(std::span(bytes)));
}

nb::bytes encode_global(Program& program, std::string_view name, nb::handle value, int device) {
  const GlobalInfo& global = program.image().global(name);
  const detail::Layout layout = without_gil([&] { return program.layout_of(global); });
  std::vector<std::byte> bytes(global.size);
  CallPlacement placement(device, std::nullopt);
  try {
    encode(value, layout, bytes, placement);
  } catch (const Error& error) {
    detail::fail(error.code(), "can't set {}: {}", global.name, error.what());
  }
  return nb::bytes(bytes.data(), bytes.size());
}

nb::object read_global(Program& program, const Module& module, std::string_view name) {
  const GlobalInfo& global = program.image().global(name);
  std::vector<std::byte> bytes(global.size);
  const detail::Layout layout = without_gil([&] {
    module.global(global.symbol).read(bytes);
    return program.layout_of(global);
  });
  return decode(bytes, layout);
}

void bind_compile_options(nb::module_& module) {
  nb::enum_<CompilerChoice>(module, "CompilerChoice")
      .value("auto", CompilerChoice::automatic)
      .value("nvrtc", CompilerChoice::nvrtc)
      .value("nvcc", CompilerChoice::nvcc);
  nb::enum_<Dialect>(module, "Dialect")
      .value("auto", Dialect::automatic)
      .value("nvrtc", Dialect::nvrtc)
      .value("nvcc", Dialect::nvcc);
  nb::class_<Header>(module, "Header").def(nb::init<std::string, std::string>());
  using Options = CompileOptions;
  nb::class_<Options>(module, "CompileOptions")
      .def(nb::init<>())
      .def(nb::init<const Options&>())
      .def_rw("targets", &Options::targets)
      .def_rw("instantiate", &Options::instantiate)
      .def_rw("defines", &Options::defines)
      .def_rw("include_dirs", &Options::include_dirs)
      .def_rw("gpu", &Options::gpu)
      .def_rw("standard", &Options::standard)
      .def_rw("line_info", &Options::line_info)
      .def_rw("debug", &Options::debug)
      .def_rw("fast_math", &Options::fast_math)
      .def_rw("max_registers", &Options::max_registers)
      .def_rw("flags", &Options::flags)
      .def_rw("link", &Options::link)
      .def_rw("lto", &Options::lto)
      .def_rw("timeout_seconds", &Options::timeout_seconds)
      .def_rw("compiler", &Options::compiler)
      .def_rw("headers", &Options::headers)
      .def_rw("pre_includes", &Options::pre_includes)
      .def_rw("dialect", &Options::dialect)
      .def_rw("without_headers", &Options::without_headers);
  nb::class_<CompilerOptions>(module, "CompilerOptions")
      .def(nb::init<>())
      .def_rw("toolkit", &CompilerOptions::toolkit)
      .def_rw("cache", &CompilerOptions::cache)
      .def_rw("cache_dir", &CompilerOptions::cache_dir)
      .def_rw("cache_bytes", &CompilerOptions::cache_bytes)
      .def_rw("shared_cache", &CompilerOptions::shared_cache)
      .def_rw("precompiled_headers", &CompilerOptions::precompiled_headers)
      .def_rw("workers", &CompilerOptions::workers)
      .def_rw("system_include_dirs", &CompilerOptions::system_include_dirs);
}

}  // namespace

Program::Program(const Compiler& compiler, const Input& input, const CompileOptions& options)
    : image_(loadable_member(compiler.compile(input, options), options)), layouts_(compiler, input, options) {}

detail::Layout Program::layout_of(const KernelInfo& kernel, std::size_t param) {
  const std::scoped_lock lock(mutex_);
  const Type type = layouts_.type_of(kernel, param);
  const bool needs_layout = detail::may_have_fields(type) || leads_to_structs(type);
  const detail::Layout* found = needs_layout ? layouts_.of(kernel, param) : nullptr;
  detail::Layout layout = found != nullptr ? *found : plain_layout(type, kernel.params[param].size);
  const auto& hints = detail::Access::state(image_)->source_hints;
  if (const auto own = hints.find(kernel.symbol); own != hints.end() && layout.enumerators.empty()) {
    std::ranges::copy_if(own->second.enumerators, std::back_inserter(layout.enumerators),
                         [&](const detail::Enumerator& each) { return each.type == type.name && !each.value.empty(); });
  }
  if (layout.kind == detail::Layout::Kind::pointer) layout.type = type;
  return layout;
}

detail::Layout Program::layout_of(const GlobalInfo& global) {
  const std::scoped_lock lock(mutex_);
  // An enum is a scalar too, but only its layout has the enumerators.
  const bool is_number = detail::describe_type(global.type.name).kind == TypeKind::scalar;
  const detail::Layout* found = !is_number ? layouts_.of(global) : nullptr;
  return found != nullptr ? *found : plain_layout(global.type, global.size);
}

void bind_programs(nb::module_& module) {
  nb::class_<Input>(module, "Input").def_static("from_bytes", input_from_bytes);
  nb::class_<Binary>(module, "Binary")
      .def(
          "module_with",
          [](const Binary& binary, std::string_view kernel, std::string_view gpu) {
            return Input(binary.image_with(kernel, gpu));
          },
          ReleasesGil());
  module.def("open", open_path, ReleasesGil());
  bind_compile_options(module);
  nb::class_<Compiler>(module, "Compiler").def(nb::init<>()).def(nb::init<CompilerOptions>());
  module.def("instance_in", detail::instance_in);
  module.def("current_device", current_device);
  module.def(
      "architectures",
      [] {
        std::vector<std::string> names;
        for (const DeviceInfo& gpu : devices()) names.push_back(gpu.arch);
        return names;
      },
      ReleasesGil());
  module.attr("default_gpu") = default_gpu;

  nb::class_<Program>(module, "Program")
      .def_prop_ro("image", [](const Program& program) { return program.image(); })
      .def("encode_global", encode_global, nb::arg(), nb::arg().none(), nb::arg())
      .def("read_global", read_global)
      .def(
          "load", [](const Program& program, int device) { return device_at(device).load(program.image()); },
          ReleasesGil());
  module.def(
      "build",
      [](const Compiler& compiler, const Input& input, const CompileOptions& options) {
        return std::make_shared<Program>(compiler, input, options);
      },
      ReleasesGil());

  nb::class_<Module>(module, "LoadedModule")
      .def("kernel", &Module::kernel, ReleasesGil())
      .def(
          "address_of", [](const Module& loaded, std::string_view name) { return loaded.global(name).native(); },
          ReleasesGil())
      .def("write_global", [](const Module& loaded, std::string_view name, const nb::bytes& content) {
        const std::span bytes = std::as_bytes(std::span(content.c_str(), content.size()));
        without_gil([&] { loaded.global(name).write(bytes); });
      });
  module.def(
      "callee",
      [](Program& program, std::string_view name, const std::vector<bool>& takes_strides) {
        return std::make_shared<Callee>(program, program.image().kernel(name), takes_strides);
      },
      ReleasesGil());
}

}  // namespace cukload::python
