#include "output/file_endings.hpp"

#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {

namespace fs = std::filesystem;

std::string ending_of(const fs::path& file) {
  return file.has_extension() ? detail::lower_case(file.extension().native()).substr(1) : "";
}

bool is_named_like_source(const fs::path& file) {
  constexpr std::string_view endings =
      "cu cuh c cc cp cpp cxx c++ cppm ixx h hh hp hpp hxx h++ inc inl ipp tcc tpp txx hip cl py";
  return std::ranges::count(detail::split(endings, ' '), ending_of(file)) > 0;
}

}  // namespace cukload::cli
