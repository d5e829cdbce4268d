#include "tests/readers/llrp/conversation.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/log.h"
#include "core/text.h"
#include "readers/llrp/emulator/tag_encoder.h"

namespace edge::readers::llrp {
namespace {

std::string hexTime(double seconds) {
  return hexNumber(static_cast<std::uint64_t>(test::at(seconds).time_since_epoch().count()), 8);
}

std::string hexText(const std::string& text) {
  return hexNumber(text.size(), 2) + toHex(Bytes(text.begin(), text.end()));
}

std::vector<SentMessage> messagesIn(const Bytes& bytes) {
  FrameSplitter splitter([](const Damage& damage) { FAIL(damage.what); });
  splitter.add(bytes);
  splitter.finish();
  std::vector<SentMessage> messages;
  while (const auto found = splitter.next()) {
    messages.push_back({static_cast<int>(found->type), found->id, toHex(found->body)});
  }
  return messages;
}

}  // namespace

Bytes bytesOf(std::string hex) {
  std::erase(hex, ' ');
  return fromHex(hex).value();
}

std::string hexNumber(std::uint64_t value, int bytes) {
  return fmt::format("{:0{}X}", value, 2 * bytes);
}

std::string tlv(int type, const std::string& body) {
  const Bytes bytes = bytesOf(body);
  return hexNumber(type, 2) + hexNumber(4 + bytes.size(), 2) + toHex(bytes);
}

std::string frame(int type, const std::string& body, std::uint32_t id) {
  const Bytes bytes = bytesOf(body);
  return hexNumber(0x400 + type, 2) + hexNumber(10 + bytes.size(), 4) + hexNumber(id, 4) +
         toHex(bytes);
}

std::string statusOf(int code, const std::string& text) {
  return tlv(287, hexNumber(code, 2) + hexText(text));
}

std::string tagWith(const std::string& fields) {
  return tlv(240, std::string("8D") + kCaseEpc + fields);
}

std::string seenAt(double seconds) { return "84" + hexTime(seconds); }

std::string eventAt(double seconds, const std::string& event) {
  return frame(63, tlv(246, tlv(128, hexTime(seconds)) + event));
}

std::string capabilitiesOf(std::uint32_t vendor) {
  const std::string general = "0004 4000" + hexNumber(vendor, 4) + "00000007" + hexText("1.2");
  const std::string powers = tlv(145, "0007 07D0") + tlv(145, "0009 0BB8");
  const std::string hops = tlv(146, "80" + tlv(147, "03 00 0002 000DC65E 000E2612"));
  const std::string modes = tlv(328, tlv(329, "00000000") + tlv(329, "00000002"));
  return statusOf(0) + tlv(137, general + tlv(141, "0002 0002")) +
         tlv(143, "0348 0001" + tlv(144, powers + hops + modes));
}

Read variedRead(Random& random) {
  Bytes bits(random.chance(0.8) ? 12 : 2 + 2 * random.below(32));
  for (std::uint8_t& byte : bits) byte = static_cast<std::uint8_t>(random.next());
  return {.time = test::at(0) - Duration(random.below(1'000'000)),
          .epc = Epc::fromBytes(bits),
          .tid = random.chance(0.2) ? Value::ofText("E2801160200074CF085209A1") : Value(),
          .antenna = static_cast<std::uint16_t>(1 + random.below(4)),
          .centi_dbm = static_cast<std::int16_t>(-3000 - static_cast<int>(random.below(5000))),
          .centi_degrees = static_cast<std::uint16_t>(random.below(32) * 1125),
          // Without the toggle bit, which would make it an ISO tag.
          .pc = static_cast<std::uint16_t>(random.next() & 0xFEFF),
          .frequency_khz = kFirstChannelKhz + kChannelStepKhz * random.below(kEmulatedChannels),
          .count = static_cast<std::uint16_t>(1 + random.below(9))};
}

Conversation::Conversation(const std::string& settings)
    : options(Options::parse(Setting::parse("address = 'dock'\n" + settings))),
      reporter("dock", ReaderId{3}, counters),
      session(std::in_place, options, reporter, test::at(0)) {
  log::setLevel(log::Level::kError);
}

void Conversation::answer(int type, int answer_type, const std::string& body) {
  script = [=, earlier = script](const SentMessage& request) -> std::optional<std::string> {
    if (request.type == type) return frame(answer_type, body, request.id);
    return earlier ? earlier(request) : std::nullopt;
  };
}

void Conversation::connect() {
  reader_connected_ = true;
  reader.onConnected(now);
  feedBytes(reader.takeOutput());
}

void Conversation::reconnect() {
  hangUp();
  session.emplace(options, reporter, now);
  connect();
}

void Conversation::feedBytes(ByteView bytes) {
  session->receive(bytes, now);
  collect();
  for (Bytes more = answers(); !more.empty() && !stalled_; more = answers()) {
    session->receive(more, now);
    collect();
  }
}

Bytes Conversation::answers() {
  std::string scripted;
  for (const SentMessage& request : messagesIn(session->takeOutput())) {
    sent.push_back(request);
    if (const auto given = script ? script(request) : std::nullopt) {
      scripted += *given;
    } else if (reader_connected_) {
      reader.receive(bytesOf(frame(request.type, request.body, request.id)), now);
    }
  }
  if (reader_connected_) reader.receive({}, now);
  for (const SentMessage& message : messagesIn(reader.takeOutput())) {
    if (keepalives || message.type != 62) scripted += frame(message.type, message.body, message.id);
  }
  return bytesOf(scripted);
}

void Conversation::runUntil(double seconds) {
  while (now < test::at(seconds) && !session->failure()) {
    const Time next = std::min({test::at(seconds), session->deadline(), reader.deadline()});
    REQUIRE(next > now);
    now = next;
    const Bytes arrived = answers();
    feedBytes(stalled_ ? ByteView() : arrived);
  }
}

void Conversation::stallUntil(double seconds) {
  stalled_ = true;
  runUntil(seconds);
  stalled_ = false;
}

void Conversation::hangUp() {
  session->onClosed(session->failure().value_or("closed"), now);
  collect();
}

void Conversation::collect() {
  const std::optional<Report> report = reporter.take(now);
  if (!report) return;
  ++reports;
  CHECK(report->progress <= now);
  progress_ = std::max(progress_, report->progress);
  const auto is_sound = [&](const Read& read) {
    return read.time <= now && read.reader == ReaderId{3} && !read.epc.empty();
  };
  CHECK(std::ranges::all_of(report->reads, is_sound));
  reads.insert(reads.end(), report->reads.begin(), report->reads.end());
  for (const Observation& other : report->others) {
    CHECK(timeOf(other) <= now);
    if (const auto* input = std::get_if<Input>(&other)) inputs.push_back(*input);
    if (const auto* it = std::get_if<Health>(&other)) {
      health.push_back(it->source + " " + it->state + (it->reason.empty() ? "" : ": ") +
                       it->reason);
    }
  }
}

std::vector<int> Conversation::typesSent() const {
  std::vector<int> types;
  types.reserve(sent.size());
  for (const SentMessage& message : sent) types.push_back(message.type);
  return types;
}

std::string Conversation::lastSent(int type) const {
  const auto found = std::ranges::find(sent.rbegin(), sent.rend(), type, &SentMessage::type);
  return found == sent.rend() ? "none" : found->body;
}

std::uint64_t Conversation::dropped(const std::string& reason) {
  return counters["readers.dropped." + reason].total();
}

}  // namespace edge::readers::llrp
