#pragma once

#include <optional>
#include <string_view>

namespace warpbound {

// Reads the numbers of one file, whose locale it learns from all of them together.
class LocaleNumbers {
 public:
  void learn_from(std::string_view cell);
  // Also, of a number that can have no fraction.
  void learn_from_whole(std::string_view cell);

  // Unset for text that is no number. Throws where the file leaves a number's meaning open.
  [[nodiscard]] std::optional<double> read(std::string_view cell) const;
  // The same for a number that can have no fraction, whose meaning is never open.
  [[nodiscard]] static std::optional<double> read_whole(std::string_view cell) { return LocaleNumbers().read(cell); }

 private:
  bool has_decimal_points_ = false;
  bool has_decimal_commas_ = false;
  // Nsight Compute's raw page prints fractions with a point and six digits in every locale, so they prove little.
  bool has_six_digits_ = false;
  bool keeps_last_zeros_ = false;  // in those, which a spreadsheet would have dropped
  bool groups_with_points_ = false;
};

}  // namespace warpbound
