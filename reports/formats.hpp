#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "models/data/report.hpp"

namespace warpbound {

struct WriterOptions {
  bool colour = false;
  bool verbose = false;
};

struct Format {
  std::string_view name;
  std::string_view extension;
  std::string (*write)(const Report&, const WriterOptions&);
};

const std::vector<Format>& formats();
const Format& format_named(std::string_view name);
const Format& format_of_file(const std::filesystem::path& path);

}  // namespace warpbound
