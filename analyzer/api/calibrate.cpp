#include "analyzer/api/workflows/calibrate.hpp"
#include "analyzer/api/requests.hpp"

namespace warpbound {

Answer answer(const CalibrateRequest& request) { return {calibrate(request.worker, request.progress)}; }

}  // namespace warpbound
