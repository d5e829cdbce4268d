#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "rules/state/pool.h"

namespace edge::rules {

/// Some values with their hash. It borrows them.
struct Key {
  explicit Key(std::span<const Value> given) : values(given) {
    if (values.size() == 1) [[likely]] {
      hash = static_cast<std::size_t>(values[0].hash());
    } else {
      hashSeveral();
    }
  }

  [[gnu::noinline]] void hashSeveral() {
    for (const Value& value : values) hash = hash * 31 + static_cast<std::size_t>(value.hash());
  }

  bool hasNull() const {
    for (const Value& value : values) {
      if (value.isNull()) return true;
    }
    return false;
  }

  bool equals(std::span<const Value> others) const {
    for (std::size_t part = 0; part < values.size(); ++part) {
      if (!values[part].hasSameBits(others[part]) && !(values[part] == others[part])) return false;
    }
    return true;
  }

  std::span<const Value> values;
  std::size_t hash = 0;
};

/// The base of what a KeyMap holds.
struct Keyed {
  Keyed* next_in_bucket = nullptr;
  std::size_t hash = 0;
};

/// A hash map from keys of a fixed number of values to nodes that never move. It shrinks as it
/// empties. It cannot be walked, so that no result depends on the order of hashes.
template <typename Node>
class KeyMap {
 public:
  KeyMap(Budget& budget, std::size_t key_size) : pool_(budget, key_size), budget_(budget) {}
  ~KeyMap() { clear(); }

  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  std::size_t keySize() const { return pool_.width(); }
  std::span<const Value> keyOf(Node& node) const { return pool_.valuesOf(node); }

  /// For a map that only grows, where most keys sought are absent: they then meet an empty bucket.
  void spreadOut() { rehash(4 * buckets_.size()); }

  /// As for a Pool.
  void widen(std::size_t bytes) { pool_.widen(bytes); }
  void* extraOf(Node& node) const { return pool_.extraOf(node); }

  Node* find(const Key& key) const {
    if (empty()) return nullptr;
    for (Keyed* node = buckets_[key.hash & (buckets_.size() - 1)]; node != nullptr;
         node = node->next_in_bucket) {
      Node* found = static_cast<Node*>(node);
      Pool<Node>::prefetch(found);
      if (node->hash == key.hash && key.equals(keyOf(*found))) return found;
    }
    return nullptr;
  }

  /// For a key that is not there.
  Node& insert(const Key& key) {
    if (2 * size_ >= buckets_.size()) rehash(std::max(kFewestBuckets, 2 * buckets_.size()));
    Node& node = pool_.copy(key.values);
    node.hash = key.hash;
    link(node);
    ++size_;
    budget_.used += kBucketShare;
    return node;
  }

  Node& findOrInsert(const Key& key) {
    Node* found = find(key);
    return found != nullptr ? *found : insert(key);
  }

  void erase(Node& node) {
    Keyed** place = &buckets_[node.hash & (buckets_.size() - 1)];
    while (*place != &node) place = &(*place)->next_in_bucket;
    *place = node.next_in_bucket;
    discard(node);
    if (buckets_.size() > kFewestBuckets && 16 * size_ < buckets_.size()) {
      rehash(buckets_.size() / 2);
    }
  }

  void clear() {
    forEachOf(std::exchange(buckets_, {}), [this](Keyed& node) { discard(node); });
  }

 private:
  static constexpr std::size_t kFewestBuckets = 16;
  static constexpr std::size_t kBucketShare = 3 * sizeof(void*);

  template <typename Visit>
  static void forEachOf(const std::vector<Keyed*>& buckets, Visit visit) {
    for (Keyed* node : buckets) {
      while (node != nullptr) visit(*std::exchange(node, node->next_in_bucket));
    }
  }

  void link(Keyed& node) {
    node.next_in_bucket = std::exchange(buckets_[node.hash & (buckets_.size() - 1)], &node);
  }

  void discard(Keyed& node) {
    pool_.free(static_cast<Node&>(node));
    --size_;
    budget_.used -= kBucketShare;
  }

  void rehash(std::size_t count) {
    forEachOf(std::exchange(buckets_, std::vector<Keyed*>(count)),
              [this](Keyed& node) { link(node); });
  }

  std::vector<Keyed*> buckets_;
  std::size_t size_ = 0;
  Pool<Node> pool_;
  Budget& budget_;
};

}  // namespace edge::rules
