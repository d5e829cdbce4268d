#pragma once

#include <string>

namespace edge {

/// One thing to be delivered upstream.
struct Message {
  /// The numbers are stored, and must not change.
  enum class Type { kEpcis = 1, kAlert = 2, kStream = 3, kAck = 4 };

  Type type = Type::kAlert;
  /// The rule or the forwarded stream: the last level of the topic. For an ack, its table.
  std::string name;
  /// One JSON object on one line, with its id inside. An EPCIS event stands alone here, so that
  /// each uplink can put as many into a document as suits it.
  std::string body;
  /// For an EPCIS event, a JSON object of the extension prefixes that its document must declare,
  /// or "" when it uses none.
  std::string namespaces;
  /// Why it is set aside, to be kept but never sent; "" for a good message.
  std::string fault;
  /// Its times were taken while the wall clock was not yet set.
  bool clock_unset = false;
};

}  // namespace edge
