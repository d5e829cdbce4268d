#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/random.h"

namespace edge::test {

/// `text` with one to three short runs replaced, mostly by one of `scraps` and else by any byte.
inline std::string damaged(std::string text, std::span<const std::string_view> scraps,
                           Random& random) {
  for (auto edits = 1 + random.below(3); edits > 0; --edits) {
    const std::size_t at = random.below(text.size() + 1);
    const std::size_t length = random.below(4);
    const std::string byte(1, static_cast<char>(random.below(256)));
    text.replace(at, length, random.chance(0.2) ? byte : scraps[random.below(scraps.size())]);
  }
  return text;
}

}  // namespace edge::test
