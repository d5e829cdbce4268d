#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>
#include <map>

#include "core/random.h"
#include "tests/readers/llrp/conversation.h"

namespace edge::readers::llrp {
namespace {

namespace fs = std::filesystem;

Bytes loadCapture(const fs::path& path) {
  Bytes bytes(static_cast<std::size_t>(fs::file_size(path)));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

std::vector<fs::path> capturesIn(const fs::path& folder) {
  std::vector<fs::path> found;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".bin") found.push_back(entry.path());
  }
  REQUIRE_FALSE(found.empty());
  return found;
}

/// Walks the lengths alone, with none of the code under test.
std::size_t countTagReports(const Bytes& bytes) {
  const auto word = [&](std::size_t at) { return std::size_t{bytes[at]} << 8 | bytes[at + 1]; };
  std::size_t count = 0;
  for (std::size_t start = 0, end = 0; start < bytes.size(); start = end) {
    end = start + (word(start + 2) << 16 | word(start + 4));
    if ((word(start) & 0x3FF) != 61) continue;
    for (std::size_t at = start + 10; at < end; at += word(at + 2)) count += word(at) == 240;
  }
  return count;
}

/// The file lists only what is on the wire, so the rest of each read comes from earlier lines.
void checkAgainstExpected(const Bytes& capture, const fs::path& expected) {
  std::vector<Read> reads;
  std::vector<DeviceTime> stamps;
  const auto no_damage = [](const Damage& damage) { FAIL(damage.what); };
  FrameSplitter splitter(no_damage);
  ReportDecoder decoder({}, 0, no_damage);
  // Each channel's "frequency" is its number.
  std::vector<std::uint32_t> channels(UINT16_MAX);
  for (std::uint32_t i = 0; i < channels.size(); ++i) channels[i] = i + 1;
  decoder.setChannels(channels);
  splitter.add(capture);
  while (const auto found = splitter.next()) {
    if (found->type == MessageType::kReport) decoder.decode(found->body, reads, stamps);
  }

  std::ifstream lines(expected);
  std::size_t count = 0;
  nlohmann::json carried = nlohmann::json::object();
  for (std::string line; std::getline(lines, line); ++count) {
    CAPTURE(line);
    const auto wire = nlohmann::json::parse(line);
    carried.update(wire);
    const Read& read = reads.at(count);
    CHECK(read.epc == Epc::fromBits(bytesOf(wire["epc"]), wire["epc_bits"]));
    CHECK(read.epc.bitCount() == wire["epc_bits"].get<std::size_t>());
    CHECK(read.antenna == carried.value("antenna", 0));
    CHECK(read.centi_dbm.value_or(100) == carried.value("rssi", 1) * 100);
    CHECK(read.frequency_khz == carried.value("channel", 0U));
    CHECK(read.count == carried.value("count", 0));
    const auto stamp =
        wire.value("last_seen_utc_us", wire.value("first_seen_utc_us", std::uint64_t{0}));
    if (stamp != 0) CHECK(stamps.at(count) == deviceMicroseconds(stamp));
  }
  CHECK(count == reads.size());
}

/// What a session makes of the capture when it comes in pieces of `piece_size()` bytes.
std::vector<Read> playCapture(const Bytes& capture,
                              const std::function<std::size_t()>& piece_size) {
  Conversation talk;
  talk.feed(eventAt(0, tlv(256, "0000")));
  for (ByteView rest = capture; !rest.empty();) {
    const std::size_t size = std::min(piece_size(), rest.size());
    talk.session->receive(rest.first(size), talk.now);
    rest = rest.subspan(size);
  }
  talk.hangUp();
  CHECK_FALSE(talk.session->failure());
  CHECK(talk.dropped("bad_frame") + talk.dropped("bad_tag_report") == 0);
  CHECK(talk.reads.size() + talk.dropped("no_epc") == countTagReports(capture));
  return talk.reads;
}

TEST_CASE("each capture decodes to the reads that tshark found in it") {
  const auto folder = test::externalData("data/llrp");
  if (!folder) return;
  int checked = 0;
  for (const fs::path& path : capturesIn(*folder)) {
    const fs::path expected = fs::path(path).replace_extension(".expected.jsonl");
    if (!fs::exists(expected)) continue;
    CAPTURE(path.string());
    checkAgainstExpected(loadCapture(path), expected);
    ++checked;
  }
  CHECK(checked > 0);
}

TEST_CASE("a session delivers every read of each capture, however it is split") {
  const auto folder = test::externalData("data/llrp");
  if (!folder) return;
  const auto fields = [](const Read& it) { return std::tie(it.epc, it.antenna, it.centi_dbm); };
  for (const fs::path& path : capturesIn(*folder)) {
    CAPTURE(path.string());
    const Bytes capture = loadCapture(path);
    const auto whole = playCapture(capture, [&] { return capture.size(); });
    Random random(3);
    const auto ragged = playCapture(capture, [&] { return 1 + random.below(3000); });
    CHECK(std::ranges::equal(whole, ragged, {}, fields, fields));
    if (capture.size() > 100'000) continue;
    const auto bytewise = playCapture(capture, [] { return 1; });
    CHECK(std::ranges::equal(whole, bytewise, {}, fields, fields));
  }
}

TEST_CASE("a real reader's capabilities are understood") {
  const auto path = test::externalData("data/llrp/real/sllurp-capabilities.bin");
  if (!path) return;
  const Bytes capture = loadCapture(*path);
  const Capabilities reader = Capabilities::decode(ByteView(capture).subspan(kHeaderBytes));
  std::map<std::string, std::string> facts;
  for (const auto& [name, value] : reader.describe()) facts[name] = value;
  CHECK(facts["Model"] == "Impinj 2001001");
  CHECK(facts["Firmware"] == "'4.8.3.240'");
  CHECK(facts["Antennas"] == "2");
  CHECK(facts["Power"] == "10 to 32.5 dBm");
  CHECK(facts["Channels"] == "50 hopping, 902.75 to 927.25 MHz");
}

}  // namespace
}  // namespace edge::readers::llrp
