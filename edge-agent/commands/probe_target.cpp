#include "edge-agent/commands/probe_target.h"

#include <fmt/format.h>

#include <algorithm>

#include "edge-agent/config/site.h"

namespace edge::commands {
namespace {

/// What recordings and health lines call a reader that no site file names.
constexpr std::string_view kProbedReader = "probe";

std::string tomlString(std::string_view text) {
  std::string quoted = "\"";
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    const bool plain = code >= 0x20 && code != 0x7F && byte != '"' && byte != '\\';
    quoted += plain ? std::string(1, byte) : fmt::format("\\u{:04X}", code);
  }
  return quoted + '"';
}

/// What is no TOML value, such as 192.0.2.10 or 5s, is text that needs no quotes.
std::string tomlValue(const std::string& text) {
  try {
    if (text.find_first_of("\n#") == std::string::npos || text.find_first_of("\"'[{") == 0) {
      if (Setting::parse("value = " + text).entries().size() == 1) return text;
    }
    return tomlString(text);
  } catch (const Error&) {
    return tomlString(text);
  }
}

std::string tomlLine(const std::string& word) {
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos) {
    return fmt::format("{} = {}\n", word.starts_with('/') ? "device" : "address", tomlString(word));
  }
  return fmt::format("{} = {}\n", word.substr(0, equals), tomlValue(word.substr(equals + 1)));
}

/// The user wrote no file, so a place in one would only confuse.
std::string withoutPlace(std::string message) {
  message.erase(0, message.find(": ") + 2);
  for (const std::string_view table : {"probe.", " in [probe]"}) {
    if (const std::size_t at = message.find(table); at != std::string::npos) {
      message.erase(at, table.size());
    }
  }
  return message;
}

Setting readerOfSite(const std::string& file, const std::string& name) {
  const Site site = Site::load(file);
  const std::vector<Setting> readers = site.settings["readers"].entries();
  if (readers.empty()) throw Error(file + ": there are no [readers] to probe");
  if (name.empty() && readers.size() == 1) return readers.front();
  std::vector<std::string> names;
  for (const Setting& reader : readers) {
    if (reader.name() == name) return reader;
    names.push_back(reader.name());
  }
  throw Error(fmt::format("{}: --reader must name one of: {}", file, fmt::join(names, ", ")));
}

}  // namespace

std::unique_ptr<readers::Driver> ProbeTarget::makeDriver(ReaderNames& names,
                                                         Counters& counters) const {
  if (!reader.empty() || words.front().ends_with(".toml")) {
    if (words.size() > 1 || !driver.empty()) {
      throw Error("a site file's reader is probed as it stands, without --driver or KEY=VALUE");
    }
    const Setting table = readerOfSite(words.front(), reader);
    auto guest = readers::makeDriver(table, names.intern(table.name()), counters);
    guest->beGuest();
    return guest;
  }

  std::string text = fmt::format("[{}]\n", kProbedReader);
  const auto names_driver = [](const std::string& word) { return word.starts_with("driver="); };
  if (!driver.empty() || std::ranges::none_of(words, names_driver)) {
    text += fmt::format("driver = {}\n", tomlString(driver.empty() ? "llrp" : driver));
  }
  for (const std::string& word : words) text += tomlLine(word);
  try {
    const Setting table = Setting::parse(text)[kProbedReader];
    return readers::makeDriver(table, names.intern(kProbedReader), counters);
  } catch (const Error& error) {
    throw Error(withoutPlace(error.what()));
  }
}

}  // namespace edge::commands
