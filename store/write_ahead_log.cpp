#include "store/write_ahead_log.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "store/format.h"
#include "store/words.h"

// The layouts are those of https://sqlite.org/walformat.html.
namespace edge::store {
namespace {

constexpr std::size_t kLogHeaderBytes = 32;
constexpr std::size_t kFrameHeaderBytes = 24;
constexpr std::size_t kFrameBytes = kFrameHeaderBytes + kPageBytes;
constexpr std::size_t kIndexHeaderBytes = 48;

/// Each frame's sum goes on from that of the frame before it.
struct LogSum {
  static LogSum storedAt(std::string_view bytes, std::size_t offset) {
    return {bigEndianAt(bytes, offset), bigEndianAt(bytes, offset + 4)};
  }

  LogSum with(std::string_view bytes) const {
    LogSum sum = *this;
    for (std::size_t offset = 0; offset < bytes.size(); offset += 8) {
      sum.first += nativeWordAt(bytes, offset) + sum.second;
      sum.second += nativeWordAt(bytes, offset + 4) + sum.first;
    }
    return sum;
  }

  bool operator==(const LogSum&) const = default;

  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

struct Frame {
  std::uint32_t page = 0;
  bool ends_commit = false;
  /// It is whole, follows the frame before it, and is not left from before the log started over.
  bool sound = false;
};

std::int64_t offsetOfFrame(std::size_t index) {
  return std::int64_t{kLogHeaderBytes} +
         static_cast<std::int64_t>(index) * std::int64_t{kFrameBytes};
}

/// An empty `salt` is taken from the first frame that is whole.
std::vector<Frame> readFrames(const RawFile& log, LogSum sum, std::string& salt) {
  std::vector<Frame> frames;
  while (offsetOfFrame(frames.size() + 1) <= log.size()) {
    const std::string bytes = log.read(offsetOfFrame(frames.size()), kFrameBytes);
    const std::string_view frame = bytes;
    const LogSum before = std::exchange(sum, LogSum::storedAt(frame, 16));
    const std::uint32_t page = bigEndianAt(frame, 0);
    const bool sound = page != 0 && (salt.empty() || frame.substr(8, 8) == salt) &&
                       before.with(frame.substr(0, 8)).with(frame.substr(kFrameHeaderBytes)) == sum;
    if (sound) salt = frame.substr(8, 8);
    frames.push_back({page, bigEndianAt(frame, 4) != 0, sound});
  }
  return frames;
}

/// The index hears of a commit once that is synced. It is not synced itself, so it can only lag.
std::size_t framesInIndex(const Address& address, std::string_view salt) {
  const RawFile file(address.index(), address.vfs);
  const std::string bytes = file.read(0, 2 * kIndexHeaderBytes);
  const std::string_view header = std::string_view(bytes).substr(0, kIndexHeaderBytes);
  return bytes.ends_with(header) && header.substr(32, 8) == salt ? nativeWordAt(header, 16) : 0;
}

/// A frame is written only once the commit before it is synced.
std::size_t framesKnownSynced(const std::vector<Frame>& frames) {
  for (std::size_t count = frames.size(); count-- > 1;) {
    if (frames[count].sound && frames[count - 1].sound && frames[count - 1].ends_commit)
      return count;
  }
  return 0;
}

}  // namespace

WriteAheadLog WriteAheadLog::scan(const Address& address) {
  const RawFile file(address.log(), address.vfs);
  const std::string header = file.read(0, kLogHeaderBytes);
  const bool is_blank = header == std::string(kLogHeaderBytes, '\0');
  const LogSum sum = LogSum::storedAt(header, 24);
  const bool header_is_sound = !is_blank && LogSum().with(header.substr(0, 24)) == sum;
  std::string salt = header_is_sound ? header.substr(16, 8) : "";
  std::vector<Frame> frames = readFrames(file, sum, salt);
  const auto leading =
      static_cast<std::size_t>(std::ranges::find(frames, false, &Frame::sound) - frames.begin());

  WriteAheadLog log;
  // The header is synced before any frame is written. Room that was only reserved is blank.
  if (!header_is_sound && !frames.empty() && (!is_blank || !salt.empty())) {
    log.damage = "the header of its log is wrong";
  } else if (leading < std::max(framesKnownSynced(frames), framesInIndex(address, salt))) {
    log.damage = "its log is not whole";
  } else {
    frames.resize(leading);
  }
  while (!frames.empty() && !(frames.back().sound && frames.back().ends_commit)) frames.pop_back();
  for (std::size_t index = 0; index < frames.size(); ++index) {
    if (frames[index].sound)
      log.pages[frames[index].page] = offsetOfFrame(index) + std::int64_t{kFrameHeaderBytes};
  }
  return log;
}

}  // namespace edge::store
