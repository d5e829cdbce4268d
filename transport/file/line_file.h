#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace edge::transport {

/// A file of whole lines that is being written. Everything throws Error when the disk fails.
class LineFile {
 public:
  /// Makes the file. If it is there, as after a crash, cuts off what is no whole line.
  explicit LineFile(std::filesystem::path path);
  LineFile(const LineFile&) = delete;
  LineFile& operator=(const LineFile&) = delete;

  std::int64_t size() const { return size_; }

  /// Returns once the disk has `lines`. After a failure none of them is in the file, if the disk
  /// still allows that.
  void append(std::string_view lines);

  /// Gives the file its lasting name, or removes it if it is empty. Nothing may follow.
  void finishAs(const std::filesystem::path& name);

 private:
  struct Descriptor {
    ~Descriptor();
    int number = -1;
  };

  void mend();
  void syncFolder() const;
  [[noreturn]] void fail(std::string_view action, int code) const;

  std::filesystem::path path_;
  Descriptor file_;
  std::int64_t size_ = 0;
};

}  // namespace edge::transport
