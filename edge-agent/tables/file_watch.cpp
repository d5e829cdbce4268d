#include "edge-agent/tables/file_watch.h"

#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

namespace edge::tables {

FileWatch::FileWatch(const std::vector<std::filesystem::path>& files)
    : inotify_(files.empty() ? -1 : inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  for (const std::filesystem::path& path : files) {
    std::error_code ignored;
    const auto target = std::filesystem::canonical(path, ignored);
    const int folder = inotify_add_watch(inotify_, target.parent_path().c_str(),
                                         IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE);
    files_.push_back({path, folder, target.filename(), false, stampOf(path)});
  }
}

FileWatch::~FileWatch() {
  if (inotify_ >= 0) close(inotify_);
}

std::vector<std::size_t> FileWatch::settled(Time now) {
  noteWriters();
  std::vector<std::size_t> settled;
  for (std::size_t position = 0; position < files_.size(); ++position) {
    File& file = files_[position];
    if (const Stamp stamp = stampOf(file.path); stamp != file.stamp) {
      file.stamp = stamp;
      file.changed = now;
    } else if (now - file.changed >= (file.being_written ? kQuietWhileOpen : kQuiet)) {
      file.changed = kNever;
      settled.push_back(position);
    }
  }
  return settled;
}

bool FileWatch::disturbed(std::size_t file) const {
  return stampOf(files_[file].path) != files_[file].stamp;
}

FileWatch::Stamp FileWatch::stampOf(const std::filesystem::path& path) {
  struct stat64 status{};
  if (stat64(path.c_str(), &status) != 0) return {};
  return {static_cast<std::int64_t>(status.st_dev),
          static_cast<std::int64_t>(status.st_ino),
          status.st_size,
          status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec,
          status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

void FileWatch::noteWriters() {
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(inotify_, buffer.data(), buffer.size())) > 0;) {
    for (const char* next = buffer.data(); next < buffer.data() + size;) {
      inotify_event event{};
      std::memcpy(&event, next, sizeof event);
      const std::string_view name = event.len > 0 ? next + sizeof event : "";
      next += sizeof event + event.len;
      for (File& file : files_) {
        if (file.folder != event.wd || file.name != name) continue;
        file.being_written = (event.mask & IN_MODIFY) != 0;
      }
    }
  }
}

}  // namespace edge::tables
