// Arithmetic on several numbers at once, in the vector types that GCC and Clang share.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#ifdef __AVX2__
#include <immintrin.h>
constexpr int LANES = 8;
#else
constexpr int LANES = 4;
#endif

typedef float Floats __attribute__((vector_size(4 * LANES)));
typedef int32_t Ints __attribute__((vector_size(4 * LANES)));
typedef uint16_t Halves __attribute__((vector_size(4 * LANES)));

template <class T, class U> inline T load(const U* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}
template <class T, class U> inline void store(U* to, T value) { std::memcpy(to, &value, sizeof value); }

inline Floats all(float value) { return value - Floats{}; }
inline Floats floats(Ints n) { return __builtin_convertvector(n, Floats); }
inline Ints ints(Floats x) { return __builtin_convertvector(x, Ints); }
inline Ints pick(Ints mask, Ints a, Ints b) { return mask < 0 ? a : b; }
inline Floats pick(Ints mask, Floats a, Floats b) { return mask < 0 ? a : b; }
inline float root(float x) { return std::sqrt(x); }
inline float least(float a, float b) { return a < b ? a : b; }
inline float most(float a, float b) { return a > b ? a : b; }

#ifdef __AVX2__
inline Floats root(Floats x) { return _mm256_sqrt_ps(x); }
inline Floats least(Floats a, Floats b) { return _mm256_min_ps(a, b); }
inline Floats most(Floats a, Floats b) { return _mm256_max_ps(a, b); }
inline Floats rounded_down(Floats x) { return _mm256_floor_ps(x); }
inline Ints gather(const int32_t* table, Ints at) { return (Ints)_mm256_i32gather_epi32(table, (__m256i)at, 4); }
inline unsigned bits(Ints mask) { return _mm256_movemask_ps((Floats)mask); }

inline void transpose(Floats* rows) {
    Floats pairs[8], fours[8];
    for (int n = 0; n < 8; n += 2) {
        pairs[n] = _mm256_unpacklo_ps(rows[n], rows[n + 1]);
        pairs[n + 1] = _mm256_unpackhi_ps(rows[n], rows[n + 1]);
    }
    for (int n : {0, 1, 4, 5}) {
        fours[n + n % 2] = _mm256_shuffle_ps(pairs[n], pairs[n + 2], 0x44);
        fours[n + n % 2 + 1] = _mm256_shuffle_ps(pairs[n], pairs[n + 2], 0xee);
    }
    for (int n = 0; n < 4; n++) {
        rows[n] = _mm256_permute2f128_ps(fours[n], fours[n + 4], 0x20);
        rows[n + 4] = _mm256_permute2f128_ps(fours[n], fours[n + 4], 0x31);
    }
}
#else
inline Floats root(Floats x) { return Floats{root(x[0]), root(x[1]), root(x[2]), root(x[3])}; }
inline Floats least(Floats a, Floats b) { return a < b ? a : b; }
inline Floats most(Floats a, Floats b) { return a > b ? a : b; }
inline Floats rounded_down(Floats x) { return floats(ints(x) + (floats(ints(x)) > x)); }
inline Ints gather(const int32_t* t, Ints at) { return Ints{t[at[0]], t[at[1]], t[at[2]], t[at[3]]}; }
inline unsigned bits(Ints m) { return (m[0] & 1) | (m[1] & 2) | (m[2] & 4) | (m[3] & 8); }

inline void transpose(Floats* rows) {
    const Floats a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    for (int n = 0; n < 4; n++) rows[n] = Floats{a[n], b[n], c[n], d[n]};
}
#endif

inline Floats most(Floats a, float b) { return most(a, all(b)); }
inline Floats least(Floats a, float b) { return least(a, all(b)); }
inline Floats size(Floats x) { return most(x, -x); }

inline Floats counting() {
    Floats each;
    for (int n = 0; n < LANES; n++) each[n] = n;
    return each;
}

// Not a number comes out as `low`.
template <class T> inline T within(T x, float low, float high) { return least(most(x, low), high); }

template <class T> inline T smoothstep(float low, float high, T x) {
    T share = within((x - low) * (1 / (high - low)), 0, 1);
    return share * share * (3 - 2 * share);
}

template <class T> struct Three {
    T x, y, z;
};
using Vector = Three<float>;
using Vectors = Three<Floats>;

#define EACH(op)                                                                    \
    template <class T, class U> inline auto operator op(Three<T> a, Three<U> b) {   \
        return Three<decltype(a.x op b.x)>{a.x op b.x, a.y op b.y, a.z op b.z};     \
    }                                                                               \
    template <class T, class U> inline auto operator op(Three<T> a, U b) {          \
        return Three<decltype(a.x op b)>{a.x op b, a.y op b, a.z op b};             \
    }
EACH(+) EACH(-) EACH(*)
#undef EACH

template <class T, class U> inline auto dot(Three<T> a, Three<U> b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
template <class T> inline Three<T> cross(Three<T> a, Three<T> b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class T> inline Three<T> unit(Three<T> a) { return a * (1 / root(dot(a, a))); }
template <class A, class B, class T> inline auto mix(A a, B b, T share) { return a + (b - a) * share; }
inline Vectors pick(Ints mask, Vectors a, Vectors b) {
    return {pick(mask, a.x, b.x), pick(mask, a.y, b.y), pick(mask, a.z, b.z)};
}

struct Matrix {
    Vector x, y, z;  // columns
    template <class T> Three<T> operator()(Three<T> v) const { return x * v.x + y * v.y + z * v.z; }
    Vector back(Vector v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
};
