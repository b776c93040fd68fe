#pragma once

// The whole public API; nothing in `cukload::detail` is part of it. Throughout:
// - A call waits for the GPU only where its comment, or its class's, says so.
// - Structs and enums only ever grow at their end: name the fields that you set, and give a `switch` a default.
// - As with the standard library's types, a handle that was moved from may only be assigned to or destroyed.

#include <cukload/advice.hpp>
#include <cukload/arguments.hpp>
#include <cukload/binary.hpp>
#include <cukload/buffer.hpp>
#include <cukload/compile.hpp>
#include <cukload/costs.hpp>
#include <cukload/device.hpp>
#include <cukload/device_info.hpp>
#include <cukload/dialect.hpp>
#include <cukload/dim3.hpp>
#include <cukload/error.hpp>
#include <cukload/event.hpp>
#include <cukload/graph.hpp>
#include <cukload/image.hpp>
#include <cukload/input.hpp>
#include <cukload/instance.hpp>
#include <cukload/kernel.hpp>
#include <cukload/kernel_cache.hpp>
#include <cukload/launch.hpp>
#include <cukload/listing.hpp>
#include <cukload/module.hpp>
#include <cukload/native.hpp>
#include <cukload/object.hpp>
#include <cukload/occupancy.hpp>
#include <cukload/origin.hpp>
#include <cukload/pending_image.hpp>
#include <cukload/pinned.hpp>
#include <cukload/signature.hpp>
#include <cukload/source.hpp>
#include <cukload/stream.hpp>
#include <cukload/tensor_map.hpp>
#include <cukload/timing.hpp>
#include <cukload/tuning.hpp>
#include <cukload/variant.hpp>
#include <cukload/version.hpp>
#include <cukload/warm_up.hpp>
