#include "transport/file/line_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <tuple>

#include "core/error.h"

namespace edge::transport {

LineFile::Descriptor::~Descriptor() {
  if (number >= 0) ::close(number);
}

LineFile::LineFile(std::filesystem::path path)
    : path_(std::move(path)),
      file_{::open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)} {
  if (file_.number < 0) fail("open", errno);
  mend();
  syncFolder();
}

void LineFile::mend() {
  std::string block(std::size_t{64} << 10, '\0');
  for (std::int64_t offset = 0;;) {
    const ssize_t count = ::read(file_.number, block.data(), block.size());
    if (count < 0) fail("read", errno);
    // After a power cut, blocks that never reached the disk read as zeros. JSON holds none.
    std::string_view text(block.data(), static_cast<std::size_t>(count));
    text = text.substr(0, text.find('\0'));
    if (const std::size_t end = text.rfind('\n'); end != text.npos) {
      size_ = offset + static_cast<std::int64_t>(end) + 1;
    }
    if (count == 0 || std::ssize(text) < count) break;
    offset += count;
  }
  if (::ftruncate(file_.number, static_cast<off_t>(size_)) != 0) fail("mend", errno);
  if (size_ > 0 && ::fdatasync(file_.number) != 0) fail("sync", errno);
}

void LineFile::append(std::string_view lines) {
  const auto give_up = [this](std::string_view action) {
    const int code = errno;
    std::ignore = ::ftruncate(file_.number, static_cast<off_t>(size_));
    fail(action, code);
  };
  for (std::string_view rest = lines; !rest.empty();) {
    const ssize_t count = ::write(file_.number, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) give_up("write");
    if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
  }
  if (::fdatasync(file_.number) != 0) give_up("sync");
  // Writing to a file that someone has deleted succeeds, and reaches nobody.
  struct stat status{};
  if (::fstat(file_.number, &status) == 0 && status.st_nlink == 0) fail("write", ENOENT);
  size_ += std::ssize(lines);
}

void LineFile::finishAs(const std::filesystem::path& name) {
  if ((size_ == 0 ? ::unlink(path_.c_str()) : ::rename(path_.c_str(), name.c_str())) != 0) {
    fail("finish", errno);
  }
  syncFolder();
}

void LineFile::syncFolder() const {
  const Descriptor folder{::open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  // Some network file systems cannot sync a folder, and say so with EINVAL.
  if (folder.number < 0 || (::fsync(folder.number) != 0 && errno != EINVAL)) {
    fail("sync the folder of", errno);
  }
}

void LineFile::fail(std::string_view action, int code) const {
  throw Error(fmt::format("cannot {} {}: {}", action, path_.filename().string(),
                          std::generic_category().message(code)));
}

}  // namespace edge::transport
