#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/time.h"

namespace edge {

/// One value or table of the site file. Each part of the agent reads its own table through this,
/// and every mistake becomes an Error with the file, line and key.
///
///     reader.allowOnly({"address", "session"});
///     address = reader["address"].text();                     // required
///     if (auto given = reader["session"]) session = given.integer(0, 3);
class Setting {
 public:
  /// The root table of a site file, merged with the files that it includes and with each `${NAME}`
  /// expanded, as docs/site-file.md says.
  static Setting load(const std::filesystem::path& file);
  /// The root table of one TOML text, taken as it is.
  static Setting parse(const std::shared_ptr<const Source>& source);
  static Setting parse(std::string text, std::string file_name = "site.toml");

  /// False for a key that the file leaves out. Asking such a key for a value is an error; it has
  /// no entries() or items().
  explicit operator bool() const { return node_ != nullptr; }

  /// The last part of its key.
  const std::string& name() const { return name_; }
  const Location& where() const { return where_; }

  Setting operator[](std::string_view key) const;
  /// Refuses any other key, suggesting the nearest.
  void allowOnly(std::initializer_list<std::string_view> keys) const { allowOnly(keys, {}); }
  /// With the keys that a shared part, such as a connection, reads from the same table.
  void allowOnly(std::initializer_list<std::string_view> keys,
                 std::initializer_list<std::span<const std::string_view>> shared_keys) const;
  /// A table's values, by name.
  std::vector<Setting> entries() const;
  /// As entries(), but refuses a name that is not `[A-Za-z0-9_-]+`.
  std::vector<Setting> namedEntries() const;
  /// A list's values. A single value serves as a list of one.
  std::vector<Setting> items() const;

  /// True when both say the same, however they are laid out. Two absent ones do.
  bool saysTheSameAs(const Setting& other) const;

  /// Changes whenever the text of one of the site's TOML files does, or a variable in them.
  std::uint64_t digest() const;

  /// A value with a variable is text, and also a boolean or number if it spells one.
  bool isTable() const;
  bool isText() const;
  bool isBoolean() const;
  std::string text() const;
  /// The position of the text among `choices`.
  std::size_t choice(std::initializer_list<std::string_view> choices) const;
  bool boolean() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  double number(double least, double most) const;
  /// Text such as "250ms" or "5s".
  Duration duration(Duration least, Duration most) const;
  /// In bytes, from text such as "16MB" or "1.5 GB". As in rules, a KB is 1,024 bytes.
  std::int64_t size(std::int64_t least, std::int64_t most) const;
  /// Relative to the file that has it.
  std::filesystem::path path() const;

  /// Calls `convert` on text(), and gives an Error that it throws this setting's location.
  template <typename Convert>
  auto parsedBy(Convert&& convert) const {
    const std::string given = text();
    try {
      return convert(given);
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  /// Throws `file:line:column: full.key: message`. The line is not quoted, as it may hold a secret,
  /// and a variable's value in `message` gives way to its name.
  [[noreturn]] void fail(const std::string& message) const;

 private:
  struct Document;

  static Setting rootOf(std::shared_ptr<const Document> document, std::string file_name);
  Setting child(const void* node, std::string name) const;
  [[noreturn]] void failType(std::string_view wanted) const;

  std::shared_ptr<const Document> document_;
  /// A toml::node, hidden because its header is slow to compile.
  const void* node_ = nullptr;
  std::string name_;
  std::string full_key_;
  Location where_;
};

}  // namespace edge
