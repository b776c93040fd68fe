#include "image/formats/byte_view.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <limits>

namespace cukload::detail {

ByteView ByteView::slice(std::uint64_t offset, std::uint64_t size, std::string_view part) const {
  if (!lies_within(offset, size, bytes_.size())) {
    fail(ErrorCode::bad_image,
         "{} is cut short or damaged: {} needs {} at offset {}, but the data ends at offset {}; build or copy it again",
         file_name_, part, counted(size, "byte"), grouped(start_ + offset), grouped(start_ + bytes_.size()));
  }
  ByteView inner(file_name_, bytes_.substr(offset, size));
  inner.start_ = start_ + offset;
  return inner;
}

ByteView ByteView::table(std::uint64_t offset, std::uint64_t count, std::uint64_t record_size,
                         std::string_view part) const {
  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  return slice(offset, count > most / record_size ? most : count * record_size, part);
}

void ByteView::damaged(std::uint64_t offset, std::string_view fault) const {
  fail(ErrorCode::bad_image, "{} is damaged at offset {}: {}; build or copy it again", file_name_,
       grouped(start_ + offset), fault);
}

}  // namespace cukload::detail
