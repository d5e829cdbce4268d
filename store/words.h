#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

/// Numbers in SQLite's files. The caller sees to it that they lie within `bytes`.
namespace edge::store {

inline std::uint32_t bigEndianAt(std::string_view bytes, std::size_t offset, std::size_t size = 4) {
  std::uint32_t word = 0;
  for (const char byte : bytes.substr(offset, size))
    word = word << 8 | static_cast<unsigned char>(byte);
  return word;
}

inline std::uint32_t nativeWordAt(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

}  // namespace edge::store
