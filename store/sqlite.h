#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/error.h"
#include "core/time.h"

struct sqlite3;
struct sqlite3_file;  // NOLINT(readability-identifier-naming): SQLite's name.
struct sqlite3_stmt;

/// Owners of SQLite's handles. Every failure is an Error that names the file. A Database and its
/// statements are for one thread at a time.
namespace edge::store {

/// The file does not hold what was written to it.
class Damage : public Error {
 public:
  using Error::Error;
};

class DiskFull : public Error {
 public:
  using Error::Error;
};

struct Blob {
  std::string_view bytes;
};

/// Any value that the store keeps. std::monostate is NULL.
using Field = std::variant<std::monostate, std::int64_t, std::string_view, Blob>;

/// What checksum(table, fields...) gives in SQL.
std::int64_t checksumOf(std::string_view table, std::span<const Field> fields);

/// Its SQL has one more function: checksum(...), the CRC-32 of any number of values.
class Database {
 public:
  enum class Access { kRead, kWrite };

  Database(const std::filesystem::path& file, Access access, const std::string& vfs = "");

  /// Runs statements that have no parameters.
  void execute(const std::string& sql);
  /// The first value of a query's first row; 0 for NULL.
  std::int64_t integer(std::string_view sql);
  /// By the last INSERT, UPDATE or DELETE.
  std::int64_t changedRows() const;
  /// Whether closing may fold the write-ahead log into the file.
  void checkpointOnClose(bool wanted);
  /// Has the file system set aside room for the file, or for its log, to be this long.
  bool reserveFile(std::int64_t bytes);
  bool reserveLog(std::int64_t bytes);

  const std::string& name() const { return name_; }
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void failAsDamaged(std::string_view cause) const;

 private:
  friend class Statement;
  friend class Transaction;

  void check(int result) const;

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

/// A prepared statement, which must not outlive its Database. Text is bound without a copy.
class Statement {
 public:
  /// The rows of one run. Destroying this ends the run, and with it any read lock.
  class Rows {
   public:
    explicit Rows(Statement& statement) : statement_(statement) {}
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    ~Rows();

    bool next();
    std::int64_t integer(int column) const;
    Time time(int column) const { return Time(Duration(integer(column))); }
    /// Valid until next().
    std::string_view text(int column) const;

   private:
    Statement& statement_;
  };

  Statement(Database& database, std::string_view sql);

  template <typename... Values>
  Rows query(const Values&... values) {
    [[maybe_unused]] int position = 0;
    (bind(++position, values), ...);
    return Rows(*this);
  }

  template <typename... Values>
  void run(const Values&... values) {
    query(values...).next();
  }

  /// The first value of the first row; 0 for NULL or no row.
  template <typename... Values>
  std::int64_t integer(const Values&... values) {
    auto rows = query(values...);
    return rows.next() ? rows.integer(0) : 0;
  }

  Rows queryWith(const std::vector<Field>& fields);

  Database& database() const { return database_; }

 private:
  void bind(int position, std::monostate null);
  void bind(int position, std::int64_t value);
  void bind(int position, Time value) { bind(position, value.time_since_epoch().count()); }
  void bind(int position, std::string_view value);
  void bind(int position, Blob value);

  Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// Rolls back unless commit() succeeded. One for reading gives its queries the same view.
class Transaction {
 public:
  explicit Transaction(Database& database, Database::Access access = Database::Access::kWrite);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
};

/// The bytes of a file, through a VFS. A file that does not exist is empty.
class RawFile {
 public:
  /// Throws Error if it exists and cannot be opened.
  RawFile(const std::filesystem::path& file, const std::string& vfs);
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;
  ~RawFile();

  bool exists() const { return file_ != nullptr; }
  std::int64_t size() const { return size_; }
  /// What lies past the end, or cannot be read, is zeros.
  std::string read(std::int64_t offset, std::size_t bytes) const;
  /// What any process has written to it. Throws Error.
  void sync() const;

 private:
  std::string name_;
  std::vector<std::max_align_t> room_;
  sqlite3_file* file_ = nullptr;
  std::int64_t size_ = 0;
};

/// An empty file does not count.
bool fileExists(const std::filesystem::path& file, const std::string& vfs);
void removeFile(const std::filesystem::path& file, const std::string& vfs);

}  // namespace edge::store
