#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/random.h"

namespace edge::crash {

/// A file in memory, as programs see it and as it is on the medium.
class DiskFile {
 public:
  const std::string& content() const { return cached_; }

  void write(std::size_t offset, std::string_view bytes);
  void resize(std::size_t size);
  void sync();

  /// Of what was not synced, it keeps none, all, the first so much, or any sectors of any writes.
  void cutPower(Random& random);

 private:
  /// With no bytes, a new size.
  struct Change {
    void applyTo(std::string& content) const;

    std::size_t offset = 0;
    std::string bytes;
  };

  std::vector<Change> unsyncedSectors() const;

  std::string cached_;
  std::string durable_;
  std::vector<Change> unsynced_;
};

/// One folder of files that promises no more than POSIX does: only what was synced outlasts a power
/// cut. That goes for names too.
class Disk {
 public:
  /// Null if there is none.
  std::shared_ptr<DiskFile> find(const std::string& name) const;
  std::shared_ptr<DiskFile> create(const std::string& name);
  void remove(const std::string& name) { names_.erase(name); }
  void syncFolder() { durable_names_ = names_; }

  void cutPower(Random& random);

 private:
  using Names = std::map<std::string, std::shared_ptr<DiskFile>>;

  Names names_;
  Names durable_names_;
};

}  // namespace edge::crash
