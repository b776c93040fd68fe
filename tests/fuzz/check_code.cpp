// The readers of GPU code, compiled or not.
#include <cukload/binary.hpp>
#include <cukload/listing.hpp>

#include "compile/link/linker.hpp"
#include "compile/link/symbols.hpp"
#include "fuzz/checks.hpp"
#include "image/binary/ar_file.hpp"
#include "image/names/lookup.hpp"
#include "source/device_source.hpp"
#include "source/live_code.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::fuzz {
namespace {

using detail::contains;

/// More of one input would only slow the search.
constexpr std::size_t most_tried = 8;

std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

void check_kernel(const Image& image, const KernelInfo& kernel) {
  std::size_t end = 0;
  for (const Parameter& param : kernel.params) {
    require(param.offset >= end, "parameters don't overlap");
    end = param.offset + param.size;
  }
  require(kernel.signature().starts_with(kernel.name), "a signature begins with the name");
  const KernelInfo* found = nullptr;
  succeeds([&] { found = &image.kernel(detail::selector(image, kernel)); });
  require(found != nullptr && found->symbol == kernel.symbol, "a kernel's selector finds it");
  succeeds([&] { return image.kernel(kernel.name + "x"); });
  if (image.format() == ImageFormat::ptx) succeeds([&] { return ptx_listing(image, kernel.symbol); });
}

void check_contents(const Image& image) {
  require(!image.targets().empty(), "an image has a target");
  for (const KernelInfo& kernel : std::span(image.kernels()).first(std::min(image.kernels().size(), most_tried))) {
    check_kernel(image, kernel);
  }
  if (!image.globals().empty()) succeeds([&] { return image.global(image.globals().front().name); });
  succeeds([&] { return image.select("sm_90"); });
  require(succeeds([&] {
            const Image again = Image::bytes(image.name(), image.data());
            require(again.kernels() == image.kernels() && again.globals() == image.globals(),
                    "it reads the same twice");
          }),
          "an image's data is an image");
}

void read_as_link_input(std::string_view input) {
  static_cast<void>(detail::must_be_linked(input));
  succeeds([&] {
    std::string bytes(input);
    const ObjectFormat format = detail::read_object("input", bytes);
    if (format == ObjectFormat::ptx) static_cast<void>(detail::ptx_symbol_table(bytes));
    if (format == ObjectFormat::cubin) static_cast<void>(detail::cubin_symbol_table({"input", bytes}));
  });
}

void check_member(const Binary& binary, std::size_t member) {
  // A few bytes may honestly unpack to a gibibyte, which is within the limit and only slow.
  constexpr std::size_t largest_unpacked = std::size_t{4} << 20U;
  if (binary.members()[member].bytes > largest_unpacked) return;
  MemberContents contents;
  const bool is_listed = succeeds([&] { contents = binary.contents(member); });
  succeeds([&] { return binary.extract(member); });
  succeeds([&] {
    const Image image = binary.image(member);
    require(is_listed && image.kernels() == contents.kernels, "a member that loads has the kernels listed for it");
  });
}

void check_tokens(std::string_view text) {
  const char* end = text.data();
  for (const detail::Token& token : detail::lex(text)) {
    require(!token.text.empty() && token.text.data() >= end, "tokens follow each other");
    end = std::to_address(token.text.end());
  }
  require(end <= std::to_address(text.end()), "tokens lie in the text");
}

/// Plays a compiler that finds fault with one line.
void retreat(detail::DeviceSource& source, std::size_t line) {
  const std::vector<std::string> errors{
      fmt::format("/absent/input.cu:{}:1: error: identifier \"n\" is undefined", line),
      fmt::format("/absent/input.cu:{}:1: error: dynamic initialization is not supported", line)};
  static_cast<void>(source.is_incidental(errors.front()));
  static_cast<void>(source.explained(errors));
  const bool has_folded = source.fold_constants(errors);
  if (source.omit_failing_code(errors) || has_folded) static_cast<void>(source.text(false));
}

}  // namespace

bool check_image(std::string_view input) {
  read_as_link_input(input);
  return succeeds([&] { check_contents(Image::bytes("input", bytes_of(input))); });
}

bool check_container(std::string_view input) {
  // Its members are other files, which aren't ours to open.
  if (input.starts_with(detail::thin_archive_magic)) {
    return succeeds([&] { return detail::list_archive({"input", input}); });
  }
  read_as_link_input(input);
  succeeds([&] { check_contents(Image::bytes("input", bytes_of(input))); });
  return succeeds([&] {
    const Binary binary = Binary::bytes("input", bytes_of(input));
    for (const MemberInfo& member : binary.members()) {
      require(detail::lies_within(member.offset, member.stored_bytes, input.size()), "a member lies in the file");
      require(member.module < binary.module_count(), "a member has a module");
    }
    for (std::size_t member = 0; member < std::min(binary.members().size(), most_tried); ++member) {
      check_member(binary, member);
    }
    succeeds([&] { return binary.image_with("put", "sm_90"); });
  });
}

bool check_source(std::string_view input) {
  // It might include one of the machine's files.
  if (contains(input, "\"/") || contains(input, "</") || contains(input, "../")) return false;
  return succeeds([&] {
    const Source source = Source::text("/absent/input.cu", input);
    check_tokens(source.code());
    const detail::SourceTree tree = detail::scan_includes(source, {});
    require(std::ranges::count(detail::LiveCode(tree).text(0), '\n') == std::ranges::count(source.code(), '\n'),
            "leaving dead code out keeps every line");
    static const detail::HostEnvironment host({.cuda_version = 13000, .arch = 90, .standard = "c++17"});
    detail::DeviceSource device(tree, host, {}, {});
    const auto lines = [](std::string_view text) { return static_cast<std::size_t>(std::ranges::count(text, '\n')); };
    require(lines(device.text(false).files.front().text) >= lines(source.code()), "no line is lost");
    static_cast<void>(device.notes());
    static_cast<void>(device.differences(false));
    retreat(device, 1 + input.size() % (lines(source.code()) + 1));
  });
}

}  // namespace cukload::fuzz
