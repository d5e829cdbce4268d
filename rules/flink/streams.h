#pragma once

#include <span>

#include "rules/flink/export.h"
#include "rules/flink/rule_writer.h"

/// From forwarded lines to a view of each stream.
namespace edge::rules::flink {

struct ForwardedStream {
  const Schema* schema = nullptr;
  /// A rule depends on the identity of its EPCs.
  bool compared = false;
};

/// The view of lines that no rule gets. Its columns are text: `reason`, `stream`, `time`, `agent`,
/// `run` and `seq`.
inline constexpr std::string_view kSetAsideView = "`set$aside`";

/// It lacks the fields that cannot be read.
Rows viewOf(const Schema& stream);

/// Creates the source table, the streams' views and kSetAsideView.
Sql streamStatements(std::span<const ForwardedStream> streams, const Sql& source_options,
                     Duration lag);

}  // namespace edge::rules::flink
