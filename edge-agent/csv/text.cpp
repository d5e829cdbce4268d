#include "edge-agent/csv/text.h"

#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include <fstream>
#include <vector>

#include "core/error.h"
#include "core/source_file.h"

namespace edge::csv {
namespace {

/// `bytes` begin with their byte-order mark.
std::string fromUtf16(std::string_view bytes) {
  const std::size_t high = bytes.front() == '\xFE' ? 0 : 1;
  std::u16string units;
  units.reserve(bytes.size() / 2);
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[at + high]) << 8 |
                                   static_cast<unsigned char>(bytes[at + 1 - high]));
  }
  return boost::locale::conv::utf_to_utf<char>(units, boost::locale::conv::stop);
}

}  // namespace

std::string loadText(const std::filesystem::path& file, std::size_t largest) {
  std::ifstream input(file, std::ios::binary);
  return loadText(input, file, largest);
}

std::string loadText(std::istream& input, const std::filesystem::path& file, std::size_t largest) {
  const auto failure = [&](std::string_view cause) {
    return Error(fmt::format("{}: {}", file.string(), cause));
  };
  const auto check_size = [&](std::uintmax_t size) {
    if (size > largest) throw failure(fmt::format("larger than {} MiB", largest >> 20));
  };
  if (!input) throw failure(std::generic_category().message(errno));
  std::string text;
  std::error_code is_pipe;
  if (const auto size = std::filesystem::file_size(file, is_pipe); !is_pipe) {
    check_size(size);
    text.reserve(static_cast<std::size_t>(size));
  }
  std::vector<char> block(std::size_t{64} << 10);
  while (input) {
    input.read(block.data(), std::ssize(block));
    text.append(block.data(), static_cast<std::size_t>(input.gcount()));
    check_size(text.size());
  }
  if (input.bad()) throw failure(std::generic_category().message(errno));
  try {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return fromUtf16(text);
  } catch (const boost::locale::conv::conversion_error&) {
    throw failure("it begins as UTF-16 but is damaged; save it again");
  }
  text.erase(0, text.size() - withoutByteOrderMark(text, file.string()).size());
  return text;
}

}  // namespace edge::csv
