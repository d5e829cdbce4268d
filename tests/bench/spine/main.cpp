// An LLRP reader that sends prepared reports at a given rate, or as fast as they are taken, and
// then raises GPI 1 to mark the end.
//
// usage: read-source READS TAGS READS_PER_TAG READS_PER_SECOND
//
// It prints its port and two baselines: the reads a second of a decode-only pass over the same
// bytes, and the bytes a tag of a plain hash map. It starts sending when a line comes on its
// standard input, and then prints the time.

#include <boost/endian/conversion.hpp>
#include <fmt/core.h>
#include <malloc.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <unordered_map>

#include "core/clock.h"
#include "net/tcp.h"
#include "readers/llrp/emulator/reader_session.h"
#include "readers/llrp/emulator/tag_encoder.h"
#include "readers/llrp/report_decoder.h"

namespace edge::readers::llrp {
namespace {

constexpr std::size_t kHeaderBytes = 10;
constexpr std::size_t kStampBytes = 8;
constexpr std::uint16_t kAntennas = 4;

struct Load {
  std::size_t reads = 0;
  /// Are read in turn. Each gives way to a new one after `reads_per_tag`, unless that is zero.
  std::size_t tags = 0;
  std::size_t reads_per_tag = 0;
  /// Zero for no limit.
  std::size_t reads_per_second = 0;

  std::size_t readsInFrame() const {
    return reads_per_second == 0 ? 1000 : std::clamp<std::size_t>(reads_per_second / 100, 1, 1000);
  }
};

Read readNumber(std::size_t number, const Load& load) {
  const std::size_t slot = number % load.tags;
  const std::size_t generation =
      load.reads_per_tag == 0
          ? 0
          : (number / load.tags + slot % load.reads_per_tag) / load.reads_per_tag;
  std::array<std::uint8_t, 12> sgtin{0x30, 0x34, 0x25, 0x7B, 0xF7, 0x19, 0x4E, 0x40};
  const auto tag = static_cast<std::uint32_t>(generation * load.tags + slot);
  boost::endian::store_big_u32(&sgtin[8], tag);
  const std::uint64_t noise = mixBits(number);
  return {.time = Time(1s),
          .epc = Epc::fromBytes(sgtin),
          .antenna = static_cast<std::uint16_t>(1 + slot % kAntennas),
          .centi_dbm = static_cast<std::int16_t>(-5000 - 100 * static_cast<int>(noise % 8)),
          .frequency_khz =
              kFirstChannelKhz +
              static_cast<std::uint32_t>(number / 1000 % kEmulatedChannels) * kChannelStepKhz};
}

std::vector<Bytes> prepareFrames(const Load& load) {
  std::vector<Bytes> frames;
  std::vector<Read> reads;
  for (std::size_t number = 0; number < load.reads; ++number) {
    reads.push_back(readNumber(number, load));
    if (reads.size() < load.readsInFrame()) continue;
    frames.push_back(encodeReport(reads, false));
    reads.clear();
  }
  return frames;
}

double decodedReadsPerSecond(const std::vector<Bytes>& frames) {
  const auto on_damage = [](const Damage& damage) { throw std::runtime_error(damage.what); };
  FrameSplitter splitter(on_damage);
  ReportDecoder decoder({}, 1, on_damage);
  std::vector<Read> reads;
  std::vector<DeviceTime> stamps;
  double total = 0;
  const Time start = currentTime();
  for (const Bytes& bytes : frames) {
    splitter.add(bytes);
    while (const auto frame = splitter.next()) decoder.decode(frame->body, reads, stamps);
    total += static_cast<double>(reads.size());
    reads.clear();
    stamps.clear();
  }
  return total / toSeconds(currentTime() - start);
}

/// What the simplest presence filter needs: where and when each tag was last read.
double plainBytesPerTag(const Load& load) {
  const auto allocated = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = allocated();
  std::unordered_map<Epc, std::pair<Time, std::uint16_t>, Epc::Hash> last_reads;
  for (std::size_t number = 0; number < load.tags; ++number) {
    const Read read = readNumber(number, load);
    last_reads[read.epc] = {read.time, read.antenna};
  }
  return static_cast<double>(allocated() - before) / static_cast<double>(load.tags);
}

/// The time is the last field of each tag's record, and the records are all of one size.
void stampFrame(Bytes& frame, std::size_t reads, Time now) {
  const std::size_t record = (frame.size() - kHeaderBytes) / reads;
  for (std::size_t end = kHeaderBytes + record; end <= frame.size(); end += record) {
    boost::endian::store_big_s64(&frame[end - kStampBytes], now.time_since_epoch().count());
  }
}

class ReadSource {
 public:
  explicit ReadSource(net::TcpListener& listener) {
    listener.accept(connection_, kNever, {});
    session_.onConnected(currentTime());
    while (!session_.isReading()) serveUntil(currentTime() + 10ms);
  }

  void send(std::vector<Bytes>& frames, const Load& load) {
    const Time start = currentTime();
    fmt::print("{}\n", toSeconds(start.time_since_epoch()));
    std::fflush(stdout);
    const double seconds_per_frame =
        load.reads_per_second == 0
            ? 0
            : static_cast<double>(load.readsInFrame()) / static_cast<double>(load.reads_per_second);
    double due = 0;
    for (Bytes& frame : frames) {
      serveUntil(start + fromSeconds(due += seconds_per_frame));
      stampFrame(frame, load.readsInFrame(), currentTime());
      connection_.write(frame, kNever, {});
    }
    session_.setInput(currentTime(), 1, true);
  }

  void serveUntil(Time end) {
    std::array<std::uint8_t, 4096> request{};
    do {
      connection_.write(session_.takeOutput(), kNever, {});
      const std::size_t size = connection_.read(request, std::min(end, session_.deadline()));
      session_.receive(ByteView(request).first(size), currentTime());
    } while (currentTime() < end);
  }

 private:
  net::TcpConnection connection_;
  ReaderSession session_{kAntennas};
};

void serveLoad(const Load& load) {
  std::vector<Bytes> frames = prepareFrames(load);
  net::TcpListener listener({"127.0.0.1", 0});
  fmt::print("{} {} {}\n", listener.port(), decodedReadsPerSecond(frames), plainBytesPerTag(load));
  std::fflush(stdout);
  ReadSource source(listener);
  for (pollfd go{STDIN_FILENO, POLLIN}; poll(&go, 1, 0) == 0;) {
    source.serveUntil(currentTime() + 10ms);
  }
  source.send(frames, load);
  source.serveUntil(currentTime() + 10min);
}

}  // namespace
}  // namespace edge::readers::llrp

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  try {
    edge::readers::llrp::serveLoad(
        {std::stoul(argv[1]), std::stoul(argv[2]), std::stoul(argv[3]), std::stoul(argv[4])});
  } catch (const edge::net::TcpError&) {
    return 0;  // The agent hung up, which is how each run ends.
  }
}
