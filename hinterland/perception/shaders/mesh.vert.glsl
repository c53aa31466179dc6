uniform mat4 to_clip;
uniform mat4 to_shadow;
uniform float sink_m;
uniform bool two_sided;

in vec3 vertex;
in vec3 normal;
in vec4 colour;
in vec2 uv;
in vec4 offset_scale;
in vec2 sin_cos;
in uint id;

out vec3 v_position;
out vec3 v_ambient;
out vec3 v_direct;
out vec3 v_sky;
flat out uint v_id;
#ifdef TEXTURED
out vec2 v_uv;
#endif
#ifdef SHADOWS
out vec3 v_shadow;
#endif

vec3 turned(vec3 v) {
    return vec3(sin_cos.y * v.x + sin_cos.x * v.y, sin_cos.y * v.y - sin_cos.x * v.x, v.z);
}

void main() {
    float grown = clamp((sink_m - length(offset_scale.xy)) / 6.5, 0.0, 1.0);
    v_position = offset_scale.xyz + turned(vertex) * offset_scale.w * grown;
#ifdef BACKDROP
    float beyond = length(v_position.xy) - sight_m;
    v_position.z -= max(6.0 - 0.7 * beyond, 0.0) + max(2.5 - 0.02 * beyond, 0.0);
#endif
    gl_Position = to_clip * vec4(v_position, 1.0);

    vec3 facing = turned(normal);
    if (two_sided) facing = faceforward(facing, v_position, facing);
    vec3 albedo = colour.rgb * colour.rgb;
    // Light from the side of the sky opposite the sun keeps shape in the shade.
    vec3 ambient = skylight * (0.8 + 0.28 * facing.z + 0.14 * facing.x - 0.1 * facing.y);
    v_ambient = albedo * mix(ambient, vec3(1.1), colour.a);
    v_direct = albedo * sunlight * max(dot(facing, sun_direction), 0.0) * (1.0 - colour.a);
    v_sky = sky(normalize(v_position));
    v_id = id;
#ifdef TEXTURED
    v_uv = uv;
#endif
#ifdef SHADOWS
    v_shadow = (to_shadow * vec4(v_position + 0.12 * facing, 1.0)).xyz * 0.5 + 0.5;
#endif
}
