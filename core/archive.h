#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/time.h"
#include "core/value.h"

/// The bytes of snapshots and of the journal. They are the same on every platform, and are stored:
/// what a type is written as must never change.
///
/// Both classes are called with any number of: booleans, numbers, enums, times, durations, strings,
/// values, EPCs, optionals, pairs, arrays and standard containers of these, and structs that list
/// their members once for both directions:
///
///     static void archive(auto& self, auto& archive) { archive(self.count, self.last); }
///
/// Nothing says what comes next, so a reader must ask for exactly what was written.
namespace edge {

class ArchiveWriter {
 public:
  template <typename... Items>
  void operator()(const Items&... items) {
    (put(items), ...);
  }

  /// Writes what `fill` writes as one string, which a reader can skip or read by itself. Gives
  /// those bytes, which last until the next write.
  std::string_view section(std::invocable<ArchiveWriter&> auto&& fill) {
    // In place, as a copy for each level of sections would multiply a snapshot's memory.
    const std::size_t start = bytes_.size();
    fill(*this);
    return closeSection(start);
  }

  std::size_t size() const { return bytes_.size(); }
  std::string take() { return std::exchange(bytes_, {}); }

 private:
  std::string_view closeSection(std::size_t start);
  void putUnsigned(std::uint64_t number);
  void putRaw(const void* bytes, std::size_t size);
  void put(std::string_view text);
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const Value& value);
  void put(const Member& member) { (*this)(member.name, member.value); }
  void put(const Epc& epc);
  void put(Duration duration) { put(static_cast<std::int64_t>(duration.count())); }
  void put(Time time) { put(time.time_since_epoch()); }

  template <typename T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  template <typename First, typename Second>
  void put(const std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <typename T>
  void put(const T& item) {
    if constexpr (requires { T::archive(item, *this); }) {
      T::archive(item, *this);
    } else if constexpr (std::is_enum_v<T>) {
      put(static_cast<std::underlying_type_t<T>>(item));
    } else if constexpr (std::floating_point<T>) {
      putRaw(&item, sizeof item);
    } else if constexpr (std::unsigned_integral<T>) {
      putUnsigned(item);
    } else if constexpr (std::signed_integral<T>) {
      // The sign goes in the lowest bit, so that small negative numbers are short too.
      const std::int64_t number = item;
      putUnsigned(static_cast<std::uint64_t>(number) << 1 ^
                  static_cast<std::uint64_t>(number >> 63));
    } else {
      putUnsigned(item.size());
      for (const auto& part : item) put(part);
    }
  }

  std::string bytes_;
};

/// Throws Error when the bytes are not what is asked for. They outlive it.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : rest_(bytes) {}

  template <typename... Items>
  void operator()(Items&... items) {
    (get(items), ...);
  }

  template <typename T>
  T next() {
    T item{};
    get(item);
    return item;
  }

  /// A number of items to come, written as a std::size_t. It is never more than the bytes that are
  /// left, so room may be reserved for it.
  std::size_t count();

  ArchiveReader section() { return ArchiveReader(next<std::string_view>()); }
  bool atEnd() const { return rest_.empty(); }

  [[noreturn]] static void failAsDamaged();

 private:
  std::uint64_t getUnsigned();
  void getRaw(void* bytes, std::size_t size);
  void get(std::string_view& text);
  void get(std::string& text) { text = next<std::string_view>(); }
  void get(Value& value) { value = getValue(0); }
  Value getValue(int depth);
  void get(Member& member) { (*this)(member.name, member.value); }
  void get(Epc& epc);
  void get(Duration& duration) { duration = Duration(next<std::int64_t>()); }
  void get(Time& time) { time = Time(next<Duration>()); }

  template <typename T>
  void get(std::optional<T>& item) {
    item = next<bool>() ? std::optional<T>(next<T>()) : std::nullopt;
  }
  template <typename First, typename Second>
  void get(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <typename T, std::size_t kSize>
  void get(std::array<T, kSize>& items) {
    if (count() != kSize) failAsDamaged();
    for (T& item : items) get(item);
  }
  template <typename T>
  void get(T& item) {
    if constexpr (requires { T::archive(item, *this); }) {
      T::archive(item, *this);
    } else if constexpr (std::is_enum_v<T>) {
      item = static_cast<T>(next<std::underlying_type_t<T>>());
    } else if constexpr (std::floating_point<T>) {
      getRaw(&item, sizeof item);
    } else if constexpr (std::unsigned_integral<T>) {
      item = static_cast<T>(getUnsigned());
    } else if constexpr (std::signed_integral<T>) {
      const std::uint64_t folded = getUnsigned();
      item = static_cast<T>(static_cast<std::int64_t>(folded >> 1 ^ (0 - (folded & 1))));
    } else {
      item.clear();
      for (std::size_t left = count(); left > 0; --left) item.insert(item.end(), nextItemOf<T>());
    }
  }
  template <typename Container>
  auto nextItemOf() {
    if constexpr (requires { typename Container::mapped_type; }) {
      return next<std::pair<typename Container::key_type, typename Container::mapped_type>>();
    } else {
      return next<typename Container::value_type>();
    }
  }

  std::string_view rest_;
};

}  // namespace edge
