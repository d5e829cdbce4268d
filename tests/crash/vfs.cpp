#include "tests/crash/vfs.h"

#include <sqlite3.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <new>
#include <utility>

#include "tests/crash/disk.h"

namespace edge::crash {

struct Vfs::State {
  Fuse& fuse;
  Options options;
  sqlite3_vfs vfs{};
  Disk disk;
  /// The log's index, which connections share in memory.
  std::deque<std::string> index;
  int index_users = 0;
  int store_users = 0;
};

namespace {

constexpr const char* kIndexName = "store.db-shm";
constexpr std::size_t kIndexHeadersBytes = 96;

struct Handle : sqlite3_file {
  bool isLog() const { return (flags & SQLITE_OPEN_WAL) != 0; }
  bool allows(Step step) const { return state.fuse.allows(step); }

  Vfs::State& state;
  std::shared_ptr<DiskFile> file;
  int flags = 0;
  /// As SQLite's own VFS does, the first sync of a journal or a log syncs the folder too.
  bool syncs_folder = false;
  bool is_locked = false;
  bool maps_index = false;
  sqlite3* connection = nullptr;
};

Handle& handleOf(sqlite3_file* file) { return *static_cast<Handle*>(file); }
Vfs::State& stateOf(sqlite3_vfs* vfs) { return *static_cast<Vfs::State*>(vfs->pAppData); }

std::string nameIn(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

int readFile(sqlite3_file* file, void* target, int size, sqlite3_int64 offset) {
  const std::string& content = handleOf(file).file->content();
  std::memset(target, 0, size);
  const std::size_t copied = content.copy(
      static_cast<char*>(target), size, std::min(static_cast<std::size_t>(offset), content.size()));
  return std::cmp_equal(copied, size) ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

int writeFile(sqlite3_file* file, const void* source, int size, sqlite3_int64 offset) {
  const Handle& handle = handleOf(file);
  if (!handle.allows(handle.isLog() ? Step::kWriteLog : Step::kWriteFile))
    return SQLITE_IOERR_WRITE;
  handle.file->write(static_cast<std::size_t>(offset),
                     {static_cast<const char*>(source), static_cast<std::size_t>(size)});
  return SQLITE_OK;
}

int resizeFile(sqlite3_file* file, sqlite3_int64 size) {
  if (!handleOf(file).allows(Step::kResize)) return SQLITE_IOERR_TRUNCATE;
  handleOf(file).file->resize(static_cast<std::size_t>(size));
  return SQLITE_OK;
}

int syncFile(sqlite3_file* file, int /*flags*/) {
  Handle& handle = handleOf(file);
  if (!handle.allows(handle.isLog() ? Step::kSyncLog : Step::kSyncFile)) return SQLITE_IOERR_FSYNC;
  if (handle.state.options.ignores_syncs) return SQLITE_OK;
  handle.file->sync();
  if (std::exchange(handle.syncs_folder, false)) handle.state.disk.syncFolder();
  return SQLITE_OK;
}

/// Connections take turns, so the one lock that matters is that which shows who closes last.
int lockFile(sqlite3_file* file, int level) {
  Handle& handle = handleOf(file);
  if (!std::exchange(handle.is_locked, true)) ++handle.state.store_users;
  const bool may_have_all =
      handle.state.store_users == 1 && (handle.flags & SQLITE_OPEN_READONLY) == 0;
  return level < SQLITE_LOCK_EXCLUSIVE || may_have_all ? SQLITE_OK : SQLITE_BUSY;
}

int unlockFile(sqlite3_file* file, int level) {
  Handle& handle = handleOf(file);
  if (level == SQLITE_LOCK_NONE && std::exchange(handle.is_locked, false))
    --handle.state.store_users;
  return SQLITE_OK;
}

int closeFile(sqlite3_file* file) {
  unlockFile(file, SQLITE_LOCK_NONE);
  handleOf(file).~Handle();
  return SQLITE_OK;
}

int controlFile(sqlite3_file* file, int operation, void* argument) {
  Handle& handle = handleOf(file);
  switch (operation) {
    case SQLITE_FCNTL_PERSIST_WAL:
      *static_cast<int*>(argument) = 1;
      return SQLITE_OK;
    case SQLITE_FCNTL_SIZE_HINT: {
      const sqlite3_int64 size = *static_cast<sqlite3_int64*>(argument);
      return size > std::ssize(handle.file->content()) ? resizeFile(file, size) : SQLITE_OK;
    }
    case SQLITE_FCNTL_PDB:
      handle.connection = *static_cast<sqlite3**>(argument);
      return SQLITE_OK;
    case SQLITE_FCNTL_PRAGMA:
      if (std::string_view(static_cast<char**>(argument)[1]) != "wal_autocheckpoint") break;
      return sqlite3_wal_autocheckpoint(handle.connection,
                                        handle.state.options.pages_per_checkpoint);
    default:
      break;
  }
  return SQLITE_NOTFOUND;
}

int mapIndex(sqlite3_file* file, int region, int size, int extend, void volatile** address) {
  Handle& handle = handleOf(file);
  std::deque<std::string>& index = handle.state.index;
  if (!std::exchange(handle.maps_index, true) && handle.state.index_users++ == 0) index.clear();
  while (extend != 0 && std::ssize(index) <= region) index.emplace_back(size, '\0');
  *address = region < std::ssize(index) ? index[region].data() : nullptr;
  return SQLITE_OK;
}

/// The kernel writes a mapped file when it likes, and nothing syncs it.
int unmapIndex(sqlite3_file* file, int /*remove*/) {
  Vfs::State& state = handleOf(file).state;
  if (!std::exchange(handleOf(file).maps_index, false)) return SQLITE_OK;
  --state.index_users;
  if (state.index.empty()) return SQLITE_OK;
  const auto known = state.disk.find(kIndexName);
  (known ? known : state.disk.create(kIndexName))
      ->write(0, std::string_view(state.index.front()).substr(0, kIndexHeadersBytes));
  return SQLITE_OK;
}

constexpr sqlite3_io_methods kFileMethods{
    .iVersion = 2,
    .xClose = closeFile,
    .xRead = readFile,
    .xWrite = writeFile,
    .xTruncate = resizeFile,
    .xSync = syncFile,
    .xFileSize =
        [](sqlite3_file* file, sqlite3_int64* size) {
          *size = std::ssize(handleOf(file).file->content());
          return SQLITE_OK;
        },
    .xLock = lockFile,
    .xUnlock = unlockFile,
    .xCheckReservedLock =
        [](sqlite3_file* /*file*/, int* is_reserved) {
          *is_reserved = 0;
          return SQLITE_OK;
        },
    .xFileControl = controlFile,
    .xSectorSize = [](sqlite3_file* /*file*/) { return 512; },
    .xDeviceCharacteristics =
        [](sqlite3_file* /*file*/) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; },
    .xShmMap = mapIndex,
    .xShmLock = [](sqlite3_file* /*file*/, int /*first*/, int /*count*/,
                   int /*how*/) { return SQLITE_OK; },
    .xShmBarrier = [](sqlite3_file* /*file*/) {},
    .xShmUnmap = unmapIndex};

int openFile(sqlite3_vfs* vfs, const char* path, sqlite3_file* room, int flags, int* given_flags) {
  Vfs::State& state = stateOf(vfs);
  room->pMethods = nullptr;
  if (path == nullptr) return SQLITE_CANTOPEN;
  std::shared_ptr<DiskFile> file = state.disk.find(nameIn(path));
  const bool may_create = (flags & SQLITE_OPEN_CREATE) != 0;
  if (!file && may_create && state.fuse.allows(Step::kCreateFile))
    file = state.disk.create(nameIn(path));
  if (!file) return SQLITE_CANTOPEN;
  if (given_flags != nullptr) *given_flags = flags;
  const bool syncs_folder =
      may_create && (flags & (SQLITE_OPEN_WAL | SQLITE_OPEN_MAIN_JOURNAL)) != 0;
  new (room) Handle{{&kFileMethods}, state, std::move(file), flags, syncs_folder};
  return SQLITE_OK;
}

int deleteFile(sqlite3_vfs* vfs, const char* path, int syncs_folder) {
  Vfs::State& state = stateOf(vfs);
  if (!state.disk.find(nameIn(path))) return SQLITE_IOERR_DELETE_NOENT;
  if (!state.fuse.allows(Step::kRemove)) return SQLITE_IOERR_DELETE;
  state.disk.remove(nameIn(path));
  if (syncs_folder != 0 && !state.options.ignores_syncs) state.disk.syncFolder();
  return SQLITE_OK;
}

int accessFile(sqlite3_vfs* vfs, const char* path, int /*flags*/, int* exists) {
  const auto file = stateOf(vfs).disk.find(nameIn(path));
  *exists = file && !file->content().empty() ? 1 : 0;
  return SQLITE_OK;
}

}  // namespace

Vfs::Vfs(Fuse& fuse, const Options& options) : state_(new State{fuse, options}) {
  // Paths, the clock and randomness stay the system's.
  sqlite3_vfs& vfs = state_->vfs = *sqlite3_vfs_find(nullptr);
  vfs.zName = kName;
  vfs.szOsFile = sizeof(Handle);
  vfs.pAppData = state_.get();
  vfs.xOpen = openFile;
  vfs.xDelete = deleteFile;
  vfs.xAccess = accessFile;
  vfs.xGetLastError = nullptr;
  sqlite3_vfs_register(&vfs, 0);
}

Vfs::~Vfs() { sqlite3_vfs_unregister(&state_->vfs); }

void Vfs::cutPower(Random& random) { state_->disk.cutPower(random); }

}  // namespace edge::crash
