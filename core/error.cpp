#include "core/error.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/text.h"

namespace edge {
namespace {

constexpr std::size_t kLongestQuote = 80;
constexpr std::size_t kLongestExcerpt = 400;

std::string withPlace(const Location& where, const std::string& message) {
  if (!where.source) return message;
  if (where.line == 0) return fmt::format("{}: {}", where.source->name, message);
  return fmt::format("{}:{}:{}: {}", where.source->name, where.line, std::max(where.column, 1),
                     message);
}

std::string excerptAt(const Location& where) {
  if (!where.source || where.line == 0) return {};
  std::string_view line = where.source->text;
  for (int number = 1; number < where.line; ++number) {
    const auto end = line.find('\n');
    if (end == std::string_view::npos) return {};
    line.remove_prefix(end + 1);
  }
  line = line.substr(0, line.find_first_of("\r\n"));
  if (line.empty() || line.size() > kLongestExcerpt) return {};
  std::string indent;
  for (const char byte : line) {
    if (std::ssize(indent) + 1 >= where.column) break;
    if (!isContinuationByte(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("  {}\n  {}^", line, indent);
}

/// Edits from one word to the other, where swapping two neighbours is one edit.
std::size_t editDistance(const std::string& from, const std::string& to) {
  std::vector cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

Error::Error(const std::string& message) : std::runtime_error(message) {}

Error::Error(const Location& where, const std::string& message)
    : std::runtime_error(withPlace(where, message)), excerpt_(excerptAt(where)) {}

std::string didYouMean(std::string_view name, std::span<const std::string_view> candidates) {
  if (name.size() > kLongestQuote) return {};
  const std::string wanted = lowerCase(name);
  std::size_t best = 2 + name.size() / 4;
  std::string hint;
  for (const std::string_view candidate : candidates) {
    const std::size_t distance = editDistance(wanted, lowerCase(candidate));
    if (distance >= best) continue;
    best = distance;
    hint = fmt::format("; did you mean {}?", quote(candidate));
  }
  return hint;
}

std::string didYouMean(std::string_view name, std::span<const std::string> candidates) {
  return didYouMean(name, std::vector<std::string_view>(candidates.begin(), candidates.end()));
}

std::string quote(std::string_view text) {
  std::string quoted = "'";
  for (const char byte : text) {
    const std::size_t limit = kLongestQuote + (isContinuationByte(byte) ? 3 : 0);
    if (quoted.size() > limit) return quoted + "...'";
    const auto code = static_cast<unsigned char>(byte);
    if (code < 0x20 || code == 0x7F) {
      quoted += fmt::format("\\x{:02X}", code);
    } else {
      quoted += byte;
    }
  }
  return quoted + "'";
}

}  // namespace edge
