#pragma once

// A sweep as text and as JSON.

#include "output/console.hpp"
#include "output/json.hpp"
#include "tune/sweep.hpp"

namespace cukload::cli {

/// A bar on a terminal's standard error, and elsewhere a line a variant.
class SweepProgress {
public:
  explicit SweepProgress(std::size_t variants) : progress_(variants), variants_(variants) {}
  SweepProgress(const SweepProgress&) = delete;
  SweepProgress(SweepProgress&&) = delete;
  SweepProgress& operator=(const SweepProgress&) = delete;
  SweepProgress& operator=(SweepProgress&&) = delete;
  ~SweepProgress() { progress_.hide(); }

  void advance(const VariantResult& result);

private:
  Progress progress_;
  std::size_t variants_;
  std::size_t done_ = 0;
};

void print_agenda(const Agenda& agenda);
void add_agenda(const Agenda& agenda, Json& document);

void print_sweep(const Options& options, const Agenda& agenda, const SweepResult& sweep);
void add_sweep(const Options& options, const Agenda& agenda, const SweepResult& sweep, Json& document);

}  // namespace cukload::cli
