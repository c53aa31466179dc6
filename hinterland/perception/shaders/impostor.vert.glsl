uniform vec3 centre;
uniform vec3 half_m;
uniform vec2 tile_px;
in vec4 offset_scale;
in vec4 turn;
in uint id;

out vec3 v_position;
out vec2 v_texel;
flat out vec3 v_sin_cos_deep;
#if LAYERS > 2
flat out uint v_id;
#endif

void main() {
    vec3 middle = offset_scale.xyz + turned(turn, centre) * offset_scale.w;
    vec3 toward = -normalize(middle);
    vec3 own = turned(turn * vec4(-1, -1, -1, 1), toward);
    vec2 tile = round(vec2(atan(own.y, own.x), asin(own.z)) / STEP);
    tile = vec2(mod(tile.x + 0.5, BEARINGS) - 0.5, clamp(tile.y + TILTS / 2, 0, TILTS - 1));

    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 reach = (2.0 * corner - 1.0) * half_m.xy * offset_scale.w;
    vec3 right = normalize(vec3(-toward.y, toward.x, 0.0));
    v_position = middle + right * reach.x + cross(right, toward) * reach.y;
    gl_Position = to_clip * vec4(v_position, 1.0);
    v_texel = (tile + mix(vec2(0.001), vec2(0.999), corner)) * tile_px;
    v_sin_cos_deep = vec3(2.0 * turn.z * turn.w, 1.0 - 2.0 * turn.z * turn.z, 0.0);
    v_sin_cos_deep.z = half_m.z * offset_scale.w / length(middle);
#if LAYERS > 2
    v_id = id;
#endif
}
