#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/catalog.h"
#include "core/settings.h"
#include "readers/lines/line_format.h"

namespace edge::readers::lines {

/// A `[readers.NAME]` table whose driver is "lines", but for the endpoint.
struct Options {
  /// Throws Error.
  static Options parse(const Setting& table);

  /// Throws Error unless the rules declare `stream`, with fields that fit the format's.
  void checkStream(const Catalog& catalog) const;

  bool ignores(std::string_view line) const;

  /// For the place in an error.
  Setting table;
  LineFormat format;
  /// Empty when lines are reads.
  std::string stream;
  /// Whether codes are GS1 element strings without brackets. Nothing to judge by each.
  std::optional<bool> gs1;
  int first_antenna = 1;
  /// How lines begin that are not data.
  std::vector<std::string> ignore;
  std::string on_connect;
  /// Takes the place of on_connect when the device dials in, and goes to every caller.
  std::string hail;
  std::string poll;
  Duration interval = 250ms;
  std::optional<Duration> line_gap;
  std::optional<Duration> timeout;
};

}  // namespace edge::readers::lines
