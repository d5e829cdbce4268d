#pragma once

#include <string>
#include <vector>

namespace edge::exports {

/// What the user says about CSV exports, as typed. Each may be empty; docs/exports.md has them.
struct Options {
  std::string reader;
  /// Each `FIELD=HEADING` or `FIELD=NUMBER`.
  std::vector<std::string> columns;
  std::string stream;
  std::string dates;
  std::string time_zone;
  std::string start;

  bool operator==(const Options&) const = default;
};

}  // namespace edge::exports
