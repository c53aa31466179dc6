// Colours for the pixels, once each. This follows the shaders, less shadows and night.
#pragma once
#include "coverage.h"

// What varies over a triangle, as rows of lanes.
enum Trait { RED, GREEN, BLUE, U, V, TEXELS, PLACED, SENSED, TRAITS };
constexpr int ROWS = TRAITS / LANES;

// At a pixel, the traits are first + depth * (across * column + down * row + middle).
struct Surface {
    Floats first[ROWS], across[ROWS], down[ROWS], middle[ROWS];
};

inline Surface surface(const View& view, const Placed& placed, Shown shown) {
    const Part& part = *placed.part;
    Vector a = placed.corner<float>(shown.face, 0), b = placed.corner<float>(shown.face, 1),
           c = placed.corner<float>(shown.face, 2);
    float over = 1 / dot(cross(b - a, c - a), a);
    Vector to_b = cross(c, a - c) * over, to_c = cross(a, b - a) * over;

    const uint32_t* corners = part.faces + 3 * size_t(shown.face);
    const float* uv[3] = {part.uv + 2 * corners[0], part.uv + 2 * corners[1], part.uv + 2 * corners[2]};
    float texels = 0;  // that a pixel covers at a depth of 1; it grows as the cube of depth
    if (part.texture.texels) {
        float area = (uv[1][0] - uv[0][0]) * (uv[2][1] - uv[0][1]) - (uv[2][0] - uv[0][0]) * (uv[1][1] - uv[0][1]);
        texels = most(std::abs(area * over) * (part.texture.side * part.texture.side), 1e-20f);
    }
    Vector sun = placed.turn.back(view.sun_direction), open = placed.turn.back({0.14f, -0.1f, 0.28f});
    Floats traits[3][ROWS];
    for (int n = 0; n < 3; n++) {
        const uint8_t* paint = part.colours + 4 * size_t(corners[n]);
        Vector facing = placed.normal(shown.face, n) * (over > 0 ? -1.0f : 1.0f);
        Vector albedo = Vector{float(paint[0]), float(paint[1]), float(paint[2])} * (1 / 255.0f);
        Vector light = view.skylight * (0.8f + dot(facing, open)) + view.sunlight * most(dot(facing, sun), 0);
        Vector lit = albedo * albedo * mix(light, Vector{1.1f, 1.1f, 1.1f}, paint[3] * (1 / 255.0f));
        typedef float Traits __attribute__((vector_size(4 * TRAITS)));
        Traits each{lit.x, lit.y, lit.z, uv[n][0], uv[n][1], texels, float(shown.placed), float(!placed.sinks_within_m)};
        std::memcpy(traits[n], &each, sizeof each);
    }
    Surface made;
    for (int row = 0; row < ROWS; row++) {
        auto change = to_b * (traits[1][row] - traits[0][row]) + to_c * (traits[2][row] - traits[0][row]);
        made.first[row] = traits[0][row];
        made.across[row] = change.x, made.down[row] = change.y, made.middle[row] = change.z;
    }
    return made;
}

inline Vectors sky(const View& view, Vectors direction) {
    Floats halo = most(dot(direction, view.sun_direction), 0);
    halo *= halo, halo *= halo;
    return mix(view.fog, view.zenith, smoothstep(0, 0.8f, direction.z)) + view.sunlight * (0.22f * halo * halo);
}

// With the sun's disc and the clouds, which fog does not take on.
inline Vectors heavens(const View& view, const Texture& blotches, Vectors direction, Vectors colour) {
    colour = colour + view.sunlight * smoothstep(0.9990f, 0.9996f, dot(direction, view.sun_direction));
    if (!view.open_air || !bits(direction.z > 0.03f)) return colour;
    Floats over = 0.13f / (size(direction.z) + 0.12f);
    Floats thick = sample(blotches, direction.x * over + 3 * view.hours, direction.y * over + view.hours, Ints{}).z;
    Vector white = view.skylight * 0.75f + view.sunlight * 0.55f + view.fog * 0.15f;
    Floats cover = smoothstep(0.57f, 0.7f, thick) * smoothstep(0.03f, 0.22f, direction.z);
    return mix(colour, white * (1 - 0.3f * smoothstep(0.64f, 0.86f, thick)), cover);
}

inline Vectors water(const View& view, const Texture& blotches, Vectors toward, Floats depth, Floats u, Floats v, Vectors colour) {
    float east = 44 * view.hours, north = 29 * view.hours;
    Vectors waves = sample(blotches, u + east, v + north, Ints{}) + sample(blotches, 2 * v - east, 2 * u - north, Ints{});
    waves = (waves - 1.0f) * (3 / (depth + 9));
    Vectors up = unit(Vectors{waves.x, waves.y, all(1)}), bounced = toward - up * (2 * dot(toward, up));
    Floats grazing = 1 - within(0.5f * (bounced.z - toward.z), 0, 1);
    grazing *= grazing;
    Vectors mirrored = sky(view, {bounced.x, bounced.y, size(bounced.z)});
    return mix(colour * 0.75f, mirrored, 0.04f + 0.6f * grazing * grazing) +
           view.sunlight * smoothstep(0.990f, 0.999f, dot(bounced, view.sun_direction));
}

inline Vectors textured(const Texture& texture, Floats depth, const Floats* traits) {
    Ints level = (((Ints)(traits[TEXELS] * depth * depth * depth) >> 23) - 125) >> 1;
    int32_t last = __builtin_ctz(texture.side);
    level = pick(level < 0, Ints{}, pick(level > last, last - Ints{}, level));
    Vectors tint = sample(texture, traits[U], traits[V], level);
    return tint * tint;
}

struct Shader {
    const View& view;
    const Texture& blotches;
    const Placed* placed;
    const Surface* surfaces;

    // Of LANES pixels. Depths that are not sensed are set to 0.
    Ints colours(float column, float row, const int32_t* index, Floats& depth) const {
        Floats x = counting() + column, over = all(1 / view.focal_px);
        Vectors ray = view.axes(Vectors{x * over, row * over, all(1)});
        Floats stretch = root(dot(ray, ray));
        Vectors direction = ray * (1 / stretch), behind = sky(view, direction), colour = behind;
        Ints hit = load<Ints>(index) > 0, sensed{};
        if (bits(~hit)) colour = heavens(view, blotches, direction, behind);
        if (bits(hit)) {
            Floats traits[TRAITS];
            for (int lane = 0; lane < LANES; lane++) {
                const Surface& each = surfaces[index[lane]];
                for (int n = 0; n < ROWS; n++) {
                    Floats change = each.across[n] * (column + lane) + (each.down[n] * row + each.middle[n]);
                    traits[n * LANES + lane] = each.first[n] + change * depth[lane];
                }
            }
            for (int n = 0; n < ROWS; n++) transpose(traits + n * LANES);
            Floats away = depth * stretch, clear = 1 - smoothstep(0, view.range_m, away);
            clear *= view.open_air ? 1 - away * (0.3f / view.range_m) : clear;
            colour = pick(hit, mix(behind, painted(direction, depth, traits), clear), colour);
            sensed = (away < view.sight_m) & (traits[SENSED] > 0);
        }
        depth = pick(sensed, depth, Floats{});
        auto byte = [](Floats light) { return ints(root(within(light, 0, 1)) * 255 + 0.5f); };
        return byte(colour.x) | byte(colour.y) << 8 | byte(colour.z) << 16;
    }

    Vectors painted(Vectors direction, Floats depth, const Floats* traits) const {
        Vectors colour{traits[RED], traits[GREEN], traits[BLUE]};
        for (unsigned left = bits(traits[TEXELS] > 0); left;) {
            float number = traits[PLACED][__builtin_ctz(left)];
            const Part& part = *placed[size_t(number)].part;
            Ints alike = (traits[PLACED] == number) & (traits[TEXELS] > 0);
            Vectors done = part.water ? water(view, blotches, direction, depth, traits[U], traits[V], colour)
                                      : colour * textured(part.texture, depth, traits);
            colour = pick(alike, done, colour);
            left &= ~bits(alike);
        }
        return colour;
    }
};
