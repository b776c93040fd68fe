#include "harness/check.hpp"
#include "source/launches/host_launches.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

constexpr std::string_view kernels = R"(
template <int N> __global__ void num() {}
namespace n { template <class T> __global__ void type(T* p) {} }
)";

struct Program {
  explicit Program(const std::string& host_code) : text(std::string(kernels) + host_code) {}

  [[nodiscard]] std::string unresolved() const {
    std::vector<std::string> names;
    for (const HostLaunches::Launch& launch : launches.unresolved()) names.push_back(launch.kernel);
    std::ranges::sort(names);
    return join(names, " ");
  }

  /// The number that the compiler gives the first line with `part` in it.
  [[nodiscard]] std::string line_of(std::string_view part) const {
    const std::string code = launches.code();
    std::size_t number = 0;
    for (const std::string_view line : split(code, '\n')) {
      if (contains(line, part)) break;
      number = line.starts_with("#line ") ? std::stoul(std::string(line.substr(6))) : number + 1;
    }
    return std::to_string(number);
  }

  bool fail_at(std::string_view part) {
    return launches.retreat(std::vector{"__cukload_launches:" + line_of(part) + ":1: error: no good"});
  }

  std::string text;
  std::vector<MacroToken> tokens = macro_tokens(lex(text));
  std::vector<Entity> entities = outline(tokens);
  HostLaunches launches{tokens, entities};
};

std::string repeated(std::string_view text, int count) {
  std::string out;
  for (int i = 0; i < count; ++i) out += text;
  return out;
}

}  // namespace

TEST_CASE("host code that instantiates nothing needs no skeleton") {
  for (const char* code :
       {"int main() { int num = 1; return num < 2; }", "template <class T> void f() { num<T::x><<<1, 1>>>(); }",
        "extern template __global__ void num<1>();", "void f(S s) { s.type(1); std::type(2); }"}) {
    const Program program(code);
    CHECK(program.launches.code() == "");
    CHECK(program.unresolved() == "");
  }
}

TEST_CASE("what can't be followed is reported, and nothing else") {
  for (const char* code : {
           "void f(torch::Tensor t) { n::type<<<1, 1>>>(t.data_ptr<float>()); }",
           "void f() { AT_DISPATCH(x, [&] { n::type<scalar_t><<<1, 1>>>(0); }); }",
           "template <class T> void g(T p) { n::type<<<1, 1>>>(p); } void f(std::map<int, int*> m) { g(m[0]); }",
           "void f(V v) { std::visit([](auto p) { n::type<<<1, 1>>>(p); }, v); }",
           "template <class T> A<T> operator+(A<T> a, A<T>) { n::type<T><<<1, 1>>>(0); return a; }",
           "void f(P p) { auto [a, b] = p; n::type<<<1, 1>>>(a); }",
           "template <class T> struct A { A(T* p) { n::type<<<1, 1>>>(p); } }; void f(int* p) { A a(p); }",
       }) {
    CAPTURE(code);
    CHECK(Program(std::string(code) + " void other() { num<1><<<1, 1>>>(); }").unresolved() == "n::type");
  }
}

TEST_CASE("a report points at the kernel's name in host code") {
  const Program program("void f(std::any a) { n::type<<<1, 1>>>(a); }");
  const std::size_t site = program.launches.unresolved().at(0).site;
  CHECK(program.tokens[site].text == "type");
  CHECK(program.tokens[site + 1].text == "<");
}

TEST_CASE("a retreat gives up only what the error lies in") {
  Program program(
      "template <class T> void g(T* p) { n::type<<<1, 1>>>(p); }"
      "void f(Odd* p) { g(p); num<size><<<1, 1>>>(); }");
  REQUIRE(program.unresolved() == "");
  CHECK(std::ranges::count(program.launches.names(), "size") == 1);

  SUBCASE("a call of a host template") {
    CHECK(program.fail_at("Odd"));
    CHECK(program.unresolved() == "n::type");
    CHECK(std::ranges::count(program.launches.names(), "Odd") == 0);
  }
  SUBCASE("a host template's declaration, and so its callers") {
    CHECK(program.fail_at("void __cukload_f_g"));
    CHECK(program.unresolved() == "n::type");
    CHECK_FALSE(contains(program.launches.code(), "__cukload_f_g"));
  }
  SUBCASE("an instantiation that fails in the user's own code") {
    const std::vector errors{"k.cu:2:1: error: no good\n  detected during instantiation of \"void num<N>()\" at line " +
                             program.line_of("size") + " of __cukload_launches"};
    CHECK(program.launches.retreat(errors));
    CHECK(program.unresolved() == "num");
    CHECK_FALSE(program.launches.retreat(errors));
  }
  SUBCASE("nothing, for warnings and others' errors") {
    CHECK_FALSE(program.launches.retreat(
        std::vector<std::string>{"__cukload_launches:" + program.line_of("Odd") + ":1: warning: an error may follow",
                                 "k.cu:1:1: error: no good"}));
    CHECK(program.unresolved() == "");
  }
  SUBCASE("everything, once abandoned") {
    program.launches.abandon();
    CHECK(program.launches.code() == "");
    CHECK(program.unresolved() == "n::type num");
  }
}

TEST_CASE("a diagnostic is the skeleton's by its first line") {
  CHECK(HostLaunches::caused("__cukload_launches:3:1: warning: unused"));
  CHECK_FALSE(HostLaunches::caused("k.cu:3:1: error: bad\n at line 3 of __cukload_launches"));
}

TEST_CASE("code past the limits is reported rather than followed") {
  const std::string launch = "num<1><<<1, 1>>>();";
  CHECK(Program("void f() " + repeated("{", 5000) + launch + repeated("}", 5000)).unresolved() == "num");
  CHECK(Program("void f(int* p) { n::type<<<1, 1>>>(" + repeated("(", 5000) + "p" + repeated(")", 5000) + "); }")
            .unresolved() == "n::type");
  CHECK(Program("void f() { const int a = a; num<a><<<1, 1>>>(); }").unresolved() == "num");
  std::string doubling = "void f() { const int a0 = 1;";
  for (int i = 0; i < 60; ++i) {
    const std::string last = "a" + std::to_string(i);
    doubling.append("const int a")
        .append(std::to_string(i + 1))
        .append(" = ")
        .append(last)
        .append(" | ")
        .append(last)
        .append(";");
  }
  CHECK(Program(doubling + "num<a60><<<1, 1>>>(); }").unresolved() == "num");
  CHECK(Program("void f(int i) { " + repeated("if (i) " + launch + " else ", 5000) + "; }").unresolved() == "");
}

TEST_CASE("a program that is cut off anywhere still gives balanced code") {
  const std::string whole =
      "template <class T, int N = 2> struct A : B<T> { T* p; enum { x }; template <class U> void m(U u) const; };"
      "template <class T, int N> template <class U> void A<T, N>::m(U u) const { if constexpr (N > 1) n::type<<<1, "
      "1>>>(p + u); }"
      "void f() { A<int> a; a.m((short)1); auto l = [&](auto c) { num<c.value><<<1, 1>>>(); }; l(C{}); } template "
      "struct A<char>;";
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    const std::string code = Program(whole.substr(0, size)).launches.code();
    CHECK(std::ranges::count(code, '{') == std::ranges::count(code, '}'));
  }
}

}  // namespace cukload::detail
