#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/calendar.h"
#include "core/error.h"
#include "core/reader_names.h"
#include "core/settings.h"
#include "edge-agent/config/http_settings.h"
#include "store/limits.h"

namespace edge {

/// A rule that came through the HTTP API, and is kept in the data folder.
struct AddedRule {
  std::string name;
  std::shared_ptr<const Source> source;
  /// Why it is set aside; "" when it runs.
  std::string fault;
};

/// A site file and the rule files that it names. Only `[agent]`, `[store]` and `[http]` are read
/// here: each stage reads its own tables from `settings`.
struct Site {
  /// Throws Error.
  static Site load(const std::filesystem::path& file);

  /// With `rules` in the place of its added rules. Those without a fault join `rule_files`.
  Site withAddedRules(std::vector<AddedRule> rules) const;

  Setting settings;
  std::string agent_id;
  std::filesystem::path data_dir;
  store::Limits store;
  std::optional<HttpSettings> http;
  Calendar calendar;
  Duration max_delay = 1s;
  /// The most threads that rules may take.
  std::size_t workers = 1;
  std::vector<std::shared_ptr<const Source>> rule_files;
  /// load() leaves them out: see live/added_rules.h.
  std::vector<AddedRule> added_rules;
  /// Those under `[readers]`, numbered in the order of that table's entries.
  ReaderNames readers;
  /// Changes whenever the text of a site file or of a rule does, or a variable that is used.
  std::string hash;
  /// What is allowed but probably not meant, each as `file:line:column: what`.
  std::vector<std::string> warnings;
};

}  // namespace edge
