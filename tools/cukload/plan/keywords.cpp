#include "plan/keywords.hpp"

#include "plan/match.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {

std::string with_lower_case_keyword(std::string_view text) {
  const std::string_view value = split_type(split_name(text).rest).value;
  const std::size_t colon = value.find(':');
  const std::string word = detail::lower_case(value.substr(0, colon));
  const bool takes_more = is_generator(word) || word == "hex" || word == "tex" || word == "tma";
  if (is_data_file(value) || !(colon == std::string_view::npos ? word == "null" : takes_more)) return std::string(text);

  std::string folded(text);
  const std::size_t start = text.size() - value.size();
  folded.replace(start, word.size(), word);
  // As in 512X512. Where the shape has a name in it, an X may be part of that.
  const std::size_t end = std::min(folded.find(':', start + word.size() + 1), folded.size());
  if (is_generator(word) && folded.find_first_not_of("0123456789xXkKmMgG", start + word.size() + 1) >= end) {
    for (std::size_t at = start + word.size() + 2; at + 1 < end; ++at) {
      if (folded[at] == 'X' && detail::is_digit(folded[start + word.size() + 1]) && detail::is_digit(folded[at + 1]))
        folded[at] = 'x';
    }
  }
  return folded;
}

}  // namespace cukload::cli
