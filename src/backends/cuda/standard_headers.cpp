#include "backends/cuda/standard_headers.hpp"

#include "base/text.hpp"

namespace trimtab::core {
namespace {

// Not from <cuda/std/cmath>, which would add a second to each compile.
constexpr std::string_view math_constants =
    "HUGE_VAL=(1.0/0.0) HUGE_VALF=(1.0f/0.0f) INFINITY=(1.0f/0.0f) NAN=(0.0f/0.0f) "
    "M_E=2.7182818284590452354 M_LOG2E=1.4426950408889634074 M_LOG10E=0.43429448190325182765 "
    "M_LN2=0.69314718055994530942 M_LN10=2.30258509299404568402 M_PI=3.14159265358979323846 "
    "M_PI_2=1.57079632679489661923 M_PI_4=0.78539816339744830962 M_1_PI=0.31830988618379067154 "
    "M_2_PI=0.63661977236758134308 M_2_SQRTPI=1.12837916709551257390 "
    "M_SQRT2=1.41421356237309504880 M_SQRT1_2=0.70710678118654752440";

// <cuda/std/cfloat> is empty under NVRTC.
constexpr std::string_view float_limits =
    "FLT_RADIX=2 FLT_MANT_DIG=24 FLT_DIG=6 FLT_MIN_EXP=(-125) FLT_MAX_EXP=128 "
    "FLT_EPSILON=0x1p-23f FLT_MIN=0x1p-126f FLT_MAX=0x1.fffffep127f "
    "DBL_MANT_DIG=53 DBL_DIG=15 DBL_MIN_EXP=(-1021) DBL_MAX_EXP=1024 "
    "DBL_EPSILON=0x1p-52 DBL_MIN=0x1p-1022 DBL_MAX=0x1.fffffffffffffp1023";

std::string macros(std::string_view definitions) {
  std::string text;
  for (const std::string& definition : split(definitions, ' ')) {
    const std::vector<std::string> sides = split(definition, '=');
    text += format("#ifndef {0}\n#define {0} {1}\n#endif\n", sides[0], sides[1]);
  }
  return text;
}

// For names that NVRTC declares by itself.
std::string in_std(std::string_view names) {
  std::string text = "namespace std {\n";
  for (const std::string& name : split(names, ' ')) text += format("using ::{};\n", name);
  return text + "}\n";
}

std::string from_toolkit(std::string_view name) {
  return format("#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}\n", name);
}

}  // namespace

std::map<std::string, std::string> standard_headers() {
  const std::map<std::string_view, std::string> of_c = {
      {"assert", ""},
      {"float", macros(float_limits)},
      {"inttypes", from_toolkit("cstdint")},
      {"limits", "#include <cuda/std/climits>\n"},
      {"math", macros(math_constants) +
                   in_std("abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh "
                          "erf erfc exp exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot "
                          "isfinite isinf isnan ldexp lgamma llrint llround log log10 log1p log2 "
                          "lrint lround modf nearbyint nextafter pow remainder rint round signbit "
                          "sin sinh sqrt tan tanh tgamma trunc")},
      {"stdbool", ""},
      {"stddef", in_std("size_t ptrdiff_t")},
      {"stdint", from_toolkit("cstdint")},
      {"stdio", in_std("printf size_t")},
      {"stdlib", in_std("abs labs llabs malloc free size_t")},
      {"string", in_std("memcpy memset size_t")}};
  std::map<std::string, std::string> headers;
  for (const auto& [name, text] : of_c)
    headers[format("{}.h", name)] = headers[format("c{}", name)] = text;
  for (const char* name : {"limits", "type_traits"}) headers[name] = from_toolkit(name);
  headers["cuda.h"] = from_toolkit("cstdint");  // the rest of it is for the host
  return headers;
}

}  // namespace trimtab::core
