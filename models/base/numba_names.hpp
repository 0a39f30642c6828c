#pragma once

#include <string>

namespace warpbound {

// Removes the scopes, tags and serial number that Numba adds to a name, which differ from run to run:
// "cudapy::__main__::scale[abi:v1,cw51](float)" gives "scale(float)". Any other name is returned as it is.
std::string without_numba_marks(std::string name);

}  // namespace warpbound
