#pragma once

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "runtime/concurrency/scenarios/scenarios.hpp"
#include "stand_in/stand_in.hpp"
#include "support/text.hpp"

namespace cukload::test {

/// A stand-in on which vadd really adds. At the end nothing may be left, and no call may have been a misuse.
struct WithVadd {
  WithVadd() {
    stand_in::reset();
    stand_in::set_body(image.kernel("vadd").symbol, [](const stand_in::Launch& launch) {
      const auto* a = launch.param<const float*>(0);
      const auto* b = launch.param<const float*>(1);
      auto* c = launch.param<float*>(2);
      for (int i = 0, n = launch.param<int>(3); i < n; ++i) c[i] = a[i] + b[i];
    });
  }
  WithVadd(const WithVadd&) = delete;
  WithVadd(WithVadd&&) = delete;
  WithVadd& operator=(const WithVadd&) = delete;
  WithVadd& operator=(WithVadd&&) = delete;
  ~WithVadd() {
    check_and_clear_record();
    CHECK_EQ(stand_in::live().primary_retains, 0);
  }

  static void check_and_clear_record() {
    CHECK_EQ(detail::join(stand_in::record().misuses, "; "), "");
    stand_in::clear();
  }

  Image image = Image::file(built_file("tests/images/vadd.cubin"));
};

}  // namespace cukload::test
