#include "edge-agent/tables/command_memory.h"

#include <algorithm>

#include "core/archive.h"
#include "core/text.h"

namespace edge::tables {
namespace {

/// Of each kind. It is as many as Mosquitto queues for a client by default.
constexpr std::size_t kMostRemembered = 1000;

/// FNV-1a, which is the same on every platform and in every version.
std::uint64_t lastingHash(const auto&... items) {
  ArchiveWriter writer;
  writer(items...);
  std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
  for (const char byte : writer.take()) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100'0000'01B3;
  }
  return hash;
}

}  // namespace

std::optional<CommandMemory::Mark> CommandMemory::markOf(const TableChange& change) {
  if (change.id.empty()) return std::nullopt;
  return Mark{lastingHash(lowerCase(change.table), change.id),
              lastingHash(change.op, change.where, change.rows),
              change.op == TableChange::Op::kReplace && change.where.empty()};
}

CommandMemory::Seen CommandMemory::recall(const Mark& mark) {
  for (std::deque<Mark>* marks : {&edits_, &replacements_}) {
    const auto found = std::ranges::find(*marks, mark.name, &Mark::name);
    if (found == marks->end()) continue;
    if (found->content != mark.content) return Seen::kOther;
    std::rotate(found, found + 1, marks->end());
    return Seen::kSame;
  }
  return Seen::kNever;
}

void CommandMemory::remember(const TableChange& change) {
  const auto mark = markOf(change);
  if (!mark) return;
  if (change.id == kFileId) {
    files_[mark->name] = mark->content;
    return;
  }
  std::deque<Mark>& marks = mark->replaces_table ? replacements_ : edits_;
  marks.push_back(*mark);
  if (marks.size() > kMostRemembered) marks.pop_front();
}

bool CommandMemory::wasLoaded(const TableChange& file) const {
  const auto mark = markOf(file);
  const auto found = mark ? files_.find(mark->name) : files_.end();
  return found != files_.end() && found->second == mark->content;
}

void CommandMemory::forgetFilesBut(const std::vector<std::string>& tables) {
  std::map<std::uint64_t, std::uint64_t> kept;
  for (const std::string& table : tables) {
    kept.insert(files_.extract(lastingHash(lowerCase(table), std::string(kFileId))));
  }
  files_ = std::move(kept);
}

}  // namespace edge::tables
