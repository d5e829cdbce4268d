#include "store/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "core/error.h"

namespace edge::store {
namespace {

/// Outlasts a look by another program, such as the sqlite3 shell, without hiding a lasting lock.
constexpr int kBusyTimeoutMs = 250;

}  // namespace

Database::Database(const std::filesystem::path& file, Access access)
    : name_(file.string()), handle_(nullptr, sqlite3_close) {
  const int mode =
      access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* opened = nullptr;
  // An absolute path cannot be mistaken for a `file:` URI.
  const int result = sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &opened,
                                     mode | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  check(result);
  sqlite3_busy_timeout(opened, kBusyTimeoutMs);
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::integer(std::string_view sql) {
  Statement statement(*this, sql);
  auto rows = statement.query();
  return rows.next() ? rows.integer(0) : 0;
}

void Database::checkpointOnClose(bool wanted) {
  check(
      sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, wanted ? 0 : 1, nullptr));
}

void Database::fail(std::string_view cause) const {
  throw Error(fmt::format("{}: {}", name_, cause));
}

void Database::check(int result) const {
  if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE) {
    fail(sqlite3_errmsg(handle_.get()));
  }
}

Statement::Statement(Database& database, std::string_view sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql.data(),
                                    static_cast<int>(sql.size()), &prepared, nullptr));
  handle_.reset(prepared);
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

Transaction::Transaction(Database& database) : database_(database) {
  database_.execute("BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  // After some failures SQLite has rolled back already.
  sqlite3* handle = database_.handle_.get();
  if (sqlite3_get_autocommit(handle) == 0) {
    sqlite3_exec(handle, "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Transaction::commit() { database_.execute("COMMIT"); }

}  // namespace edge::store
