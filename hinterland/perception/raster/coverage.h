// Which triangle each pixel shows. Nothing is shaded until that is settled.
//
// Edges are planes through the eye, so a triangle that passes behind it needs no clipping.
#pragma once
#include <vector>

#include "scene.h"

constexpr float NEAREST_M = 0.004f;
constexpr float SPREAD_PX = 0.002f;  // of each triangle, which closes the pinholes left by rounding

struct Shown {
    uint32_t placed, face;
};

// Of one upright strip of the picture. A pixel comes out the same whichever strip it is in.
struct Coverage {
    int left, width, height, stride;
    float middle_x, middle_y;
    std::vector<float> nearness;  // 1 / depth
    std::vector<int32_t> index;   // into `shown`, in which 0 is the sky
    std::vector<Shown> shown;

    void clear(const Picture& picture, int first, int columns) {
        left = first, width = columns, height = picture.height;
        stride = (columns + LANES - 1) / LANES * LANES;
        middle_x = (picture.width - 1) / 2.0f, middle_y = (height - 1) / 2.0f;
        nearness.resize(size_t(stride) * height), index.resize(nearness.size());
        std::memset(nearness.data(), 0, 4 * nearness.size());
        std::memset(index.data(), 0, 4 * index.size());
        shown.assign(1, {});
    }

    bool may_meet(const Placed& placed, float focal_px) const {
        const float* sphere = placed.part->sphere;
        Vector middle = placed.to_screen(load<Vector>(sphere)) + placed.origin;
        auto past = [&](float column, float way) {
            float x = column - middle_x, reach = sphere[3] * placed.copy->scale;
            return way * (middle.x - x * middle.z) > reach * root(x * x + focal_px * focal_px);
        };
        return placed.sinks_within_m || !(past(left - 1, -1) || past(left + width, 1));
    }

    void add(const Placed& placed, uint32_t number) {
        for (int64_t face = 0; face < placed.part->triangles; face += LANES) {
            Vectors a = placed.corner<Floats>(face, 0), b = placed.corner<Floats>(face, 1),
                    c = placed.corner<Floats>(face, 2);
            Vectors normal = cross(b - a, c - a);
            Floats away = dot(normal, a), nearest = least(a.z, least(b.z, c.z)),
                   farthest = most(a.z, most(b.z, c.z));
            Ints seen = (placed.part->two_sided ? away != 0 : away < 0) & (farthest > NEAREST_M);
            if (!bits(seen)) continue;

            Box box;
            box.take(a, a.z > NEAREST_M), box.take(b, b.z > NEAREST_M), box.take(c, c.z > NEAREST_M);
            if (bits(seen & (nearest <= NEAREST_M))) box.cut(a, b), box.cut(b, c), box.cut(c, a);
            Many many;
            many.left = ints(-rounded_down(within(SPREAD_PX - middle_x - box.left, -left - width, -left)));
            many.top = ints(-rounded_down(within(SPREAD_PX - middle_y - box.top, -height, 0)));
            many.right = ints(within(box.right + (middle_x + SPREAD_PX + 1), left, left + width));
            many.bottom = ints(within(box.bottom + (middle_y + SPREAD_PX + 1), 0, height));
            unsigned lanes = bits(seen & (many.left < many.right) & (many.top < many.bottom));
            if (!lanes) continue;

            Floats over = 1 / away;
            many.edges[0] = edge(b, c, over), many.edges[1] = edge(c, a, over);
            many.edges[2] = edge(a, b, over);
            many.plane = normal * over;
            many.most = 1 / most(nearest, NEAREST_M), many.least = 1 / farthest;
            for (; lanes; lanes &= lanes - 1) {
                int lane = __builtin_ctz(lanes);
                uint32_t which = face + lane;
                bool drawn = placed.part->cutout ? fill<true>(many, lane, *placed.part, which)
                                                 : fill<false>(many, lane, *placed.part, which);
                if (drawn) shown.push_back({number, which});
            }
        }
    }

  private:
    struct Box {
        Floats left = all(1e9f), top = left, right = -left, bottom = -left;

        void take(Vectors point, Ints wanted) {
            Floats over = 1 / point.z, x = point.x * over, y = point.y * over;
            left = pick(wanted, least(left, x), left), right = pick(wanted, most(right, x), right);
            top = pick(wanted, least(top, y), top), bottom = pick(wanted, most(bottom, y), bottom);
        }

        void cut(Vectors a, Vectors b) {
            Vectors point = mix(a, b, (NEAREST_M - a.z) / (b.z - a.z));
            take({point.x, point.y, all(NEAREST_M)}, (a.z > NEAREST_M) ^ (b.z > NEAREST_M));
        }
    };

    struct Many {
        Vectors edges[3], plane;  // each linear in column and row: the corners' weights, and nearness
        Floats least, most;       // of nearness
        Ints left, top, right, bottom;
    };

    static Vectors edge(Vectors a, Vectors b, Floats over) {
        Vectors line = cross(a, b - a) * over;
        return {line.x, line.y, line.z + SPREAD_PX * (size(line.x) + size(line.y))};
    }

    template <bool CUTOUT> bool fill(const Many& many, int lane, const Part& part, uint32_t face) {
        auto one = [lane](const Vectors& v) { return Vector{v.x[lane], v.y[lane], v.z[lane]}; };
        const Vector edges[3] = {one(many.edges[0]), one(many.edges[1]), one(many.edges[2])};
        const Vector plane = one(many.plane);
        const Floats low = all(many.least[lane]), high = all(many.most[lane]);
        const Ints mine = int32_t(shown.size()) - Ints{};
        const int top = many.top[lane], bottom = many.bottom[lane], right = many.right[lane];
        const size_t step = stride;
        float* const depths = nearness.data();
        int32_t* const indices = index.data();
        const bool tall = bottom - top > 6;
        Ints drawn{};
        for (int column = many.left[lane] / LANES * LANES; column < right; column += LANES) {
            Floats x = counting() + (column - middle_x), weights[3];
            float from = top - middle_y, to = bottom - 1 - middle_y;
            for (int n = 0; n < 3; n++) {
                weights[n] = edges[n].x * x + edges[n].z;
                if (!tall) continue;
                // Rows of these columns that lie wholly outside an edge are passed over.
                float row = -most(weights[n][0], weights[n][LANES - 1]) / edges[n].y;
                from = edges[n].y > 0 ? most(row - 0.5f, from) : from;
                to = edges[n].y < 0 ? least(row + 0.5f, to) : to;
            }
            if (from > to) continue;
            Floats across = plane.x * x + plane.z;
            for (int row = from + middle_y, last = to + middle_y; row <= last; row++) {
                Floats y = all(row - middle_y);
                Floats a = weights[0] + edges[0].y * y, b = weights[1] + edges[1].y * y,
                       c = weights[2] + edges[2].y * y;
                size_t at = row * step + (column - left);
                Floats here = least(most(across + plane.y * y, low), high);
                Floats there = load<Floats>(depths + at);
                Ints wins = ~((Ints)a | (Ints)b | (Ints)c) & (here > there);
                if (CUTOUT && bits(wins >> 31)) wins &= opaque(part, face, a, b, c);
                store(depths + at, pick(wins, here, there));
                store(indices + at, pick(wins, mine, load<Ints>(indices + at)));
                drawn |= wins;
            }
        }
        return bits(drawn >> 31);
    }

    static Ints opaque(const Part& part, uint32_t face, Floats a, Floats b, Floats c) {
        const uint32_t* corners = part.faces + 3 * size_t(face);
        const int32_t side = part.texture.side;
        auto texel = [&](const float* uv) {
            Floats sum = a * uv[2 * corners[0]] + b * uv[2 * corners[1]] + c * uv[2 * corners[2]];
            return ints(rounded_down(within(sum / (a + b + c) * float(side), -1e9f, 1e9f))) & (side - 1);
        };
        return gather(part.texture.texels, side * side / 3 + texel(part.uv + 1) * side + texel(part.uv));
    }
};
