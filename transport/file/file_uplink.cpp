#include "transport/file/file_uplink.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/clock.h"
#include "transport/file/file_series.h"
#include "transport/message_line.h"

namespace edge::transport {
namespace {

constexpr std::size_t kBytesForEachSync = std::size_t{1} << 20;
/// Each sync wears flash, and the store has these messages safe meanwhile.
constexpr Duration kSyncSpacing = 250ms;

struct FileBounds {
  std::int64_t file_bytes = std::int64_t{16} << 20;
  Duration file_age = 1h;
  std::int64_t total_bytes = std::int64_t{1} << 30;
  std::int64_t files = 10'000;
  bool deletes_oldest = true;
};

FileBounds readFileBounds(const Setting& table) {
  FileBounds bounds;
  if (const Setting given = table["max_size"])
    bounds.total_bytes = given.size(4 << 10, std::int64_t{1} << 50);
  bounds.file_bytes = std::min(bounds.file_bytes, bounds.total_bytes / 4);
  if (const Setting given = table["roll_size"]) {
    bounds.file_bytes = given.size(1 << 10, 1 << 30);
    if (bounds.file_bytes > bounds.total_bytes / 2) given.fail("must be at most half of max_size");
  }
  if (const Setting given = table["roll_after"]) bounds.file_age = given.duration(100ms, 24h * 366);
  if (const Setting given = table["max_files"]) bounds.files = given.integer(2, 100'000);
  if (const Setting given = table["when_full"]) {
    bounds.deletes_oldest = given.choice({"delete-oldest", "wait"}) == 0;
  }
  return bounds;
}

class FileUplink : public Uplink {
 public:
  FileUplink(const Setting& table, const Context& context)
      : folder_(std::filesystem::absolute(table["folder"].path())),
        prefix_(fmt::format("{}.{}", context.agent_id, table.name())),
        bounds_(readFileBounds(table)) {}

  std::string destination() const override { return folder_.string(); }
  bool carries(Message::Type type) const override { return type != Message::Type::kAck; }

  void prepare() const override {
    std::error_code unknown;
    const auto status = std::filesystem::status(folder_, unknown);
    if (exists(status) && !is_directory(status)) throw Error(destination() + " is not a folder");
  }

  void attempt(Feed& feed) override {
    FileSeries files(folder_, prefix_);
    feed.rewind();
    // With messages to write, what becomes of them tells more.
    if (feed.backlog() == 0) feed.noteConnected();
    while (!feed.isTimeUp()) {
      if (files.isOpen() && Bell::Clock::now() >= roll_at_) files.finish();
      const std::vector<store::StoredMessage> messages = feed.read(kBytesForEachSync);
      for (std::span rest = messages; !rest.empty();) rest = rest.subspan(write(rest, files, feed));
      if (!messages.empty() && !feed.hasUnread()) feed.pauseUnlessStopping(kSyncSpacing);
      if (!feed.awaitMessages(files.isOpen() ? roll_at_ : Bell::Clock::now() + 1h)) break;
    }
    files.finish();
  }

 private:
  /// Writes as many as one file has room for, and gives their number.
  std::size_t write(std::span<const store::StoredMessage> messages, FileSeries& files, Feed& feed) {
    std::string lines;
    std::size_t count = 0;
    for (const store::StoredMessage& stored : messages) {
      const std::string line = lineOf(stored.message) + '\n';
      const std::int64_t before = files.openBytes() + std::ssize(lines);
      if (before > 0 && before + std::ssize(line) > bounds_.file_bytes) break;
      lines += line;
      ++count;
    }
    if (count > 0) {
      if (!files.isOpen()) {
        makeRoom(files, feed);
        files.open(messages.front().sequence, currentUtc());
        roll_at_ = Bell::Clock::now() + bounds_.file_age;
      }
      files.append(lines);
      feed.noteConnected();
      feed.counter("delivered").add(count);
      feed.settle({messages[count - 1].sequence});
    }
    if (count < messages.size()) files.finish();
    return count;
  }

  /// For one more file of full size.
  void makeRoom(const FileSeries& files, Feed& feed) const {
    const std::vector<FileSeries::Finished> finished = files.finished();
    std::int64_t count = std::ssize(finished) + 1;
    std::int64_t bytes = bounds_.file_bytes;
    for (const FileSeries::Finished& file : finished) bytes += file.bytes;
    for (const FileSeries::Finished& oldest : finished) {
      if (count <= bounds_.files && bytes <= bounds_.total_bytes) return;
      if (!bounds_.deletes_oldest)
        throw Error("at max_size or max_files until files are taken away");
      if (std::filesystem::remove(oldest.path)) feed.counter("dropped.old_files").add();
      --count;
      bytes -= oldest.bytes;
    }
  }

  std::filesystem::path folder_;
  std::string prefix_;
  FileBounds bounds_;
  Bell::Clock::time_point roll_at_;
};

}  // namespace

std::unique_ptr<Uplink> makeFileUplink(const Setting& table, const Uplink::Context& context) {
  table.allowOnly({"folder", "roll_size", "roll_after", "max_size", "max_files", "when_full"},
                  {Uplink::kCommonKeys});
  if (table["folder"].text().empty()) table["folder"].fail("must not be empty");
  return std::make_unique<FileUplink>(table, context);
}

}  // namespace edge::transport
