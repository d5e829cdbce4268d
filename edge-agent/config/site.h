#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/calendar.h"
#include "core/error.h"
#include "core/reader_names.h"
#include "core/settings.h"

namespace edge {

/// A site file and the rule files that it names. Only `[agent]` is read here: each stage reads
/// its own tables from `settings`.
struct Site {
  /// Throws Error.
  static Site load(const std::filesystem::path& file);

  Setting settings;
  std::string agent_id;
  std::filesystem::path data_dir;
  Calendar calendar;
  Duration max_delay = 1s;
  std::vector<std::shared_ptr<const Source>> rule_files;
  /// Those under `[readers]`, numbered in the order of that table's entries.
  ReaderNames readers;
  /// Changes whenever the text of the site file or of a rule does.
  std::string hash;
  /// What is allowed but probably not meant, each as `file:line:column: what`.
  std::vector<std::string> warnings;
};

}  // namespace edge
