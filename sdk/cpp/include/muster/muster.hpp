// Host, find and join game sessions through a Muster server.
#pragma once

#include "muster/client.hpp"
#include "muster/curl_transport.hpp"
