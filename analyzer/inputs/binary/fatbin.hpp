#pragma once

#include "analyzer/inputs/binary/device_code.hpp"

namespace warpbound {

bool is_fatbin(std::string_view bytes);

// Reads bytes that hold only containers and the zeros between them: a .fatbin file or a .nv_fatbin section.
void read_fatbins(ByteView bytes, DeviceCode& code);

// Reads the containers that lie among other data.
void search_for_fatbins(ByteView bytes, DeviceCode& code);

// Says whether search_for_fatbins() would find one.
bool holds_fatbin(std::string_view bytes);

}  // namespace warpbound
