#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "readers/llrp/frame_splitter.h"
#include "readers/llrp/requests.h"

namespace edge::readers::llrp {

/// Numbers the requests of one connection, and matches each answer to its request.
class Exchange {
 public:
  /// "the reader refused to ...: ...", or nothing when the request was granted.
  using Refusal = std::optional<std::string>;
  using OnAnswer = std::function<void(const Refusal& refusal, Time now)>;

  void ask(const Request& request, OnAnswer on_answer = nullptr);

  /// Sends a message that has no body and gets no answer.
  void tell(MessageType type) { appendFrame(output_, type, ++last_id_); }
  void acknowledge(const Frame& keepalive) {
    appendFrame(output_, MessageType::kKeepaliveAck, keepalive.id);
  }

  /// Ignores a frame that answers nothing. Throws Malformed.
  void onAnswer(const Frame& frame, Time now);

  /// The bytes to send.
  Bytes takeOutput() { return std::exchange(output_, {}); }

 private:
  struct Pending {
    std::uint32_t id;
    MessageType answer_type;
    std::string purpose;
    OnAnswer on_answer;
  };

  std::deque<Pending> pending_;
  std::uint32_t last_id_ = 0;
  Bytes output_;
};

}  // namespace edge::readers::llrp
