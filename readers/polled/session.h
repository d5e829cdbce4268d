#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "readers/link/conversation.h"
#include "readers/output_levels.h"
#include "readers/polled/options.h"
#include "readers/polled/protocol.h"

namespace edge::readers::polled {

/// One connection to a polled reader. It sets the reader up, and then goes round its antennas and
/// inputs. Only one request is out at a time, as a busy reader ignores others; outputs go first.
class Session final : public link::Conversation {
 public:
  /// `options` and `reporter` outlive it.
  Session(std::unique_ptr<Protocol> protocol, const Options& options, Reporter& reporter,
          Time connected);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  void receive(ByteView bytes, Time now) override;
  Time deadline() const override;
  Bytes takeOutput() override;
  bool acceptsOutputs() const override { return true; }
  void setOutput(std::uint16_t port, bool state) override;
  const std::optional<std::string>& failure() const override { return failure_; }
  Time yieldsAt() const override;
  Duration close() override;
  void onClosed(const std::string& cause, Time now) override;
  std::vector<Fact> describe() const override { return protocol_->describe(); }

 private:
  enum class Phase { kIdentifying, kSettingUp, kReading, kClosing };
  struct Pending {
    Request request;
    Time give_up;
    /// When it counts as answered, unless more comes.
    Time settled = kNever;
  };

  void takeFrames();
  void onNoise(ByteView noise);
  void onAnswer(const Answer& answer);
  void onRefusal(const Request& request, std::uint8_t code);
  void onUnanswered(const Request& request);
  void noteInventory();
  void sendNext();
  void queueOutput();
  void queueRound();
  void send(std::deque<Request>& queue);
  std::string silenceReason() const;

  std::unique_ptr<Protocol> protocol_;
  const Options& options_;
  Reporter& reporter_;
  FrameFinder finder_;

  Phase phase_ = Phase::kIdentifying;
  std::deque<Request> routine_;
  std::deque<Request> urgent_;
  OutputLevels outputs_;
  std::optional<Pending> pending_;
  Bytes output_;

  Time now_;
  Time round_started_ = kLongAgo;
  /// When the reader last showed that it looks for tags. Other answers are no sign of that.
  Time last_inventory_;
  bool inventory_in_round_ = false;
  /// The best guess at why it does not, since then.
  std::string trouble_;
  bool in_noise_ = false;
  std::optional<std::string> failure_;
};

}  // namespace edge::readers::polled
