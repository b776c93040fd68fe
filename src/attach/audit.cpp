// The dynamic loader's audit interface, through which the library sees each symbol that a program binds or looks up.
// See rtld-audit(7). Unlike CUPTI's callbacks, it leaves the program free to profile itself.

#include "attach/hook.hpp"
#include "attach/journal.hpp"
#include "attach/own_calls.hpp"
#include "attach/ready_order.hpp"

#include <link.h>

#include <algorithm>

namespace cukload::attach {
namespace {

/// A cookie begins as the address of its library's `link_map`.
std::string_view library_name(const std::uintptr_t* cookie) {
  const std::string_view path = std::bit_cast<const link_map*>(*cookie)->l_name;
  return path.substr(path.rfind('/') + 1);
}

bool is_driver(std::string_view name) { return name.starts_with("libcuda.so"); }

bool has_hooks(std::string_view name) {
  return is_driver(name) || name.starts_with("libnvrtc") || name.starts_with("libnvJitLink") ||
         name.starts_with("libnvvm");
}

[[gnu::destructor]] void note_exit() { close_journal(); }

}  // namespace
}  // namespace cukload::attach

using namespace cukload::attach;  // NOLINT(google-build-using-namespace)

// NOLINTBEGIN(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name): as in <link.h>.
#pragma GCC visibility push(default)
extern "C" {

unsigned la_version(unsigned version) {
  if (!open_journal()) return 0;
  // If this process is a compiler, its whole life is a cost.
  announce_process(begin_cost());
  return std::min<unsigned>(version, LAV_CURRENT);
}

unsigned la_objopen(link_map* library, Lmid_t /*space*/, std::uintptr_t* cookie) {
  const std::string_view name = library_name(cookie);
  if (is_driver(name)) note_driver(library->l_name);
  return has_hooks(name) ? LA_FLG_BINDTO : LA_FLG_BINDFROM;
}

void la_preinit(std::uintptr_t* cookie) { prepare_streams(std::bit_cast<void*>(*cookie)); }

std::uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/, std::uintptr_t* /*user*/, std::uintptr_t* owner,
                            unsigned* flags, const char* name) {
  *flags |= LA_SYMB_NOPLTENTER | LA_SYMB_NOPLTEXIT;
  const CallHandler handler = has_hooks(library_name(owner)) ? handler_for(name) : nullptr;
  return handler != nullptr ? wrapped(symbol->st_value, handler) : symbol->st_value;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name)
