#include "compile/inputs/embedded.hpp"

#include <cukload/detail/embedded.hpp>

#include "compile/flags/settings.hpp"
#include "compile/signatures/source_facts.hpp"
#include "image/image_state.hpp"
#include "source/embedding.hpp"
#include "source/source_state.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/hash.hpp"
#include "support/serialise.hpp"
#include "support/toolkit/build_info.hpp"

#include <algorithm>
#include <map>

namespace cukload::detail {
namespace {

// These marks number the format and not the build, because a program may run with a newer library than it was built
// with.
constexpr std::string_view source_mark = "cukload source 2\n";
constexpr std::string_view image_mark = "cukload image 2\n";
// Version 2 of each adds fields at the end.
constexpr std::string_view source_mark_1 = "cukload source 1\n";
constexpr std::string_view image_mark_1 = "cukload image 1\n";

/// A parameter or a global.
struct TypedName {
  std::string name{};
  Type type{};

  static auto fields(auto& self) {
    return std::tie(self.name, self.type.kind, self.type.name, self.type.scalar, self.type.element_size,
                    self.type.read_only);
  }
};

/// A kernel's parameters, or a global by itself, for one target.
struct PackedDeclaration {
  std::string symbol{};
  std::string arch{};
  std::vector<TypedName> parts{};

  static auto fields(auto& self) { return std::tie(self.symbol, self.arch, self.parts); }
};

struct PackedImage {
  std::string name{};
  std::string bytes{};
  std::vector<PackedDeclaration> declared{};
  std::vector<std::string> templates{};
  std::vector<NamedInstance> instances{};

  static auto fields_of_version_1(auto& self) { return std::tie(self.name, self.bytes, self.declared, self.templates); }
  static auto fields(auto& self) { return std::tuple_cat(fields_of_version_1(self), std::tie(self.instances)); }
};

[[noreturn]] void fail_to_unpack() {
  fail(ErrorCode::bad_image,
       "the embedded kernels are damaged, or in a format that cukload {} can't read; rebuild the program with the "
       "command of that version",
       version());
}

template <class Content>
struct Version1 {
  Content& content;

  static auto fields(auto& self) { return Content::fields_of_version_1(self.content); }
};

template <class Content>
Content unpacked(std::string_view bytes, std::string_view mark, std::string_view mark_1) {
  Content content;
  Version1<Content> first{content};
  const bool is_whole = (bytes.starts_with(mark) && unpack(bytes.substr(mark.size()), content)) ||
                        (bytes.starts_with(mark_1) && unpack(bytes.substr(mark_1.size()), first));
  if (!is_whole) fail_to_unpack();
  return content;
}

void add_declarations(ImageState& image, const std::vector<PackedDeclaration>& declared) {
  std::map<std::pair<std::string_view, std::string_view>, std::span<const TypedName>> known;
  for (const auto& [symbol, arch, parts] : declared) known[{symbol, arch}] = parts;
  for (KernelInfo& kernel : image.kernels) {
    const std::span<const TypedName> params = known[{kernel.symbol, kernel.arch}];
    if (params.size() != kernel.params.size()) fail_to_unpack();
    for (std::size_t i = 0; i < params.size(); ++i) {
      kernel.params[i].name = params[i].name;
      kernel.params[i].type = params[i].type;
    }
  }
  for (GlobalInfo& global : image.globals) {
    if (const auto parts = known[{global.symbol, global.arch}]; !parts.empty()) global.type = parts.front().type;
  }
}

}  // namespace

std::string pack_embedding(const Embedding& embedding) { return std::string(source_mark) + pack(embedding); }

std::string pack_source(const SourceTree& tree, const CompileOptions& options, std::vector<NamedText> library_headers) {
  std::string library_digest = library_headers.empty() ? "" : sha256(pack(library_headers));
  return pack_embedding({.files = embedded_files(tree),
                         .defines = options.defines,
                         .instantiate = options.instantiate,
                         .standard = options.standard,
                         .line_info = options.line_info,
                         .debug = options.debug,
                         .fast_math = options.fast_math,
                         .max_registers = options.max_registers,
                         .pre_included = {tree.pre_included.begin(), tree.pre_included.end()},
                         .flags = read_settings(options).portable,
                         .without_headers = options.without_headers,
                         .dialect = options.dialect,
                         .library_headers = std::move(library_headers),
                         .library_digest = std::move(library_digest)});
}

std::string pack_image(const Image& image) {
  const ImageState& state = *Access::state(image);
  PackedImage packed{
      .name = std::filesystem::path(state.name).filename(), .bytes = state.bytes, .templates = state.templates};
  for (const KernelInfo& kernel : state.kernels) {
    PackedDeclaration& declared =
        packed.declared.emplace_back(PackedDeclaration{.symbol = kernel.symbol, .arch = kernel.arch});
    for (const Parameter& param : kernel.params) declared.parts.push_back({.name = param.name, .type = param.type});
  }
  for (const GlobalInfo& global : state.globals) {
    packed.declared.push_back({.symbol = global.symbol, .arch = global.arch, .parts = {{.type = global.type}}});
  }
  for (const auto& [asked_as, symbol] : state.instances) packed.instances.push_back({asked_as, symbol});
  std::string bytes(image_mark);
  pack_into(bytes, packed);
  return bytes;
}

Source embedded_source(std::string_view bytes) {
  auto embedding = std::make_shared<Embedding>(unpacked<Embedding>(bytes, source_mark, source_mark_1));
  // Version 1 spelled the default out.
  if (bytes.starts_with(source_mark_1) && embedding->standard == default_standard) embedding->standard.clear();
  const std::vector<EmbeddedFile>& files = embedding->files;
  const auto has_bad_include = [&](const EmbeddedFile& file) {
    return std::ranges::any_of(file.includes, [&](const auto& include) { return include.file >= files.size(); });
  };
  const auto is_bad_header_index = [&](std::uint64_t index) { return index == 0 || index >= files.size(); };
  if (files.empty() || std::ranges::any_of(files, has_bad_include) ||
      std::ranges::any_of(embedding->pre_included, is_bad_header_index))
    fail_to_unpack();
  return Access::make<Source>(std::make_shared<const SourceState>(SourceState{.name = files.front().path,
                                                                              .code = files.front().text,
                                                                              .embedding = std::move(embedding),
                                                                              .digest = sha256(bytes)}));
}

Image embedded_image(std::string_view bytes) {
  auto packed = unpacked<PackedImage>(bytes, image_mark, image_mark_1);
  ImageState image = read_image(std::move(packed.name), std::move(packed.bytes));
  add_declarations(image, packed.declared);
  image.templates = std::move(packed.templates);
  for (const auto& [asked_as, symbol] : packed.instances) image.instances.emplace(asked_as, symbol);
  return make_image(std::move(image));
}

}  // namespace cukload::detail
