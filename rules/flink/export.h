#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/calendar.h"
#include "core/error.h"

/// Translates rules into Flink SQL over forwarded lines. docs/flink.md says what translates.
namespace edge::rules::flink {

struct Option {
  std::string key;
  std::string value;
};

struct Request {
  /// By default all. The rules that they read are translated too, but get no sink.
  std::vector<std::string> rules;
  /// For the connectors. In a sink's values, `{rule}` stands for the rule's name.
  std::vector<Option> source;
  std::vector<Option> sink;
  /// How far a line may be behind the newest one that Flink has read.
  Duration lag = 1min;
};

struct Export {
  /// For Flink's SQL client. Empty when no rule translates.
  std::string script;
  /// The streams that the gateways must forward.
  std::vector<std::string> streams;
  /// The rules in the script that have actions, which it leaves out.
  std::vector<std::string> with_actions;
  /// One for each rule that is not in the script, as `file:line:column: rule NAME: why`.
  std::vector<std::string> refusals;
};

/// Throws Error for a fault in the rule files or the request.
Export exportRules(std::span<const std::shared_ptr<const Source>> files, const Calendar& calendar,
                   const Request& request);

}  // namespace edge::rules::flink
