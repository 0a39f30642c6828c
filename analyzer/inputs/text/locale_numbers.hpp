#pragma once

#include <optional>
#include <string_view>

namespace warpbound {

// Reads the numbers of one file, whose locale it learns from all of them together.
class LocaleNumbers {
 public:
  void learn_from(std::string_view cell);
  // Call this too for a number that is known to be whole.
  void learn_from_whole(std::string_view cell);

  // The result is unset for text that is not a number. Throws if the file leaves the number ambiguous.
  [[nodiscard]] std::optional<double> read(std::string_view cell) const;
  // Reads a number that is known to be whole, and so is never ambiguous.
  [[nodiscard]] static std::optional<double> read_whole(std::string_view cell) { return LocaleNumbers().read(cell); }

 private:
  bool has_decimal_points_ = false;
  bool has_decimal_commas_ = false;
  // Nsight Compute's raw page prints fractions with a point and six digits in every locale, so they prove little.
  bool has_six_digits_ = false;
  bool keeps_last_zeros_ = false;  // True if those six digits can end in 0, which a spreadsheet would have dropped.
  bool groups_with_points_ = false;
};

}  // namespace warpbound
