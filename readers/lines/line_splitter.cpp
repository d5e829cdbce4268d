#include "readers/lines/line_splitter.h"

#include "readers/lines/line_format.h"

namespace edge::readers::lines {

void LineSplitter::add(link::ByteView bytes) {
  constexpr std::uint8_t kStartOfText = 0x02;
  constexpr std::uint8_t kEndOfText = 0x03;
  for (const std::uint8_t byte : bytes) {
    if (byte == '\r' || byte == '\n' || byte == 0 || byte == kStartOfText || byte == kEndOfText) {
      endLine();
    } else if (line_.size() == kLongestLine) {
      line_.clear();
      skipping_ = true;
      on_oversized_();
    } else if (!skipping_) {
      line_ += static_cast<char>(byte);
    }
  }
}

void LineSplitter::endLine() {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (line_.starts_with(kByteOrderMark)) line_.erase(0, kByteOrderMark.size());
  if (!withoutSpacesAround(line_).empty()) on_line_(line_);
  line_.clear();
  skipping_ = false;
}

}  // namespace edge::readers::lines
