// A rasteriser for sensors on machines with no graphics card. cpu.py calls it through ctypes.
#include <algorithm>
#include <atomic>
#include <thread>

#include "shading.h"

namespace {

// Kept between pictures, since fresh memory costs more than drawing in it.
struct Scratch {
    Coverage coverage;
    std::vector<Placed> placed;
    std::vector<int32_t> numbers, row;
    std::vector<Shown> seen;
    std::vector<Surface> surfaces;
    std::vector<float> depths;
    std::vector<uint8_t> bytes;
    std::vector<Vector> points;
    std::vector<std::vector<float>> posed;
};

Placed place(const View& view, const Draw& draw, const Copy& copy, const float* bones) {
    auto turned = [&](Vector v) { return v + cross(copy.axis, cross(copy.axis, v) + v * copy.w) * 2.0f; };
    auto seen = [&](Vector v) { return view.axes.back(v) * Vector{view.focal_px, view.focal_px, 1}; };
    Matrix turn{turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})};
    Matrix to_screen{seen(turn.x * copy.scale), seen(turn.y * copy.scale), seen(turn.z * copy.scale)};
    return {draw.part, &copy, turn, to_screen, seen(copy.offset), seen({0, 0, -1}), draw.backdrop ? view.sight_m : 0,
            draw.part->blocks, bones + 12 * draw.first_bone};
}

const float* pose(const Part& part, const float* bones, std::vector<Vector>& points, std::vector<float>& blocks) {
    points.resize(part.knot_count);
    for (int64_t n = 0; n < part.knot_count; n++) points[n] = part.knots[n].moved(bones, part.knots[n].point, 1);
    blocks.assign((part.triangles + BLOCK - 1) / BLOCK * BLOCK * 9, 0);
    for (size_t face = 0; face < size_t(part.triangles); face++) {
        float* at = blocks.data() + face / BLOCK * 9 * BLOCK + face % BLOCK;
        for (int n = 0; n < 3; n++, at += 3 * BLOCK) {
            Vector point = points[part.knot_faces[3 * face + n]];
            at[0] = point.x, at[BLOCK] = point.y, at[2 * BLOCK] = point.z;
        }
    }
    return blocks.data();
}

// Light only the triangles that are left in view, and number those afresh.
void light(const View& view, Scratch& s) {
    s.numbers.assign(s.coverage.shown.size(), 0);
    int32_t* numbers = s.numbers.data();
    for (int32_t index : s.coverage.index) numbers[index] = 1;
    numbers[0] = 0;
    s.seen.assign(1, {}), s.surfaces.assign(1, {});
    for (size_t n = 1; n < s.numbers.size(); n++) {
        if (!numbers[n]) continue;
        Shown shown = s.coverage.shown[n];
        numbers[n] = s.seen.size();
        s.seen.push_back(shown), s.surfaces.push_back(surface(view, s.placed[shown.placed], shown));
    }
}

void write_truth(const View& view, const Scratch& s, const Picture& picture, size_t first) {
    for (int64_t column = 0; column < s.coverage.width; column++) {
        uint32_t id = 0;
        Vector normal{};
        if (s.depths[column] > 0) {
            auto [number, face] = s.seen[s.row[column]];
            const Placed& placed = s.placed[number];
            id = placed.copy->id;
            if (picture.normals) {
                Vector a = placed.corner<float>(face, 0);
                normal = cross(placed.corner<float>(face, 1) - a, placed.corner<float>(face, 2) - a);
                normal = unit(normal * Vector{view.focal_px, view.focal_px, 1}) * (dot(normal, a) > 0 ? -1.0f : 1.0f);
            }
        }
        picture.ids[first + column] = id;
        if (picture.normals) picture.normals[first + column] = normal;
    }
}

void write(const View& view, const Texture& blotches, Scratch& s, const Picture& picture) {
    const Coverage& coverage = s.coverage;
    const View air = view;  // a copy that no store can be feared to change
    const Shader shader{air, blotches, s.placed.data(), s.surfaces.data()};
    const int stride = coverage.stride;
    s.row.resize(stride), s.depths.resize(stride), s.bytes.resize(3 * stride + 4);
    int32_t *const numbers = s.numbers.data(), *const index = s.row.data();
    float* const depths = s.depths.data();
    uint8_t* const bytes = s.bytes.data();
    for (int row = 0; row < coverage.height; row++) {
        const int32_t* shown = coverage.index.data() + size_t(row) * stride;
        const float* nearness = coverage.nearness.data() + size_t(row) * stride;
        const float x = coverage.left - coverage.middle_x, y = row - coverage.middle_y;
        for (int column = 0; column < stride; column++) index[column] = numbers[shown[column]];
        for (int left = 0; left < stride; left += LANES) {
            Floats depth = 1 / most(load<Floats>(nearness + left), 1e-6f);
            Ints colours = shader.colours(x + left, y, index + left, depth);
            store(depths + left, depth);
            for (int n = 0; n < LANES; n++) store(bytes + 3 * (left + n), int32_t(colours[n]));
        }
        size_t first = size_t(row) * picture.width + coverage.left;
        std::copy_n(bytes, 3 * coverage.width, picture.rgb + 3 * first);
        if (picture.depth) std::copy_n(depths, coverage.width, picture.depth + first);
        if (picture.ids) write_truth(view, s, picture, first);
    }
}

void draw_strip(const View& view, const Texture& blotches, const Draw* draws, int64_t count,
                const Copy* copies, const float* bones, const Picture& picture, Scratch& s) {
    s.placed.clear();
    size_t posed = 0;
    for (const Draw* each = draws; each < draws + count; each++) {
        for (int64_t n = 0; n < each->copies; n++) {
            Placed placed = place(view, *each, copies[each->first + n], bones);
            if (!s.coverage.may_meet(placed, view.focal_px)) continue;
            if (placed.part->knots) {
                if (posed == s.posed.size()) s.posed.emplace_back();
                placed.blocks = pose(*placed.part, placed.bones, s.points, s.posed[posed++]);
            }
            s.coverage.add(placed, s.placed.size());
            s.placed.push_back(placed);
        }
    }
    light(view, s);
    write(view, blotches, s, picture);
}

}  // namespace

// False if memory or threads ran out. No thread outlives a picture, so a process may fork at will.
extern "C" bool draw(const View* view, const Texture* blotches, const Draw* draws, int64_t count,
                     const Copy* copies, const float* bones, const Picture* picture) {
    thread_local std::vector<Scratch> kept;
    const int64_t columns = ((picture->width - 1) / picture->threads / BLOCK + 1) * BLOCK;
    std::atomic<int64_t> next{0};
    std::atomic<bool> whole{true};
    auto work = [&](Scratch* scratch) {
        try {
            for (int64_t left; (left = next.fetch_add(columns)) < picture->width;) {
                scratch->coverage.clear(*picture, left, std::min(columns, picture->width - left));
                draw_strip(*view, *blotches, draws, count, copies, bones, *picture, *scratch);
            }
        } catch (const std::exception&) {
            whole = false;
        }
    };
    std::vector<std::thread> helpers;
    try {
        kept.resize(std::max<size_t>(kept.size(), picture->threads));
        for (int64_t n = 1; n < picture->threads; n++) helpers.emplace_back(work, &kept[n]);
        work(&kept[0]);
    } catch (const std::exception&) {
        whole = false;
    }
    for (std::thread& helper : helpers) helper.join();
    return whole;
}

extern "C" bool has_avx2() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return false;
#endif
}
