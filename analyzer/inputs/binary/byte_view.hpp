#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

// Every read of a binary goes through here, so that none can leave the file.
class ByteView {
 public:
  explicit ByteView(std::string_view bytes, std::uint64_t origin = 0) : bytes_(bytes), origin_(origin) {}

  [[nodiscard]] ByteView slice(std::uint64_t offset, std::uint64_t size, std::string_view what) const {
    if (offset > bytes_.size() || size > bytes_.size() - offset) refuse(offset, size, what);
    return ByteView(bytes_.substr(offset, size), origin_ + offset);
  }

  template <class Value>
  [[nodiscard]] Value read(std::uint64_t offset, std::string_view what) const {
    Value value;
    std::memcpy(&value, slice(offset, sizeof value, what).bytes_.data(), sizeof value);
    return value;
  }

  // Returns the text up to the next zero byte.
  [[nodiscard]] std::string_view text_at(std::uint64_t offset, std::string_view what) const {
    const std::string_view rest = bytes_.substr(slice(offset, 1, what).origin_ - origin_);
    return rest.substr(0, rest.find('\0'));
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::uint64_t size() const { return bytes_.size(); }
  [[nodiscard]] std::uint64_t origin() const { return origin_; }

 private:
  // This is out of line, which keeps a read down to one comparison and a load.
  [[noreturn, gnu::cold, gnu::noinline]] void refuse(std::uint64_t offset, std::uint64_t size,
                                                     std::string_view what) const {
    throw InputError(concat("truncated or corrupt: ", what, " at byte ", origin_ + offset, " needs ", size,
                            " bytes, but the data ends at byte ", origin_ + bytes_.size()));
  }

  std::string_view bytes_;
  std::uint64_t origin_;  // The view's offset in the file, for messages.
};

}  // namespace warpbound
