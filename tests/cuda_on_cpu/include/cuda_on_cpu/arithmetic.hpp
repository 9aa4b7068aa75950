#pragma once

// CUDA's additions to libm. The fast approximations are exact here.

#include <math.h>

#include <type_traits>

#include "vectors.hpp"

template <class A, class B>
  requires(!std::is_class_v<A> && !std::is_class_v<B>)
constexpr auto min(A a, B b) {
  const decltype(a + b) x = a, y = b;
  return y < x || x != x ? y : x;
}
template <class A, class B>
  requires(!std::is_class_v<A> && !std::is_class_v<B>)
constexpr auto max(A a, B b) {
  const decltype(a + b) x = a, y = b;
  return y > x || x != x ? y : x;
}
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int i = 0; i < 32; ++i) reversed |= (x >> i & 1) << (31 - i);
  return reversed;
}
inline unsigned __umulhi(unsigned a, unsigned b) { return 1ULL * a * b >> 32; }
inline int __mulhi(int a, int b) { return 1LL * a * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return (1ULL * high << 32 | low) << (shift & 31) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return (1ULL * high << 32 | low) >> (shift & 31);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned bytes = 0;
  for (int i = 0; i < 4; ++i)
    bytes |= ((1ULL * high << 32 | low) >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  return bytes;
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int bit = 0; bit < 32; bit += 8) sum += (a >> bit & 0xff) * (b >> bit & 0xff);
  return sum;
}
inline int __dp4a(int a, int b, int sum) {
  for (int bit = 0; bit < 32; bit += 8) sum += (signed char)(a >> bit) * (signed char)(b >> bit);
  return sum;
}
inline unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
inline int __dp4a(char4 a, char4 b, int sum) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, int low) {
  return __longlong_as_double(1ULL * high << 32 | unsigned(low));
}

inline int __float2int_rn(float x) { return rintf(x); }
inline int __float2int_rz(float x) { return x; }
inline int __float2int_rd(float x) { return floorf(x); }
inline int __float2int_ru(float x) { return ceilf(x); }
inline unsigned __float2uint_rz(float x) { return x > 0 ? x : 0; }
inline int __double2int_rn(double x) { return rint(x); }
inline float __int2float_rn(int x) { return x; }
inline float __uint2float_rn(unsigned x) { return x; }

inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __frsqrt_rn(float x) { return 1 / sqrt(double{x}); }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dsub_rn(double a, double b) { return a - b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __ddiv_rn(double a, double b) { return a / b; }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
inline double __drcp_rn(double x) { return 1 / x; }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

// glibc declares these names for itself, and some of its versions have an rsqrt.
#define __expf(x) expf(x)
#define __exp10f(x) exp10f(x)
#define __logf(x) logf(x)
#define __log2f(x) log2f(x)
#define __powf(x, y) powf(x, y)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define rsqrtf cuda_on_cpu_rsqrtf
#define rsqrt cuda_on_cpu_rsqrt
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rsqrt(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }

namespace cuda_on_cpu {

inline float half_to_float(unsigned short bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                     : exponent == 0 ? ldexpf(fraction, -24)
                                     : ldexpf(1024 + fraction, exponent - 25);
  return bits >> 15 ? -size : size;
}

}  // namespace cuda_on_cpu
