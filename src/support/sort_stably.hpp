#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <list>
#include <vector>

namespace cukload::detail {

/// `std::ranges::stable_sort` by a key. The standard function is avoided because libstdc++ 12 implements it with a
/// deprecated call, which clang warns about.
template <class Item, class Key>
void sort_stably(std::vector<Item>& items, Key key) {
  std::list<Item> sorted(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
  sorted.sort([&](const Item& left, const Item& right) { return std::invoke(key, left) < std::invoke(key, right); });
  std::ranges::move(sorted, items.begin());
}

}  // namespace cukload::detail
