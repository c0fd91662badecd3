// The transport for programs that have no HTTP stack of their own. Link `muster::curl` for it.
#pragma once

#include <memory>

#include "muster/transport.hpp"

namespace muster {

/// libcurl's multi interface, with no thread of the SDK's own.
std::unique_ptr<Transport> curl_transport();

}  // namespace muster
