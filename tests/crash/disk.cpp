#include "tests/crash/disk.h"

#include <algorithm>

namespace edge::crash {
namespace {

/// The most that a medium writes whole or not at all.
constexpr std::size_t kSectorBytes = 512;

}  // namespace

void DiskFile::Change::applyTo(std::string& content) const {
  if (bytes.empty() || content.size() < offset) content.resize(offset);
  content.replace(offset, bytes.size(), bytes);
}

void DiskFile::write(std::size_t offset, std::string_view bytes) {
  unsynced_.emplace_back(Change{offset, std::string(bytes)}).applyTo(cached_);
}

void DiskFile::resize(std::size_t size) { unsynced_.emplace_back(Change{size}).applyTo(cached_); }

void DiskFile::sync() {
  for (const Change& change : unsynced_) change.applyTo(durable_);
  unsynced_.clear();
}

std::vector<DiskFile::Change> DiskFile::unsyncedSectors() const {
  std::vector<Change> sectors;
  for (const Change& change : unsynced_) {
    if (change.bytes.empty()) sectors.push_back(change);
    for (std::size_t done = 0; done < change.bytes.size(); done += sectors.back().bytes.size()) {
      const std::size_t offset = change.offset + done;
      sectors.push_back(
          {offset, change.bytes.substr(done, kSectorBytes - (offset % kSectorBytes))});
    }
  }
  return sectors;
}

void DiskFile::cutPower(Random& random) {
  std::vector<Change> kept = unsyncedSectors();
  switch (random.below(5)) {
    case 0:
      kept.clear();
      break;
    case 1:
      kept.resize(random.below(kept.size() + 1));
      break;
    case 2:
      std::erase_if(kept, [&](const Change& /*sector*/) { return random.chance(0.5); });
      break;
    case 3:
      // The hardest to notice: all but one.
      if (!kept.empty()) kept.erase(kept.begin() + static_cast<int>(random.below(kept.size())));
      break;
    default:
      break;
  }
  // The new length can reach the medium before the bytes do.
  if (random.chance(0.5)) kept.insert(kept.begin(), {std::max(cached_.size(), durable_.size())});
  unsynced_ = std::move(kept);
  sync();
  cached_ = durable_;
}

std::shared_ptr<DiskFile> Disk::find(const std::string& name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? nullptr : found->second;
}

std::shared_ptr<DiskFile> Disk::create(const std::string& name) {
  return names_[name] = std::make_shared<DiskFile>();
}

void Disk::cutPower(Random& random) {
  if (random.chance(0.5)) names_ = durable_names_;
  syncFolder();
  for (const auto& [name, file] : names_) file->cutPower(random);
}

}  // namespace edge::crash
