#include "store/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <span>

namespace edge::store {
namespace {

/// Outlasts a look by another program, such as the sqlite3 shell, without hiding a lasting lock.
constexpr int kBusyTimeoutMs = 250;

uLong addToChecksum(uLong checksum, std::int64_t number) {
  std::array<Bytef, 8> bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes.at(i) = static_cast<Bytef>(number >> (8 * i));
  return crc32_z(checksum, bytes.data(), bytes.size());
}

uLong addToChecksum(uLong checksum, std::string_view bytes) {
  checksum = addToChecksum(checksum, std::int64_t{std::ssize(bytes)});
  if (bytes.empty()) return checksum;
  return crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

uLong addToChecksum(uLong checksum, Blob blob) { return addToChecksum(checksum, blob.bytes); }

uLong addToChecksum(uLong checksum, std::monostate /*null*/) {
  return addToChecksum(checksum, std::int64_t{-1});
}

void checksumOfValues(sqlite3_context* context, int count, sqlite3_value** values) {
  uLong checksum = 0;
  for (sqlite3_value* value : std::span(values, count)) {
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) {
      checksum = addToChecksum(checksum, std::monostate());
    } else if (type == SQLITE_INTEGER) {
      checksum = addToChecksum(checksum, std::int64_t{sqlite3_value_int64(value)});
    } else {
      const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
      checksum = addToChecksum(checksum, std::string_view(bytes, sqlite3_value_bytes(value)));
    }
  }
  sqlite3_result_int64(context, static_cast<std::int64_t>(checksum));
}

sqlite3_vfs* findVfs(const std::string& name) {
  sqlite3_vfs* vfs = sqlite3_vfs_find(name.empty() ? nullptr : name.c_str());
  if (vfs == nullptr) throw Error("SQLite has no VFS named " + quote(name));
  return vfs;
}

bool reserveRoom(sqlite3_file* file, sqlite3_int64 bytes) {
  if (file == nullptr || file->pMethods == nullptr) return false;
  // Without a chunk size, SQLite ignores the hint.
  int chunk_bytes = 4096;
  file->pMethods->xFileControl(file, SQLITE_FCNTL_CHUNK_SIZE, &chunk_bytes);
  return file->pMethods->xFileControl(file, SQLITE_FCNTL_SIZE_HINT, &bytes) == SQLITE_OK;
}

sqlite3_file* fileBehind(sqlite3* handle, int which) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(handle, "main", which, static_cast<void*>(&file));
  return file;
}

}  // namespace

std::int64_t checksumOf(std::string_view table, std::span<const Field> fields) {
  uLong checksum = addToChecksum(0, table);
  for (const Field& field : fields) {
    checksum = std::visit([checksum](auto value) { return addToChecksum(checksum, value); }, field);
  }
  return static_cast<std::int64_t>(checksum);
}

Database::Database(const std::filesystem::path& file, Access access, const std::string& vfs)
    : name_(file.string()), handle_(nullptr, sqlite3_close) {
  const int mode =
      access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* opened = nullptr;
  // An absolute path cannot be mistaken for a `file:` URI.
  const int result = sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &opened,
                                     mode | SQLITE_OPEN_NOMUTEX, findVfs(vfs)->zName);
  handle_.reset(opened);
  check(result);
  sqlite3_busy_timeout(opened, kBusyTimeoutMs);
  check(sqlite3_create_function(opened, "checksum", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                                checksumOfValues, nullptr, nullptr));
  // With the log's files left in place, opening needs neither room nor the right to make files.
  int keep = 1;
  sqlite3_file_control(opened, "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::integer(std::string_view sql) { return Statement(*this, sql).integer(); }

std::int64_t Database::changedRows() const { return sqlite3_changes(handle_.get()); }

void Database::checkpointOnClose(bool wanted) {
  check(
      sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, wanted ? 0 : 1, nullptr));
}

bool Database::reserveFile(std::int64_t bytes) {
  return reserveRoom(fileBehind(handle_.get(), SQLITE_FCNTL_FILE_POINTER), bytes);
}

bool Database::reserveLog(std::int64_t bytes) {
  return reserveRoom(fileBehind(handle_.get(), SQLITE_FCNTL_JOURNAL_POINTER), bytes);
}

void Database::failAsDamaged(std::string_view cause) const {
  throw Damage(fmt::format("{}: {}", name_, cause));
}

void Database::fail(std::string_view cause) const {
  throw Error(fmt::format("{}: {}", name_, cause));
}

void Database::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  const char* cause = sqlite3_errmsg(handle_.get());
  const int detail = sqlite3_extended_errcode(handle_.get());
  // Our SQL is fixed and keeps its own keys apart, so only damage makes it invalid or clash.
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR ||
      result == SQLITE_CONSTRAINT || result == SQLITE_TOOBIG || detail == SQLITE_IOERR_CORRUPTFS) {
    failAsDamaged(cause);
  }
  const int system_error =
      result == SQLITE_IOERR || result == SQLITE_CANTOPEN ? sqlite3_system_errno(handle_.get()) : 0;
  if (result == SQLITE_FULL || detail == SQLITE_IOERR_SHMSIZE || system_error == ENOSPC ||
      system_error == EDQUOT) {
    throw DiskFull(fmt::format("{}: the disk is full", name_));
  }
  fail(cause);
}

Statement::Statement(Database& database, std::string_view sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql.data(),
                                    static_cast<int>(sql.size()), &prepared, nullptr));
  handle_.reset(prepared);
}

Statement::Rows Statement::queryWith(const std::vector<Field>& fields) {
  int position = 0;
  for (const Field& field : fields) {
    std::visit([this, &position](auto value) { this->bind(++position, value); }, field);
  }
  return Rows(*this);
}

void Statement::bind(int position, std::monostate /*null*/) {
  database_.check(sqlite3_bind_null(handle_.get(), position));
}

void Statement::bind(int position, Blob value) {
  const char* bytes = value.bytes.empty() ? "" : value.bytes.data();
  database_.check(
      sqlite3_bind_blob64(handle_.get(), position, bytes, value.bytes.size(), SQLITE_STATIC));
}

void Statement::bind(int position, std::int64_t value) {
  database_.check(sqlite3_bind_int64(handle_.get(), position, value));
}

void Statement::bind(int position, std::string_view value) {
  // A null pointer would bind NULL.
  const char* text = value.empty() ? "" : value.data();
  database_.check(
      sqlite3_bind_text64(handle_.get(), position, text, value.size(), SQLITE_STATIC, SQLITE_UTF8));
}

Statement::Rows::~Rows() { sqlite3_reset(statement_.handle_.get()); }

bool Statement::Rows::next() {
  const int result = sqlite3_step(statement_.handle_.get());
  statement_.database_.check(result);
  return result == SQLITE_ROW;
}

std::int64_t Statement::Rows::integer(int column) const {
  return sqlite3_column_int64(statement_.handle_.get(), column);
}

std::string_view Statement::Rows::text(int column) const {
  // Asking for a blob spares SQLite a copy made only to add a terminator.
  const void* bytes = sqlite3_column_blob(statement_.handle_.get(), column);
  const int size = sqlite3_column_bytes(statement_.handle_.get(), column);
  return {static_cast<const char*>(bytes), static_cast<std::size_t>(size)};
}

Transaction::Transaction(Database& database, Database::Access access) : database_(database) {
  database_.execute(access == Database::Access::kWrite ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  // After some failures SQLite has rolled back already.
  sqlite3* handle = database_.handle_.get();
  if (sqlite3_get_autocommit(handle) == 0) {
    sqlite3_exec(handle, "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Transaction::commit() { database_.execute("COMMIT"); }

RawFile::RawFile(const std::filesystem::path& file, const std::string& vfs)
    : name_(std::filesystem::absolute(file).string()) {
  sqlite3_vfs* disk = findVfs(vfs);
  room_.resize((disk->szOsFile / sizeof(std::max_align_t)) + 1);
  auto* opened = reinterpret_cast<sqlite3_file*>(room_.data());
  // The kind of file that a VFS does the least for.
  const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_SUPER_JOURNAL;
  if (disk->xOpen(disk, name_.c_str(), opened, flags, nullptr) != SQLITE_OK) {
    if (fileExists(file, vfs)) throw Error(fmt::format("{}: cannot be read", file.string()));
    return;
  }
  file_ = opened;
  sqlite3_int64 size = 0;
  file_->pMethods->xFileSize(file_, &size);
  size_ = size;
}

RawFile::~RawFile() {
  if (file_ != nullptr) file_->pMethods->xClose(file_);
}

std::string RawFile::read(std::int64_t offset, std::size_t bytes) const {
  std::string content(bytes, '\0');
  if (offset < 0 || offset >= size_) return content;
  const int result = file_->pMethods->xRead(file_, content.data(), static_cast<int>(bytes), offset);
  if (result != SQLITE_OK && result != SQLITE_IOERR_SHORT_READ) content.assign(bytes, '\0');
  return content;
}

void RawFile::sync() const {
  if (file_ != nullptr && file_->pMethods->xSync(file_, SQLITE_SYNC_NORMAL) != SQLITE_OK)
    throw Error(fmt::format("{}: cannot be synced", name_));
}

bool fileExists(const std::filesystem::path& file, const std::string& vfs) {
  sqlite3_vfs* disk = findVfs(vfs);
  int exists = 0;
  disk->xAccess(disk, std::filesystem::absolute(file).c_str(), SQLITE_ACCESS_EXISTS, &exists);
  return exists != 0;
}

void removeFile(const std::filesystem::path& file, const std::string& vfs) {
  sqlite3_vfs* disk = findVfs(vfs);
  disk->xDelete(disk, std::filesystem::absolute(file).c_str(), 0);
}

}  // namespace edge::store
