#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/settings.h"

namespace edge {

/// The TOML behind a Setting. Only settings.cpp includes this, as toml++ is slow to compile.
struct Setting::Document {
  /// One text, taken as it is. Throws Error.
  explicit Document(const Source& source);
  /// A file merged with those that it includes, with its variables expanded. Throws Error.
  explicit Document(const std::filesystem::path& file);

  /// With the file's name alone, so that no error quotes a line with a password in it.
  static Location locate(const toml::source_region& region);

  /// The text of a value that has a variable in it, or else null.
  const std::string* expandedText(const void* node) const;
  /// `message` with the names of variables in place of their values.
  std::string withoutValues(std::string message) const;

  toml::table root;
  /// The text of each file, in the order of reading.
  std::vector<std::string> texts;
  /// Those taken from the environment, by name.
  std::map<std::string, std::string> variables;

 private:
  /// `chain` has the files that led to this one.
  toml::table read(const std::filesystem::path& file, std::vector<std::filesystem::path> chain);
  toml::table readIncluded(toml::node& entry, const std::vector<std::filesystem::path>& chain);
  void expandAll(toml::node& node, std::string_view key);
  std::string expand(std::string_view written);
  std::string valueOf(std::string_view reference);

  /// As they stand in the file, for the values that have a variable in them.
  std::map<const toml::node*, std::string> written_;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace edge
