#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

/// Owners of SQLite's handles. Every failure is an Error that names the file. A Database and its
/// statements are for one thread at a time.
namespace edge::store {

class Database {
 public:
  enum class Access { kRead, kWrite };

  Database(const std::filesystem::path& file, Access access);

  /// Runs statements that have no parameters.
  void execute(const std::string& sql);
  /// The first value of a query's first row; 0 for NULL.
  std::int64_t integer(std::string_view sql);
  /// Whether closing may fold the write-ahead log into the file.
  void checkpointOnClose(bool wanted);

  [[noreturn]] void fail(std::string_view cause) const;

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

 private:
  void bind(int position, std::int64_t value);
  void bind(int position, std::string_view value);

  Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// Rolls back unless commit() succeeded.
class Transaction {
 public:
  explicit Transaction(Database& database);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
};

}  // namespace edge::store
