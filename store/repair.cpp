#include "store/repair.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "store/format.h"

namespace edge::store {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDamagedFile = "damaged.db";
constexpr const char* kUnfinishedCopy = "salvaging.db";
constexpr const char* kFinishedCopy = "salvaged.db";
constexpr const char* kRepairsFile = "repairs.log";
/// Repair N goes on from N times this, which is past all that the damaged file could have given.
constexpr Sequence kSequencesPerRepair = 1'000'000'000'000;
/// Sequences stay exact in JSON.
constexpr std::int64_t kMostRepairs = 9000;

[[noreturn]] void failToRepair(const fs::path& file, int error) {
  const std::string text = fmt::format("{}: cannot repair the store: {}", file.string(),
                                       std::generic_category().message(error));
  if (error == ENOSPC || error == EDQUOT) throw DiskFull(text);
  throw Error(text);
}

/// Also for a folder, with no `text`.
void appendAndSync(const fs::path& file, std::string_view text = "") {
  const int mode = text.empty() ? O_RDONLY : O_WRONLY | O_APPEND | O_CREAT;
  const int descriptor = ::open(file.c_str(), mode | O_CLOEXEC, 0644);
  if (descriptor < 0) failToRepair(file, errno);
  // A short write sets none.
  errno = ENOSPC;
  const bool done =
      (text.empty() || ::write(descriptor, text.data(), text.size()) == std::ssize(text)) &&
      (::fsync(descriptor) == 0 || errno == EINVAL);
  const int error = errno;
  ::close(descriptor);
  if (!done) failToRepair(file, error);
}

/// Does nothing if there is no such file.
void moveDurably(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0 && errno != ENOENT) failToRepair(from, errno);
  appendAndSync(fs::absolute(to).parent_path());
}

/// For a repair by root, which would otherwise lock the agent's user out.
void copyOwner(const fs::path& from, const fs::path& to) {
  struct stat status{};
  if (::stat(from.c_str(), &status) == 0 && ::chown(to.c_str(), status.st_uid, status.st_gid) == 0)
    ::chmod(to.c_str(), status.st_mode & 0666);
}

void removeWithEndings(const fs::path& file, std::initializer_list<const char*> endings) {
  for (const char* ending : endings) removeFile(file.string() + ending, "");
}

/// The file `repairs.log`, whose lines are a number, a space and a report.
struct RepairLog {
  explicit RepairLog(const fs::path& data_dir) : file(data_dir / kRepairsFile) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      ends_in_newline = !lines.eof();
      std::istringstream words(line);
      if (std::int64_t number = 0; words >> number >> std::ws && number < kMostRepairs) {
        count = std::max(count, number);
        std::getline(words, reports.emplace_back());
      }
    }
  }

  void add(std::int64_t number, std::string_view report) const {
    appendAndSync(file, fmt::format("{}{} {}\n", ends_in_newline ? "" : "\n", number, report));
  }

  fs::path file;
  std::int64_t count = 0;
  std::vector<std::string> reports;
  bool ends_in_newline = true;
};

std::string reportOf(std::string_view cause, const Saved& saved, Salvage::History history) {
  std::string report = fmt::format(
      "the store was damaged ({}), and is kept as {}; saved: {} undelivered, {} set aside", cause,
      kDamagedFile, saved.undelivered, saved.set_aside);
  if (saved.missing > 0) report += fmt::format("; {} undelivered are missing", saved.missing);
  if (saved.state == Saved::State::kEarlier) report += "; the saved state is an earlier one";
  if (saved.state == Saved::State::kLost) report += "; the saved state is lost";
  if (history == Salvage::History::kLeaveOut) report += "; there was no room for the history";
  return report;
}

}  // namespace

std::optional<std::string> findHiddenDamage(const Address& address, bool was_made) {
  const RawFile file(address.file(), address.vfs);
  if (!file.exists()) return std::nullopt;
  const WriteAheadLog log = WriteAheadLog::scan(address);
  if (file.size() == 0 && (was_made || !log.pages.empty())) return "the file is empty";
  // Until its first checkpoint, all of a store but the header is in the log.
  if (file.size() <= kPageBytes && was_made && log.pages.empty()) return "it has no tables";
  return log.damage;
}

std::optional<std::string> Repair::finish(const Address& address) {
  const fs::path& folder = address.data_dir;
  if (!fileExists(folder / kFinishedCopy, "")) return std::nullopt;
  moveDurably(address.log(), folder / (kDamagedFile + std::string("-wal")));
  removeWithEndings(address.file(), {"-shm", "-journal"});
  moveDurably(address.file(), folder / kDamagedFile);
  moveDurably(folder / kFinishedCopy, address.file());
  const std::vector<std::string> all = reports(address);
  return all.empty() ? "a repair was completed" : all.back();
}

std::vector<std::string> Repair::reports(const Address& address) {
  return RepairLog(address.data_dir).reports;
}

Repair::Repair(Address address, std::string agent_id, std::string cause,
               const std::optional<Contents>& known)
    : address_(std::move(address)),
      agent_id_(std::move(agent_id)),
      cause_(std::move(cause)),
      salvage_(address_, agent_id_, known) {
  if (const std::string name = address_.file().string() + ": "; cause_.starts_with(name))
    cause_.erase(0, name.size());
  // SQLite quotes a damaged schema as it is.
  std::erase_if(cause_, [](char letter) { return letter < ' ' || letter > '~'; });
}

Repair::Outcome Repair::run() {
  const auto remove_copy = [this] {
    removeWithEndings(address_.data_dir / kUnfinishedCopy, {"", "-wal", "-shm", "-journal"});
  };
  if (!copied_) {
    // Only the latest is kept, or a failing card would fill up with them.
    removeWithEndings(address_.data_dir / kDamagedFile, {"", "-wal"});
    remove_copy();
    const Salvage::History history = chooseHistory();
    try {
      copied_ = copy(history);
    } catch (const DiskFull&) {
      ran_out_of_room_ = true;
      remove_copy();
      throw;
    }
  }
  moveDurably(address_.data_dir / kUnfinishedCopy, address_.data_dir / kFinishedCopy);
  remove_copy();
  finish(address_);
  return *copied_;
}

Salvage::History Repair::chooseHistory() const {
  std::error_code unknown;
  const std::uintmax_t room = fs::space(address_.data_dir, unknown).free;
  const std::int64_t all = salvage_.bytes(Salvage::History::kKeep);
  const std::int64_t least = salvage_.bytes(Salvage::History::kLeaveOut);
  if (std::cmp_less(room, least)) {
    throw DiskFull(fmt::format("{}: damaged ({}), and saving its contents takes {} kB of free disk",
                               address_.file().string(), cause_, least >> 10));
  }
  const bool is_tight = ran_out_of_room_ || std::cmp_less(room, all);
  return is_tight && least < all ? Salvage::History::kLeaveOut : Salvage::History::kKeep;
}

Repair::Outcome Repair::copy(Salvage::History history) const {
  const RepairLog repairs(address_.data_dir);
  const std::int64_t number =
      std::max(repairs.count,
               std::min(salvage_.highestNumber() / kSequencesPerRepair, kMostRepairs)) +
      1;
  Database database = openForWriting(address_.data_dir / kUnfinishedCopy, "", agent_id_);
  // A log would double the room and the writing, and an unfinished copy is thrown away.
  // SQLite would go back to a log that was not emptied first.
  database.execute("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA journal_mode = OFF");
  const Saved saved = salvage_.copyTo(database, number * kSequencesPerRepair, history);
  database.execute("PRAGMA journal_mode = WAL");

  Outcome outcome{reportOf(cause_, saved, history), saved.missing};
  repairs.add(number, outcome.report);
  copyOwner(address_.file(), address_.data_dir / kUnfinishedCopy);
  copyOwner(address_.file(), repairs.file);
  return outcome;
}

}  // namespace edge::store
