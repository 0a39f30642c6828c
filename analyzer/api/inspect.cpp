#include "analyzer/api/requests.hpp"

namespace warpbound {

Answer answer(const InspectRequest& request) {
  return rejecting_impossible(inspect_files(request.inputs, request.options));
}

}  // namespace warpbound
