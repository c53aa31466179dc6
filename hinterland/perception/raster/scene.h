// What cpu.py passes in. The two must agree on every field.
#pragma once
#include "lanes.h"

constexpr int BLOCK = 8;  // triangles whose corners are stored side by side

// Square, with a side that is a power of two. Its levels follow one another from the smallest up.
struct Texture {
    const int32_t* texels;
    int64_t side;
};

struct Part {
    const float* blocks;  // [block][corner][axis][BLOCK]
    const Vector* normals;
    const uint8_t* colours;
    const float* uv;
    const uint32_t* faces;
    int64_t triangles;
    Texture texture;
    int64_t two_sided, cutout, water;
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
    int64_t first, copies, backdrop;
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
    int64_t width, height;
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

    template <class T> Three<T> corner(int64_t face, int index) const {
        const float* at = part->blocks + (face / BLOCK * 3 + index) * 3 * BLOCK + face % BLOCK;
        Three<T> own{load<T>(at), load<T>(at + BLOCK), load<T>(at + 2 * BLOCK)};
        Three<T> seen = to_screen(own) + origin;
        if (!sinks_within_m) return seen;
        Three<T> from_eye = own + copy->offset;
        T beyond = root(from_eye.x * from_eye.x + from_eye.y * from_eye.y) - sinks_within_m;
        return seen + sinking * (most(6.0f - 0.7f * beyond, 0) + most(2.5f - 0.02f * beyond, 0));
    }
};

inline Vectors channels(Ints texels) {
    return {floats(texels & 255), floats(texels >> 8 & 255), floats(texels >> 16 & 255)};
}

// Bilinear and repeating, from 0 to 1.
inline Vectors sample(const Texture& texture, Floats u, Floats v, Ints level) {
    Ints side = (int32_t(texture.side) - Ints{}) >> level, last = side - 1;
    Floats x = within(u * floats(side) - 0.5f, -1e9f, 1e9f), left = rounded_down(x);
    Floats y = within(v * floats(side) - 0.5f, -1e9f, 1e9f), top = rounded_down(y);
    Ints first = (side * side - 1) & 0x55555555;  // a third of it, which is all the smaller levels
    auto row = [&](Ints index) {
        Ints start = first + (index & last) * side;
        return mix(channels(gather(texture.texels, start + (ints(left) & last))),
                   channels(gather(texture.texels, start + ((ints(left) + 1) & last))), x - left);
    };
    return mix(row(ints(top)), row(ints(top) + 1), y - top) * (1 / 255.0f);
}
