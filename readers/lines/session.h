#pragma once

#include "readers/lines/line_splitter.h"
#include "readers/lines/options.h"
#include "readers/link/conversation.h"
#include "readers/reporter.h"

namespace edge::readers::lines {

/// True if a whole line among these first bytes is one that the device would send.
bool holdsUsableLine(link::ByteView opening, const Options& options);

/// One connection to a device that sends lines of text. It gives no progress, as such a device
/// cannot show that it was listening while it said nothing.
class Session final : public link::Conversation {
 public:
  /// `options` and `reporter` outlive it.
  Session(const Options& options, Reporter& reporter, Time connected);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  void receive(link::ByteView bytes, Time now) override;
  Time deadline() const override;
  link::Bytes takeOutput() override;
  bool acceptsOutputs() const override { return false; }
  void setOutput(std::uint16_t /*port*/, bool /*state*/) override {}
  const std::optional<std::string>& failure() const override { return failure_; }
  Time yieldsAt() const override { return last_line_ + 1s; }
  Duration close() override { return {}; }
  void onClosed(const std::string& cause, Time now) override;
  std::vector<Fact> describe() const override { return {}; }

 private:
  void onLine(std::string_view line);
  Time lineEndsAt() const;
  Time silentAt() const;

  const Options& options_;
  Reporter& reporter_;
  LineSplitter splitter_;
  std::string output_;

  Time now_;
  Time last_byte_;
  /// Noise is no sign of life.
  Time last_line_;
  Time next_poll_;
  std::optional<std::string> failure_;
};

}  // namespace edge::readers::lines
