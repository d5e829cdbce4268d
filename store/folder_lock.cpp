#include "store/folder_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace edge::store {

FolderLock::FolderLock(const std::filesystem::path& folder) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (!failure) {
    descriptor_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor_ >= 0 && ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
    failure.assign(errno, std::generic_category());
    if (descriptor_ >= 0) ::close(descriptor_);
  }
  if (failure == std::errc::operation_would_block) {
    throw FolderTaken(
        fmt::format("{}: another agent is running on this data_dir", folder.string()));
  }
  throw Error(fmt::format("{}: cannot be the data_dir: {}", folder.string(), failure.message()));
}

FolderLock::~FolderLock() { ::close(descriptor_); }

}  // namespace edge::store
