#include "harness/run.hpp"

#include "harness/skip.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

namespace cukload::test {
namespace {

std::vector<std::string> unearned_passes;

/// Finds the ways in which a run would pass without having tested anything.
class EmptyTestListener : public doctest::IReporter {
public:
  explicit EmptyTestListener(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& test_case) override {
    check_file_name(test_case);
    name_ = test_case.m_name;
    skips_before_ = skip_count();
  }

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    if (stats.testCaseSuccess && stats.numAssertsCurrentTest == 0 && skip_count() == skips_before_)
      unearned_passes.push_back(fmt::format("\"{}\" checked nothing, and reported no skip", name_));
  }

  void test_case_skipped(const doctest::TestCaseData& test_case) override { check_file_name(test_case); }

  void test_run_end(const doctest::TestRunStats& stats) override {
    if (stats.numTestCasesPassingFilters == 0) unearned_passes.emplace_back("no test case matches the filters");
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_case_reenter(const doctest::TestCaseData& /*test_case*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}

private:
  static void check_file_name(const doctest::TestCaseData& test_case) {
    const std::string_view file = test_case.m_file.c_str();
    if (!file.ends_with("_test.cpp"))
      unearned_passes.push_back(fmt::format("{} has a test case, but CTest runs only files named *_test.cpp", file));
  }

  std::string_view name_;
  std::size_t skips_before_ = 0;
};

}  // namespace

int run_test_cases(int argc, char** argv) {
  doctest::registerReporter<EmptyTestListener>("empty tests", 0, /*isReporter=*/false);
  const int status = doctest::Context(argc, argv).run();
  for (const std::string& problem : unearned_passes) fmt::print("error: {}\n", problem);
  if (status != 0 || !unearned_passes.empty()) return 1;
  return skip_count() == 0 ? 0 : skipped_status;
}

}  // namespace cukload::test
