#include "harness/command/outcome.hpp"

#include "support/os/file.hpp"
#include "support/text.hpp"

#include <cstring>
#include <utility>

namespace cukload::test {
namespace {

constexpr std::string_view npy_start("\x93NUMPY\1\0", 8);

}  // namespace

void Outcome::expect(int expected_status, std::initializer_list<std::string_view> parts) const {
  INFO(*this);
  CHECK_EQ(status, expected_status);
  for (const std::string_view part : parts) {
    CHECK_MESSAGE(detail::contains(expected_status == 0 ? out : err, part), "missing: ", part);
  }
}

Json Outcome::json(int expected_status) const {
  INFO(*this);
  REQUIRE_EQ(status, expected_status);
  Json object(out);
  CHECK_EQ(object["format"].dump(), "1");
  CHECK_EQ(object.has("error"), status != 0);
  return object;
}

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << detail::join(outcome.words, " ") << "\n-- status " << outcome.status << "\n-- stdout\n"
             << outcome.out << "-- stderr\n"
             << outcome.err;
}

Outcome run_program(const detail::Command& command) { return {detail::run_process(command), command.words}; }

Outcome run_cukload(Words words, Words environment) {
  words.insert(words.begin(), built_file("bin/cukload"));
  return run_program({.words = std::move(words), .environment = std::move(environment), .folder = case_file("")});
}

Words joined(Words first, const Words& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

std::string npy_file(std::string_view type, std::size_t count, std::string_view data) {
  constexpr char header_bytes = 118;
  std::string header = "{'descr': '" + std::string(type) + "', 'fortran_order': False, 'shape': (";
  header += std::to_string(count) + ",), }";
  header.resize(header_bytes - 1, ' ');
  return (std::string(npy_start) + header_bytes + '\0' + header + '\n').append(data);
}

std::vector<float> read_npy_floats(const std::filesystem::path& path) {
  const std::string bytes = detail::read_file(path);
  REQUIRE(bytes.starts_with(npy_start));
  const std::size_t start = bytes.find('\n', npy_start.size() + 2) + 1;
  check_contains(bytes.substr(0, start), {"'<f4'", "'fortran_order': False"});
  std::vector<float> values((bytes.size() - start) / sizeof(float));
  std::memcpy(values.data(), bytes.data() + start, values.size() * sizeof(float));
  return values;
}

}  // namespace cukload::test
