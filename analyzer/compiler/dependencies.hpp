#pragma once

#include <ctime>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace warpbound {

// Changes whenever the file that the path leads to does. Empty where there is none.
std::string file_stamp(const std::string& path);

// The files on which a compiler's output depends, and the paths at which it depends on finding none.
class Dependencies {
 public:
  // Depends on the path's stamp, or on its absence. Returns whether it is a file.
  bool watch(const std::string& path);
  // Depends on the file's contents, and returns them. Unset if it is no file that can be read.
  std::optional<std::string> read(const std::string& path);
  void add(const Dependencies& more);

  // A file that was only written again with the same contents counts as unchanged, but not as untouched.
  [[nodiscard]] bool are_unchanged() const;
  [[nodiscard]] bool are_untouched() const;
  // Whether no file was written since then, apart from those that `known` has in the same state.
  [[nodiscard]] bool are_older_than(std::time_t time, const Dependencies& known) const;

  void note_as_inputs() const;

  [[nodiscard]] std::string bytes() const;
  static Dependencies from_bytes(std::string_view bytes);

 private:
  enum class Kind : char { absent = 'a', file = 'f', folder = 'd', other = 'o' };
  struct State {
    Kind kind = Kind::absent;
    // Any change would give it another stamp. While it has this one, a file need not be read, nor a folder searched.
    bool is_settled = false;
    std::string stamp;
    std::string digest;  // of a file that was read
    std::time_t changed = 0;
  };
  static State state_of(const std::string& path);

  std::map<std::string, State> files_;
};

}  // namespace warpbound
