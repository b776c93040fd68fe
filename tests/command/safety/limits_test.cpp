// Each stated limit, in a process that is killed if it takes much time or memory to refuse.
#include <cukload/binary.hpp>

#include "compile/cache/entry_format.hpp"
#include "harness/command/machines.hpp"
#include "source/device_source.hpp"
#include "support/os/file.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mib = std::size_t{1} << 20U;
constexpr std::size_t gib = std::size_t{1} << 30U;

/// ASan reserves terabytes of addresses, so no cap on them can hold.
extern "C" [[gnu::weak]] void __asan_init();  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

/// What a child says when `work` has run under the caps: its result, or the error that it threw.
std::string capped(std::size_t bytes, const std::function<std::string()>& work) {
  const detail::Descriptor said = detail::memory_file();
  const pid_t child = ::fork();
  if (child == 0) {
    const rlimit seconds{60, 60};
    const rlimit memory{bytes, bytes};
    if (::setrlimit(RLIMIT_CPU, &seconds) != 0 || (&__asan_init == nullptr && ::setrlimit(RLIMIT_AS, &memory) != 0))
      ::_exit(1);
    std::string text;
    try {
      text = work();
    } catch (const Error& error) {
      text = fmt::format("{}: {}", to_string(error.code()), error.what());
    } catch (const std::exception& error) {
      text = error.what();
    }
    ::_exit(detail::write_all(said.get(), text) ? 0 : 1);
  }
  int status = -1;
  REQUIRE_EQ(::waitpid(child, &status, 0), child);
  CHECK_EQ(status, 0);
  return detail::read_from_start(said, "the child's answer");
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  all.reserve(text.size() * count);
  while (count-- > 0) all += text;
  return all;
}

struct Folder : Scratch {
  /// It takes no room on the disk.
  [[nodiscard]] fs::path sparse(std::string_view name, std::string_view start, std::size_t size) const {
    const fs::path file = write(name, start);
    fs::resize_file(file, size);
    return file;
  }

  /// All that cukload does with a source before a compiler gets it.
  [[nodiscard]] std::string scanned(std::string_view code, std::size_t bytes = 256 * mib) const {
    return capped(bytes, [&] {
      const detail::SourceTree tree = detail::scan_includes(Source::text(*this / "k.cu", code), {});
      const detail::HostEnvironment host({.cuda_version = 13000, .arch = 90, .standard = "c++17"});
      static_cast<void>(detail::DeviceSource(tree, host, {}, {}).text(false));
      return "taken";
    });
  }

  /// The cap leaves room for the toolkit's libraries and their stack.
  [[nodiscard]] static std::string command(const Words& words) {
    return capped(3 * gib, [&] {
      const Outcome outcome = without_gpu(words);
      return fmt::format("status {}: {}", outcome.status, outcome.err);
    });
  }

  [[nodiscard]] static std::string planned(const std::string& argument) {
    return command({"run", "today.ptx", "--dry-run", argument});
  }
};

TEST_CASE_FIXTURE(Folder, "a file or a pipe of more than 1 GiB is refused") {
  const auto refuses = [](std::size_t cap, const std::function<std::string()>& read) {
    check_contains(capped(cap, read), {"limit_exceeded", "1 GiB"});
  };
  refuses(256 * mib, [&] { return Source::file(sparse("k.cu", "//", gib + 1)).name(); });
  refuses(256 * mib, [&] { return Image::file(sparse("k.ptx", ".version", gib + 1)).name(); });
  refuses(2 * gib, [&] { return Image::file(sparse("k.cubin", "\177ELF", gib + 1)).name(); });
  refuses(2 * gib, [] { return Image::file("/dev/zero").name(); });
}

TEST_CASE("a member that would unpack to more than 1 GiB is refused unpacked") {
  const fs::path seed = built_file("tests/fuzz/seeds/packed.fatbin");
  std::string fatbin = detail::read_file(seed);
  constexpr std::size_t first_members_size = 72;
  const std::uint64_t size = gib + 1;
  std::memcpy(&fatbin.at(first_members_size), &size, sizeof size);
  const auto bytes = std::as_bytes(std::span(fatbin));
  check_contains(capped(256 * mib, [&] { return Image::bytes("bomb", bytes).name(); }), {"limit_exceeded", "1 GiB"});
  check_contains(capped(256 * mib, [&] { return Binary::bytes("bomb", bytes).image(0).name(); }),
                 {"limit_exceeded", "1 GiB"});
}

TEST_CASE_FIXTURE(Folder, "a cache entry of more than 1 GiB isn't read") {
  const auto answer = capped(256 * mib, [&] {
    detail::OpenedFile file{.descriptor = detail::memory_file(detail::entry_prefix({}, ""))};
    file.status.st_size = gib + 1;
    const detail::StoredEntry entry = read_entry(file, detail::max_input_bytes, detail::EntryPart::whole);
    return entry.state == detail::StoredEntry::State::oversized ? "oversized" : "read";
  });
  CHECK_EQ(answer, "oversized");
}

TEST_CASE_FIXTURE(Folder, "a source may nest as deep as is stated, and no deeper") {
  const auto holds = [&](std::size_t limit, std::string_view cause, const std::function<std::string(std::size_t)>& at) {
    CHECK_EQ(scanned(at(limit)), "taken");
    check_contains(scanned(at(limit + 1)), {"limit_exceeded", cause});
  };
  holds(256, "limit of 256", [](std::size_t depth) { return repeated("#if 1\n", depth); });
  holds(128, "limit of 128", [](std::size_t depth) { return repeated("namespace a {", depth); });
  holds(128, "limit of 128", [](std::size_t depth) { return repeated("struct A {", depth) + repeated("};", depth); });
  write("0.h", "");
  for (int level = 1; level <= 200; ++level)
    write(fmt::format("{}.h", level), fmt::format("#include \"{}.h\"", level - 1));
  holds(200, "limit of 200", [](std::size_t depth) { return fmt::format("#include \"{}.h\"", depth - 1); });

  const auto calls = [](std::size_t depth) {
    return "#define F(x) x\n" + repeated("F(", depth) + repeated(")", depth);
  };
  CHECK_EQ(scanned(calls(1000)), "taken");
  check_contains(scanned(calls(1100)), {"limit_exceeded", "limit of 1,024"});
  const std::string optional = repeated("__VA_OPT__(a ", 5000) + repeated(")", 5000);
  check_contains(scanned("#define F(...) " + optional + "\nF(1)"), {"limit_exceeded", "limit of 1,024"});
}

TEST_CASE_FIXTURE(Folder, "a source of too many files, bytes or tokens is refused") {
  static_cast<void>(sparse("huge.h", "//", 256 * mib + 1));
  check_contains(scanned("#include \"huge.h\""), {"limit_exceeded", "256 MiB"});

  std::string includes;
  for (int number = 0; number < 20'000; ++number) {
    REQUIRE_EQ(::mknod((*this / std::to_string(number)).c_str(), S_IFREG | S_IRUSR, 0), 0);
    includes += fmt::format("#include \"{}\"\n", number);
  }
  check_contains(scanned(includes), {"limit_exceeded", "20,000 files"});

  // Twice the limit, on one line, which all at once would take more than the cap.
  check_contains(scanned("#define A " + std::string(40'000'000, ';'), 2 * gib),
                 {"limit_exceeded", "20,000,000 tokens"});
  const std::string bomb = fmt::format("#define A {}\n#define B {}\nB", std::string(5000, ';'), repeated("A ", 5000));
  check_contains(scanned(bomb, 2 * gib), {"limit_exceeded", "macros expand", "20,000,000 tokens"});
}

TEST_CASE_FIXTURE(Folder, "an argument past a limit is refused") {
  check_contains(planned("i32:zeros:1" + repeated("+1", 2048)), {"status 2", "4096 characters"});
  check_contains(planned("i32:zeros:" + repeated("(", 201) + "1" + repeated(")", 201)),
                 {"status 2", "nested too deeply"});
  check_contains(planned("i32:zeros:1" + repeated("x1", 16)), {"status 2", "at most 16 extents"});
  check_contains(planned("i32:rand:1Gx1G"), {"status 2", "of memory"});
  const std::string start("\x93NUMPY\2\0", 8);
  check_contains(planned(sparse("long.npy", start + "\xff\xff\xff\x7f", 3 * gib)), {"status 1", "limit of 1 MiB"});
  const std::string header = "{'descr':'<i4','fortran_order':False,'shape':(" + repeated("1,", 65) + ")}";
  const std::string length{static_cast<char>(header.size()), '\0', '\0', '\0'};
  check_contains(planned(write("deep.npy", start + length + header + "0000")), {"status 1", "shape"});
}

TEST_CASE_FIXTURE(Folder, "a sweep, a baseline or Triton's metadata past a limit is refused or passed over") {
  Words sweep{"tune", write("k.cu", "__global__ void k() {}"), "--dry-run"};
  for (const char name : std::string_view("ABCDEFGHIJ"))
    sweep.push_back(fmt::format("--vary={}=1,2,3,4,5,6,7,8", name));
  check_contains(command(sweep), {"status 1", "the limit is 100,000"});

  const auto against = [](const fs::path& file) { return command({"bench", "today.ptx", "--baseline", file}); };
  check_contains(against(sparse("long.json", "{", 16 * mib + 1)), {"status 1", "limit of 16 MiB"});
  const std::string deep = "{\"a\":" + repeated("[", 400'000) + repeated("]", 400'000) + R"(,"b":1,"c":2})";
  check_contains(against(write("k.json", deep)), {"status 2", "not a saved result"});

  const Words triton{"run", write("k.ptx", detail::read_file(case_file("today.ptx"))), "i32:zeros:4", "--dry-run"};
  check_contains(command(triton), {"status 0"});
  static_cast<void>(sparse("k.json", "{", 4 * gib));
  check_contains(command(triton), {"status 0"});
}

}  // namespace
}  // namespace cukload::test
