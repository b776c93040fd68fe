// The readers of arguments, arrays and cache entries.
#include "compile/artifact.hpp"
#include "compile/cache/entry_format.hpp"
#include "fuzz/checks.hpp"
#include "job/plan/plan.hpp"
#include "job/plan/triton/ttir.hpp"
#include "job/values/files/data_file.hpp"
#include "job/values/files/npy.hpp"
#include "job/values/files/npy_header.hpp"
#include "options/argument_words.hpp"
#include "support/os/file.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

// The linker's --wrap gives these their names. The limit on arrays is the machine's memory, so a machine of 8 MiB keeps
// `zeros:9G` from taking a minute.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" long __real_sysconf(int name);
extern "C" long __wrap_sysconf(int name) {
  return name == _SC_PHYS_PAGES ? (8L << 20) / __real_sysconf(_SC_PAGESIZE) : __real_sysconf(name);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace cukload::fuzz {
namespace {

using detail::contains;

job::Array array_in(std::string_view bytes, Scalar expected = Scalar::none) {
  const detail::Descriptor file = detail::memory_file(bytes);
  job::ByteStream stream(file, 0);
  return job::read_npy(stream, expected);
}

Parameter number(std::string name, Scalar scalar) {
  return {
      .name = std::move(name), .type = {.kind = TypeKind::scalar, .scalar = scalar}, .size = detail::size_of(scalar)};
}

Parameter buffer(std::string name, Scalar scalar, std::size_t element_size, bool read_only = false) {
  return {.name = std::move(name),
          .type = {.kind = TypeKind::pointer, .scalar = scalar, .element_size = element_size, .read_only = read_only},
          .size = 8};
}

Parameter opaque(std::string name, TypeKind kind, std::size_t size, std::string type = {}, Scalar scalar = {}) {
  return {.name = std::move(name), .type = {.kind = kind, .name = std::move(type), .scalar = scalar}, .size = size};
}

KernelInfo kernel_for(char letter) {
  using enum Scalar;
  using enum TypeKind;
  const std::vector<std::vector<Parameter>> signatures{
      {buffer("x", u8, 1, true), buffer("out", f16, 2), number("n", i32), number("scale", f32)},
      {buffer("x", f32, 16, true), buffer("out", none, 0), number("M", i64), number("N", u32), number("K", i16)},
      {opaque("", integer, 8), opaque("", integer, 4), opaque("", unknown, 8), opaque("", unknown, 2)},
      {opaque("s", aggregate, 24), opaque("d", aggregate, 12, "dim3", u32), number("flag", boolean)},
      {opaque("map", aggregate, 128, "CUtensorMap_st"), number("image", u64), number("rows", i32),
       number("cols", i32)}};
  return {.name = "work", .params = signatures[static_cast<unsigned char>(letter) % signatures.size()]};
}

/// Words with spaces between. An option is one word: `--grid=4`.
job::LaunchSpec request_of(std::string_view line) {
  job::LaunchSpec request{.folder = "/absent"};
  for (const std::string_view word : detail::split(line, ' ')) {
    const std::string value(word.substr(word.find('=') + 1));
    if (!word.empty() && !word.starts_with("--")) request.arguments.push_back(cli::parse_argument(word));
    if (word.starts_with("--buffer=")) request.buffers.push_back(cli::parse_argument(value));
    if (word.starts_with("--grid=")) request.grid = value;
    if (word.starts_with("--block=")) request.block = value;
    if (word.starts_with("--shared=")) request.shared = value;
    if (word.starts_with("--cluster=")) request.cluster = value;
    if (word.starts_with("--priority=")) request.priority = value;
    if (word.starts_with("--carveout=")) request.carveout = value;
    if (word.starts_with("--seed=")) request.seed = value;
    if (word == "--cooperative") request.cooperative = true;
  }
  return request;
}

void check_binding(const job::Binding& binding, std::size_t size, const job::BufferSet& buffers) {
  require(binding.bytes.size() == size, "a value has its parameter's size");
  for (const job::AddressPlace& place : binding.places) {
    require(place.at + 8 <= size && place.buffer < buffers.size(), "an address lies in its value");
    require(place.offset <= buffers[place.buffer].data.bytes().size(), "an address points into its buffer");
  }
}

detail::StoredEntry entry_in(std::string_view bytes) {
  detail::OpenedFile file{.state = detail::OpenedFile::State::open, .descriptor = detail::memory_file(bytes)};
  file.status.st_size = static_cast<off_t>(bytes.size());
  return detail::read_entry(file, detail::max_input_bytes, detail::EntryPart::whole);
}

}  // namespace

bool check_npy(std::string_view input) {
  return succeeds([&] {
    const job::Array array = array_in(input);
    require(array.bytes().size() < input.size(), "an array is no larger than its file");
    std::string saved = job::npy_preamble(array.type(), array.shape());
    saved.append(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
    job::Array again;
    require(succeeds([&] { again = array_in(saved); }) && again.type() == array.type() &&
                again.shape() == array.shape() && std::ranges::equal(again.bytes(), array.bytes()),
            "a saved array reads back the same");
    for (const Scalar type : {Scalar::f32, Scalar::i32, Scalar::u64, Scalar::f16, Scalar::f8e4m3}) {
      succeeds([&] { return job::converted(array, type); });
    }
  });
}

bool check_arguments(std::string_view input) {
  for (const job::TtirParameter& param : job::read_ttir_parameters(input, "k"))
    require(param.divisor > 0, "a divisor is positive");
  const bool may_name_a_file = std::ranges::any_of(detail::split(input, ' '), [](std::string_view word) {
    return contains(word, "/") && contains(word, ".") && job::is_data_file(word.substr(0, word.find('\n')));
  });
  if (input.empty() || may_name_a_file) return false;
  const KernelInfo kernel = kernel_for(input.front());
  std::vector<std::string_view> lines = detail::split(input.substr(1), '\n');
  lines.resize(3);
  return succeeds([&] {
    job::BufferSet buffers;
    job::Plan plan = job::make_plan(kernel, buffers, request_of(lines[0]), request_of(lines[1]));
    require(plan.params.size() == kernel.params.size(), "each parameter has a value");
    for (std::size_t i = 0; i < plan.params.size(); ++i) check_binding(plan.params[i], kernel.params[i].size, buffers);
    if (lines[2].empty()) return;
    const GlobalInfo table{
        .name = "table",
        .type = {.kind = TypeKind::aggregate, .name = "float[8]", .scalar = Scalar::f32, .element_size = 4},
        .size = 32};
    check_binding(job::bind_global(table, std::string(lines[2]), plan, buffers), table.size, buffers);
  });
}

bool check_cache_entry(std::string_view input) {
  constexpr auto sound = detail::StoredEntry::State::sound;
  const detail::StoredEntry entry = entry_in(input);
  if (entry.state == sound) {
    require(detail::entry_prefix(entry.key, entry.payload) + entry.payload == input, "an entry has one spelling");
  }
  // No mutation gets past the checksums, so what lies behind them is also tried bare.
  detail::CacheKey key{.subject = "input"};
  const bool is_key = detail::unpack(input, key.facts);
  const detail::StoredEntry stored = entry_in(detail::entry_prefix(key, input).append(input));
  require(stored.state == sound && stored.key.facts == key.facts && stored.payload == input, "an entry reads back");
  detail::Artifact product;
  const bool is_product = detail::unpack(input, product);
  require(!is_product || detail::pack(product).size() == input.size(), "all of a product is read");
  return entry.state == sound || is_key || is_product;
}

}  // namespace cukload::fuzz
