#include "tuning/space.hpp"

#include "harness/check.hpp"
#include "support/text.hpp"
#include "tuning/ranking.hpp"

#include <algorithm>
#include <set>

namespace cukload::test {
namespace {

using namespace detail;
using Parameters = std::vector<TuningParameter>;

std::string labels(std::span<const Variant> variants) {
  std::vector<std::string> words(variants.size());
  std::ranges::transform(variants, words.begin(), &Variant::label);
  return join(words, ", ");
}

std::vector<Variant> sixteen() { return enumerate_variants(Parameters{{"A", {0, 1, 2, 3}}, {"B", {0, 1, 2, 3}}}); }

TEST_CASE("variants are the combinations that the constraint admits") {
  const Parameters vary{{"TILE", {8, 16, 32}}, {"T", {"float", "unsigned int"}}};
  const auto variants = enumerate_variants(vary, [](const Variant& variant) { return variant["TILE"] != 16; });
  CHECK_EQ(labels(variants), "TILE=8 T=float, TILE=8 T=unsigned int, TILE=32 T=float, TILE=32 T=unsigned int");
  check_error(ErrorCode::bad_argument, {"T is 'float'"}, [&] { static_cast<void>(variants[0]["T"]); });
  check_error(ErrorCode::not_found, {"'TIEL'", "TILE=8"}, [&] { static_cast<void>(variants[0]["TIEL"]); });
}

TEST_CASE("a bad space is refused before the constraint is asked") {
  int asked = 0;
  const auto refused = [&](ErrorCode code, std::string_view part, const Parameters& vary) {
    check_error(code, {part}, [&] { static_cast<void>(enumerate_variants(vary, [&](auto&) { return ++asked < 0; })); });
  };
  refused(ErrorCode::bad_option, "at least one", {});
  refused(ErrorCode::bad_option, "identifier", {{"2X", {1}}});
  refused(ErrorCode::bad_option, "no values", {{"X", {}}});
  refused(ErrorCode::bad_option, "given twice", {{"X", {1, 1}}});
  refused(ErrorCode::bad_option, "varied twice", {{"X", {1}}, {"X", {2}}});
  Parameters huge;
  for (int i = 0; i < 64; ++i) huge.push_back({"P" + std::to_string(i), {0, 1}});
  refused(ErrorCode::limit_exceeded, "100,000", huge);
  CHECK_EQ(asked, 0);
  refused(ErrorCode::bad_option, "admits none", {{"X", {1, 2}}});
}

TEST_CASE("a sample starts with the first variant, and grows without changing") {
  const auto small = sample_variants(sixteen(), 4, 1);
  REQUIRE_EQ(small.size(), 4);
  CHECK_EQ(small.front().label(), "A=0 B=0");
  CHECK(labels(sample_variants(sixteen(), 9, 1)).starts_with(labels(small)));
  CHECK_NE(labels(sample_variants(sixteen(), 4, 2)), labels(small));
  CHECK_EQ(sweep_id(sample_variants(sixteen(), 99, 1)), sweep_id(sixteen()));
}

TEST_CASE("shards are disjoint and complete") {
  for (const std::size_t count : {1U, 3U, 20U}) {
    std::multiset<std::string> seen;
    for (std::size_t index = 0; index < count; ++index) {
      for (const Variant& variant : shard_variants(sixteen(), {index, count})) seen.insert(variant.label());
    }
    CHECK_EQ(seen.size(), 16);
    for (const Variant& variant : sixteen()) CHECK_EQ(seen.count(variant.label()), 1);
  }
  check_error(ErrorCode::bad_option, {"3/3"}, [] { static_cast<void>(shard_variants(sixteen(), {3, 3})); });
}

TEST_CASE("varied names become macros and template arguments") {
  const Variant variant{.values = {{"N", "4"}, {"T", "float"}}};
  CHECK_EQ(variant_kernel("N::f<T, N, NN, 2*N>", variant), "N::f<float, 4, NN, 2*4>");
  const CompileOptions options = variant_options({.instantiate = {"f<N>"}, .defines = {"NN=1"}}, "f<N>", variant, 64);
  CHECK_EQ(join(options.defines, " "), "NN=1 N=4 T=float");
  CHECK_EQ(join(options.instantiate, " "), "f<4>");
  CHECK_EQ(options.max_registers, 64);
  check_error(ErrorCode::bad_option, {"N is both"},
              [&] { static_cast<void>(variant_options({.defines = {"N=1"}}, "f", variant)); });
}

TEST_CASE("only a variant that was timed again wins") {
  std::vector<VariantResult> results{
      {.status = VariantStatus::wrong}, {.us = {.p50 = 3}}, {.us = {.p50 = 1}}, {.us = {.p50 = 2}}};
  CHECK_FALSE(winner(results).has_value());
  const auto best = leaders(results, 2);
  REQUIRE_EQ(best.size(), 2);
  CHECK_EQ(best[1].us.p50, 2);
  results[3].retimed = true;
  CHECK_EQ(winner(results).value_or(VariantResult{}).us.p50, 2);
  CHECK_EQ(ranked(results)[1].us.p50, 1);
  CHECK_EQ(to_string(ranked(results)[3].status), "wrong");
}

}  // namespace
}  // namespace cukload::test
