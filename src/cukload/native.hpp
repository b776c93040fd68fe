#pragma once

// The structs behind CUDA's handle types, so that those handles pass in and out without cuda.h.
// NOLINTBEGIN(readability-identifier-naming): these names are NVIDIA's.
struct CUctx_st;
struct CUmod_st;
struct CUfunc_st;
struct CUstream_st;
struct CUevent_st;
struct CUgraph_st;
struct CUgraphExec_st;
struct CUtensorMap_st;
// NOLINTEND(readability-identifier-naming)

namespace cukload {

/// The same type as `CUdeviceptr`.
using DeviceAddress = unsigned long long;

/// A stream that someone else owns: a `CUstream` or a `cudaStream_t`. By default, the default stream. A null stream
/// always means the legacy default stream. A program built with `--default-stream per-thread` must pass
/// `cudaStreamPerThread` to get its per-thread stream.
class StreamView {
public:
  constexpr StreamView() noexcept = default;
  constexpr StreamView(CUstream_st* stream) noexcept : stream_(stream) {}

  [[nodiscard]] constexpr CUstream_st* native() const noexcept { return stream_; }

private:
  CUstream_st* stream_ = nullptr;
};

}  // namespace cukload
