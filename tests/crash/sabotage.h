#pragma once

namespace edge::crash {

/// Faults that are put into the agent on purpose, to show that the judge finds them.
enum class Sabotage {
  kNone,
  /// As with `PRAGMA synchronous = OFF`.
  kNoSync,
  kSendBeforeCommit,
  kNewIdForRepeat,
  kSettleWhenSent,
  kNeverReconnect,
  kRecoverNothing,
  kEmitTwice,
};

}  // namespace edge::crash
