#pragma once

// Each benchmark has a file of its own name and a row in main.cpp. It prints its rows, and throws if it can't run.

#include <span>
#include <string_view>

namespace cukload::benchmarks {

void whole_process();
void launch();
void launch_overhead();
void copies();
void pinned_pool();
void graph_chain();
void header_time();
void cache_hit();
void cold_compile();
void edit_loop();
void whole_program();
void many_variants();
void library_listing();
void scaling();
void warm_up();

/// The new process's side of `warm_up`. False if `words` aren't those that it passes.
bool serve_first_launch(std::span<const std::string_view> words);
void tma_pipeline();
void production_load();
void kernel_cache();
void bystander();
void large_headers();
void timing_accuracy();
void tuning_sweep();
void watch_loop();

}  // namespace cukload::benchmarks
