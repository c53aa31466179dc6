// What cpu.py passes in. The two must agree on every field.
#pragma once
#include "lanes.h"

constexpr int BLOCK = 8;  // triangles whose corners are stored side by side

// Square, with a side that is a power of two. Its levels follow one another from the smallest up.
struct Texture {
    const int32_t* texels;
    int64_t side;
};

// A point of a figure at rest. Its weights come heaviest first.
struct Knot {
    Vector point;
    float weights[4], joints[4];

    // `bones` is [joint][3][4]. `one` is 1 for a point, and 0 for a direction.
    Vector moved(const float* bones, Vector v, float one) const {
        Vector sum{};
        for (int n = 0; n < 4 && weights[n] > 0; n++) {
            const float* bone = bones + 12 * int(joints[n]);
            auto row = [&](int at) { return dot(load<Vector>(bone + at), v) + bone[at + 3] * one; };
            sum = sum + Vector{row(0), row(4), row(8)} * weights[n];
        }
        return sum;
    }
};

struct Part {
    const float* blocks;  // [block][corner][axis][BLOCK]
    const Vector* normals;
    const uint8_t* colours;
    const float* uv;
    const uint32_t* faces;
    const float* sphere;  // the middle and radius of one that holds it
    int64_t triangles;
    Texture texture;
    int64_t two_sided, cutout, water;
    const Knot* knots;  // null, unless it is skinned
    int64_t knot_count;
    const uint32_t* knot_faces;
};

struct Copy {
    Vector offset;  // from the eye
    float scale;
    Vector axis;  // with `w`, a quaternion
    float w;
    uint32_t id;
};

struct Draw {
    const Part* part;
    int64_t first, copies, backdrop, first_bone;
};

struct View {
    Matrix axes;  // the camera's
    float focal_px, hours;
    Vector sun_direction;
    float night;
    Vector sunlight;
    float range_m;
    Vector skylight;
    float sight_m;
    Vector zenith;
    float open_air;
    Vector fog;
};

struct Picture {
    int64_t width, height, threads;
    uint8_t* rgb;
    float* depth;  // this and the rest may be null
    uint32_t* ids;
    Vector* normals;
};

// A copy of a part, seen from the eye. On the screen, a point is (column, row, 1) times its depth,
// with the columns and rows counted from the middle of the picture.
struct Placed {
    const Part* part;
    const Copy* copy;
    Matrix turn, to_screen;
    Vector origin, sinking;  // on the screen
    float sinks_within_m;    // or 0, unless it is backdrop
    const float* blocks;     // the part's own, or those of this pose
    const float* bones;

    Vector normal(size_t face, int index) const {
        Vector own = part->normals[part->faces[3 * face + index]];
        return part->knots ? unit(part->knots[part->knot_faces[3 * face + index]].moved(bones, own, 0)) : own;
    }

    template <class T> Three<T> corner(int64_t face, int index) const {
        const float* at = blocks + (face / BLOCK * 3 + index) * 3 * BLOCK + face % BLOCK;
        Three<T> own{load<T>(at), load<T>(at + BLOCK), load<T>(at + 2 * BLOCK)};
        Three<T> seen = to_screen(own) + origin;
        if (!sinks_within_m) return seen;
        Three<T> from_eye = own + copy->offset;
        T beyond = root(from_eye.x * from_eye.x + from_eye.y * from_eye.y) - sinks_within_m;
        return seen + sinking * (most(6.0f - 0.7f * beyond, 0) + most(2.5f - 0.02f * beyond, 0));
    }
};

// Of each byte, by a weight from 0 to 256 in both halves of its lane.
inline Ints blend(Ints a, Ints b, Halves weight) {
    auto low = [](Ints n) { return (Halves)n & 255; };
    auto high = [](Ints n) { return (Halves)n >> 8; };
    Halves lows = low(a) * (256 - weight) + low(b) * weight + 128;
    Halves highs = high(a) * (256 - weight) + high(b) * weight + 128;
    return (Ints)(lows >> 8 | (highs & 0xff00));
}

// Bilinear and repeating, from 0 to 1.
inline Vectors sample(const Texture& texture, Floats u, Floats v, Ints level) {
    Ints power = __builtin_ctz(texture.side) - level, side = 1 << power, last = side - 1;
    Ints x = ints((u - rounded_down(u)) * floats(side << 8)) - 128;
    Ints y = ints((v - rounded_down(v)) * floats(side << 8)) - 128;
    Ints first = ((side << power) - 1) & 0x55555555;  // a third of it, which is all the smaller levels
    auto weight = [](Ints n) { return (Halves)((n & 255) | (n & 255) << 16); };
    auto row = [&](Ints index) {
        Ints start = first + ((index & last) << power);
        return blend(gather(texture.texels, start + (x >> 8 & last)),
                     gather(texture.texels, start + (((x >> 8) + 1) & last)), weight(x));
    };
    Ints rgb = blend(row(y >> 8), row((y >> 8) + 1), weight(y));
    return Vectors{floats(rgb & 255), floats(rgb >> 8 & 255), floats(rgb >> 16 & 255)} * (1 / 255.0f);
}
