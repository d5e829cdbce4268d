#include "readers/lines/line_decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/text.h"

namespace edge::readers::lines {
namespace {

constexpr char kGroupSeparator = '\x1D';

/// A scanner that is not set to send symbology identifiers gives bare digits, which are hex too.
/// Only an SSCC alone and a GTIN are told from a tag's bits well enough, by their check digits.
bool looksLikeGs1(std::string_view code) {
  constexpr std::size_t kSsccElement = 20;
  return code.starts_with("01") || (code.starts_with("00") && code.size() == kSsccElement) ||
         code.find(kGroupSeparator) != std::string_view::npos;
}

Epc parseScannedEpc(std::string_view code, std::optional<bool> gs1) {
  const bool bare =
      !code.empty() && (code[0] == kGroupSeparator || (code[0] >= '0' && code[0] <= '9'));
  if (bare && gs1.value_or(looksLikeGs1(code))) {
    try {
      return Epc::parse(fmt::format("]C1{}", code));
    } catch (const Error&) {
      if (gs1 || code.find_first_not_of("0123456789ABCDEFabcdef ") != code.npos) throw;
    }
  }
  return Epc::parse(code);
}

/// Whole where it can be, so that a long serial number keeps its digits.
Value parseNumber(std::string_view text, const std::string& field) {
  std::string digits(text.substr(text.starts_with('+') ? 1 : 0));
  digits = withoutSpacesAround(digits);
  const auto parse = [&](auto& number) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc() && end == digits.data() + digits.size();
  };
  if (std::int64_t whole = 0; parse(whole)) return Value::ofInteger(whole);
  // 1,234 could be either, and is refused.
  const std::size_t comma = digits.find(',');
  if (comma != std::string::npos && digits.size() - comma != 4) digits[comma] = '.';
  if (double real = 0; parse(real) && std::isfinite(real)) return Value::ofReal(real);
  throw Error(fmt::format("{}: {} is not a number", field, quote(text)));
}

double numberWithin(std::string_view text, const std::string& field, int least, int most) {
  const double number = parseNumber(text, field).number();
  if (number >= least && number <= most) return number;
  throw Error(fmt::format("{}: {} is not from {} to {}", field, quote(text), least, most));
}

std::uint16_t countWithin(std::string_view text, const std::string& field, int least, int most) {
  const double number = numberWithin(text, field, least, most);
  if (number == std::floor(number)) return static_cast<std::uint16_t>(number);
  throw Error(fmt::format("{}: {} is not a whole number", field, quote(text)));
}

Value parseTid(std::string_view text) {
  std::string hex(text);
  std::erase(hex, ' ');
  if (const auto bytes = fromHex(hex)) return Value::ofText(toHex(*bytes));
  throw Error(fmt::format("tid: {} is not hex", quote(text)));
}

Read makeRead(const std::vector<std::string_view>& values, const Options& options) {
  constexpr int kHighestAntenna = 512;
  Read read{.antenna = 1};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& field = options.format.fields()[i].name;
    const std::string_view text = values[i];
    if (field == "epc") read.epc = parseScannedEpc(text, options.gs1);
    if (text.empty()) continue;
    if (field == "antenna") {
      read.antenna = static_cast<std::uint16_t>(
          countWithin(text, field, options.first_antenna, kHighestAntenna) + 1 -
          options.first_antenna);
    } else if (field == "rssi") {
      read.centi_dbm =
          static_cast<std::int16_t>(std::lround(numberWithin(text, field, -255, 255) * 100));
    } else if (field == "count") {
      const double count = numberWithin(text, field, 0, INT32_MAX);
      read.count = static_cast<std::uint16_t>(std::min<double>(count, UINT16_MAX));
    } else if (field == "tid") {
      read.tid = parseTid(text);
    }
  }
  return read;
}

Value valueOf(std::string_view text, const LineFormat::Field& field, const Options& options) {
  if (text.empty()) return {};
  if (field.kind == LineFormat::Kind::kNumber) return parseNumber(text, field.name);
  if (field.kind == LineFormat::Kind::kEpc) return Value::ofEpc(parseScannedEpc(text, options.gs1));
  return Value::ofText(text);
}

NamedEvent makeEvent(const std::vector<std::string_view>& values, const Options& options) {
  NamedEvent event{.stream = options.stream};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const LineFormat::Field& field = options.format.fields()[i];
    if (field.name.empty()) continue;
    event.fields.push_back({field.name, valueOf(values[i], field, options)});
  }
  if (std::ranges::count(event.fields, "reader", &Member::name) == 0) {
    event.fields.push_back({"reader", Value::ofText(options.table.name())});
  }
  return event;
}

}  // namespace

std::variant<Read, NamedEvent> decodeLine(std::string_view line, const Options& options) {
  const auto values = options.format.match(line);
  if (!values) throw Error(fmt::format("{} does not fit the format", quote(line)));
  if (options.stream.empty()) return makeRead(*values, options);
  return makeEvent(*values, options);
}

}  // namespace edge::readers::lines
