#pragma once

// Each benchmark has a file of its own name and a row in main.cpp. It prints its rows, and throws if it can't run.

namespace cukload::benchmarks {

void whole_process();
void launch();
void launch_overhead();
void copies();
void pinned_pool();
void header_time();
void cache_hit();
void cold_compile();
void edit_loop();
void many_variants();

}  // namespace cukload::benchmarks
