#pragma once

// A program written against the first release, and linked to the library that users link. Only ever add to it: if a
// change to cukload needs an edit here, it breaks users' programs too.

#include <source_location>

namespace cukload::test {

/// Prints the place, and makes the program fail, unless it holds.
void expect(bool holds, std::source_location place = std::source_location::current());

void pin_enums();
void pin_structs();
void call_without_gpu();
void call_on_gpu();
void call_on_demand();

}  // namespace cukload::test
