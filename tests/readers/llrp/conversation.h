#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/random.h"
#include "readers/llrp/emulator/reader_session.h"
#include "readers/llrp/session.h"
#include "tests/support/support.h"

/// A Session on a fake clock, and hand-written bytes to give it.
namespace edge::readers::llrp {

inline constexpr const char* kCaseEpc = "3074257BF7194E4000001A85";

/// Hex, in which spaces are ignored. The functions below take and give the same.
Bytes bytesOf(std::string hex);
std::string hexNumber(std::uint64_t value, int bytes);
std::string tlv(int type, const std::string& body);
std::string frame(int type, const std::string& body = "", std::uint32_t id = 0);
std::string statusOf(int code, const std::string& text = "");
/// A tag report of kCaseEpc with these other fields.
std::string tagWith(const std::string& fields = "");
/// The field that says that a tag was last seen at test::at(seconds).
std::string seenAt(double seconds);
std::string eventAt(double seconds, const std::string& event);
/// Four antennas, 20 and 30 dBm as indexes 7 and 9, hop table 3 with two channels, modes 0 and 2.
std::string capabilitiesOf(std::uint32_t vendor);

/// Has every field that the emulated reader encodes, and is from the second before test::at(0).
Read variedRead(Random& random);

struct SentMessage {
  int type;
  std::uint32_t id;
  std::string body;
};

class Conversation {
 public:
  /// `settings` are lines of the reader's table. The clock starts at test::at(0).
  explicit Conversation(const std::string& settings = "");

  /// Gives the answer to a request, "" for none, or nothing to let the emulated reader answer.
  std::function<std::optional<std::string>(const SentMessage&)> script;

  /// Answers each request of `type` with a message of `answer_type`.
  void answer(int type, int answer_type, const std::string& body);

  /// The emulated reader greets the session, and the two talk until neither has more to say.
  void connect();
  void reconnect();
  void feed(const std::string& hex) { feedBytes(bytesOf(hex)); }
  void feedBytes(ByteView bytes);
  /// Moves the clock on through each deadline.
  void runUntil(double seconds);
  /// The same, while nothing at all gets through to the session.
  void stallUntil(double seconds);
  void hangUp();

  std::vector<int> typesSent() const;
  std::string lastSent(int type) const;
  std::uint64_t dropped(const std::string& reason);
  double progress() const { return toSeconds(progress_ - test::at(0)); }

  Counters counters;
  Options options;
  Reporter reporter;
  std::optional<Session> session;
  ReaderSession reader{4};
  /// False to have the emulated reader's keepalives lost.
  bool keepalives = true;

  Time now = test::at(0);
  std::vector<SentMessage> sent;
  std::vector<Read> reads;
  std::vector<Input> inputs;
  /// "source state: reason".
  std::vector<std::string> health;
  int reports = 0;

 private:
  void collect();
  Bytes answers();

  bool reader_connected_ = false;
  bool stalled_ = false;
  Time progress_ = kLongAgo;
};

}  // namespace edge::readers::llrp
