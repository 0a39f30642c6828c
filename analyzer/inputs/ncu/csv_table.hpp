#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpbound {

// The fields of the record that `text` begins with, which is removed from it. Quoted fields may span lines.
std::vector<std::string> take_csv_record(std::string_view& text, char separator);

// Reads the numbers of one file, whose locale it learns from all of them together.
class LocaleNumbers {
 public:
  void learn_from(std::string_view cell);

  // Unset for text that is no number. Throws where the file leaves a number's meaning open.
  [[nodiscard]] std::optional<double> read(std::string_view cell) const;

 private:
  bool has_decimal_points_ = false;
  bool has_decimal_commas_ = false;
};

}  // namespace warpbound
