#include "backends/cpp/entry_point.hpp"

#include "base/text.hpp"
#include "measure/host_function.hpp"

namespace trimtab::core {
namespace {

// A buffer converts to a pointer to any type, such as a struct or a vector, but not to a number of
// another size or kind than its own. It includes no header and prefixes every name, because the
// user's parameters are macros here.
constexpr std::string_view buffer_class = R"(
template <class trimtab_t> struct trimtab_kind { enum { trimtab_code = 0 }; };
template <class trimtab_t> struct trimtab_kind<const trimtab_t> : trimtab_kind<trimtab_t> {};
#define TRIMTAB_KIND(trimtab_t, trimtab_base) \
  template <> struct trimtab_kind<trimtab_t> { enum { trimtab_code = trimtab_base + sizeof(trimtab_t) }; };
TRIMTAB_KIND(float, 100) TRIMTAB_KIND(double, 100)
TRIMTAB_KIND(char, 0) TRIMTAB_KIND(signed char, 0) TRIMTAB_KIND(unsigned char, 0)
TRIMTAB_KIND(short, 0) TRIMTAB_KIND(unsigned short, 0) TRIMTAB_KIND(int, 0) TRIMTAB_KIND(unsigned, 0)
TRIMTAB_KIND(long, 0) TRIMTAB_KIND(unsigned long, 0)
TRIMTAB_KIND(long long, 0) TRIMTAB_KIND(unsigned long long, 0)
template <class trimtab_declared> struct trimtab_buffer {
  void* trimtab_start;
  template <class trimtab_taken> operator trimtab_taken*() const {
    enum { trimtab_ours = trimtab_kind<trimtab_declared>::trimtab_code, trimtab_theirs = trimtab_kind<trimtab_taken>::trimtab_code };
    static_assert(trimtab_theirs == 0 || trimtab_theirs == trimtab_ours, "a buffer's type in the problem file is not the type that the function takes");
    return static_cast<trimtab_taken*>(trimtab_start);
  }
};
)";

std::string operand_text(const BuildJob& job, std::size_t position) {
  const auto [type, is_buffer] = job.signature[position];
  const std::string operand = format("trimtab_operands[{}]", position);
  if (job.language == Language::c) {
    return format("{}({}*){}", is_buffer ? "" : "*", c_name(type), operand);
  }
  return is_buffer ? format("trimtab_buffer<{}>{{{}}}", c_name(type), operand)
                   : format("*static_cast<{}*>({})", c_name(type), operand);
}

}  // namespace

std::string entry_point_source(const BuildJob& job) {
  std::vector<std::string> operands;
  operands.reserve(job.signature.size());
  for (std::size_t i = 0; i < job.signature.size(); ++i) operands.push_back(operand_text(job, i));
  const std::string call = format("{}({})", job.name, join(operands, ",\n    "));
  const bool is_c = job.language == Language::c;
  const std::string head = format("{}int {}(void* const* trimtab_operands)",
                                  is_c ? "" : "extern \"C\" ", host_entry_name);
  return format(
      "#include \"{}\"\n{}\n#pragma GCC visibility push(default)\n{};\n{} {{\n  "
      "(void)trimtab_operands;\n  {}\n}}\n",
      job.source, is_c ? "" : buffer_class, head, head,
      job.is_verifier ? format("return {} ? 1 : 0;", call)
                      : format("(void){};\n  return 1;", call));
}

}  // namespace trimtab::core
