#include "store/ballast.h"

#include <system_error>

#include "store/sqlite.h"

namespace edge::store {

Ballast::Ballast(const Address& address, std::int64_t bytes)
    : file_(address.data_dir / "ballast"), vfs_(address.vfs), bytes_(bytes) {}

bool Ballast::take(std::int64_t spare) {
  if (exists()) return reserve(bytes_);
  // Asking first spares a disk that stays full a write at each try.
  std::error_code unknown;
  const std::uintmax_t room = std::filesystem::space(file_.parent_path(), unknown).free;
  if (room < static_cast<std::uintmax_t>(bytes_ + spare)) return false;
  // Only trying tells about quotas and reserved blocks.
  if (spare > 0) {
    if (!reserve(bytes_ + spare)) return false;
    release();
  }
  return reserve(bytes_);
}

void Ballast::release() { removeFile(file_, vfs_); }

bool Ballast::exists() const { return fileExists(file_, vfs_); }

bool Ballast::reserve(std::int64_t bytes) {
  try {
    // Through SQLite, so that it lies on the same disk as the store under any VFS.
    if (Database(file_, Database::Access::kWrite, vfs_).reserveFile(bytes)) return true;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no room even for an empty file.
  }
  release();
  return false;
}

}  // namespace edge::store
