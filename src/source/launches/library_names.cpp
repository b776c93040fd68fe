#include "source/launches/library_names.hpp"

#include "source/launches/token_reader.hpp"

#include <algorithm>
#include <array>

namespace cukload::detail::launches {
namespace {

constexpr std::string_view host_types =
    "string wstring string_view ostream istream ofstream ifstream fstream stringstream ostringstream istringstream "
    "cout cerr map unordered_map set unordered_set list deque queue stack function thread mutex condition_variable "
    "future chrono filesystem mt19937 mt19937_64 default_random_engine random_device optional variant any exception "
    "runtime_error weak_ptr";

// PyTorch's dispatch macros declare scalar_t.
constexpr std::string_view host_globals =
    "FILE rand atoi atol atof getenv curandGenerator_t cufftHandle cudaDeviceProp GLuint scalar_t";

constexpr auto host_prefixes =
    std::to_array<std::string_view>({"cublas", "cudnn", "cusparse", "cusolver", "nccl", "nvml", "MPI_", "pthread_"});

// No code is ever generated for these, but a function that is given a lambda's type must have a body.
constexpr auto all_helpers = std::to_array<Helper>({
    {"__cukload_id", "template <class __cukload_T> using __cukload_id = __cukload_T;"},
    {"__cukload_void", "template <class> struct __cukload_void { typedef void __cukload_type; };"},
    {"__cukload_callable", "struct __cukload_callable {};"},
    {"__cukload_any",
     "struct __cukload_any { __device__ __cukload_any() { for (;;); } "
     "template <class __cukload_T> __device__ __cukload_any(const __cukload_T&) { for (;;); } "
     "template <class __cukload_T> __device__ operator __cukload_T&() const { for (;;); } };"},
    {"__cukload_lvalue",
     "template <class __cukload_T> inline __device__ __cukload_T& __cukload_lvalue() { for (;;); }"},
    {"__cukload_rvalue", "template <class __cukload_T> inline __device__ __cukload_T __cukload_rvalue() { for (;;); }"},
    {"__cukload_copy",
     "template <class __cukload_T> inline __device__ __cukload_T& __cukload_copy(__cukload_T) { for (;;); }"},
    {"__cukload_decay",
     "template <class __cukload_T> inline __device__ __cukload_T __cukload_decay(__cukload_T) { for (;;); }"},
    {"__cukload_pointer",
     "template <class __cukload_T> inline __device__ __cukload_T* __cukload_pointer(__cukload_T*) { for (;;); }"},
    {"__cukload_address",
     "template <class __cukload_T> inline __device__ __cukload_T* __cukload_address(__cukload_T&) { for (;;); } "
     "template <class __cukload_T> inline __device__ __cukload_T* __cukload_address(__cukload_T&&) { for (;;); }"},
    {"__cukload_each",
     "template <class... __cukload_T> inline __device__ void __cukload_each(__cukload_T...) { for (;;); }"},
    {"__cukload_lambda", "template <class __cukload_T> struct __cukload_lambda { __cukload_T* __cukload_body; };"},
    {"__cukload_wrap",
     "template <class __cukload_T> inline __device__ __cukload_lambda<__cukload_T> __cukload_wrap(__cukload_T) { for "
     "(;;); }"},
    {"__cukload_call",
     "template <class __cukload_T, class... __cukload_A> "
     "inline __device__ void __cukload_call(const __cukload_T&, __cukload_A...) {} "
     "template <class __cukload_T, class... __cukload_A> inline __device__ void __cukload_call("
     "const __cukload_lambda<__cukload_T>& __cukload_l, __cukload_A... __cukload_a) "
     "{ (*__cukload_l.__cukload_body)(__cukload_a...); }"},
    {"__cukload_handle",
     "template <class __cukload_T, class = void> struct __cukload_handle { __device__ __cukload_T* get() const { for "
     "(;;); } "
     "__device__ __cukload_T* operator->() const { for (;;); } __device__ __cukload_T& operator*() const { for (;;); } "
     "__device__ __cukload_T& operator[](long) const { for (;;); } __device__ __cukload_handle operator+(long) const { "
     "for (;;); } }; "
     "template <class __cukload_T, class __cukload_D> "
     "struct __cukload_handle<__cukload_T[], __cukload_D> : __cukload_handle<__cukload_T> {};"},
    {"__cukload_make",
     "template <class __cukload_T> inline __device__ __cukload_handle<__cukload_T> __cukload_make() { for (;;); }"},
    {"__cukload_raw",
     "template <class __cukload_T> inline __device__ __cukload_T* __cukload_raw(__cukload_T*) { for (;;); } "
     "template <class __cukload_T> inline __device__ __cukload_T* __cukload_raw(__cukload_handle<__cukload_T>) { for "
     "(;;); }"},
    {"__cukload_vector",
     "template <class __cukload_T, class = void> struct __cukload_vector { typedef __cukload_T value_type; "
     "__device__ __cukload_T* data() { for (;;); } __device__ const __cukload_T* data() const { for (;;); } "
     "__device__ decltype(sizeof 0) size() const { for (;;); } __device__ __cukload_T& at(long) { for (;;); } "
     "__device__ __cukload_T& front() { for (;;); } __device__ __cukload_T& back() { for (;;); } "
     "__device__ __cukload_T& operator[](long) { for (;;); } __device__ const __cukload_T& operator[](long) const { "
     "for (;;); } };"},
    {"__cukload_device_vector",
     "template <class __cukload_T, class = void> struct __cukload_device_vector : __cukload_vector<__cukload_T> { "
     "__device__ __cukload_handle<__cukload_T> data() { for (;;); } __device__ __cukload_handle<const __cukload_T> "
     "data() const { for (;;); } };"},
});

}  // namespace

bool is_host_only(std::string_view space, std::string_view name) noexcept {
  if (is_listed(space, "torch at c10 py pybind11 boost cv")) return true;
  if (space == "thrust") return !is_listed(name, "complex pair tuple plus minus multiplies maximum minimum");
  if (!space.empty() && space != "std") return false;
  return is_listed(name, host_types) || is_listed(name, host_globals) ||
         std::ranges::any_of(host_prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

std::string_view substitute_for(std::string_view space, std::string_view name) noexcept {
  if (!space.empty() && space != "std" && space != "thrust") return {};
  if (is_listed(name, "vector host_vector")) return "__cukload_vector";
  if (is_listed(name, "device_vector universal_vector")) return "__cukload_device_vector";
  if (is_listed(name, "unique_ptr shared_ptr")) return "__cukload_handle";
  if (is_listed(name, "make_unique make_shared")) return "__cukload_make";
  if (name == "raw_pointer_cast") return "__cukload_raw";
  return space == "thrust" && name == "device_ptr" ? "__cukload_handle" : "";
}

std::span<const Helper> helpers() noexcept { return all_helpers; }

}  // namespace cukload::detail::launches
