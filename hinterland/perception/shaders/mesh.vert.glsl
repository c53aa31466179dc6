// A software rasteriser pays for each output in each triangle, so there are as few as can be.
in vec3 vertex;
in vec3 normal;
in vec4 colour;
in vec2 uv;
#ifdef TEXTURED
out vec2 v_uv;
#endif
in vec4 offset_scale;
in vec4 turn;
in uint id;
#ifdef LAYERS
out vec3 v_position;
out vec3 v_colour;
#if LAYERS > 2
flat out uint v_id;
#endif
#endif
#ifdef SHADOWS
out vec3 v_direct;
out vec3 v_shadow;
#endif
#ifdef NIGHT
out vec3 v_albedo;
out vec3 v_facing;
#endif

#ifdef SKINNED
uniform sampler2D bones;
in vec4 joints;
in vec4 weights;

vec4 blended(int row) {
    vec4 sum = vec4(0.0);
    for (int n = 0; n < 4; n++) sum += weights[n] * texelFetch(bones, ivec2(row, joints[n]), 0);
    return sum;
}
#endif

void main() {
    vec3 point = vertex, outward = normal;
#ifdef SKINNED
    mat3x4 bone = mat3x4(blended(0), blended(1), blended(2));
    point = vec4(vertex, 1.0) * bone;
    outward = normalize(vec4(normal, 0.0) * bone);
#endif
    vec3 position = offset_scale.xyz + turned(turn, point) * offset_scale.w;
#ifdef BACKDROP
    float beyond = length(position.xy) - sight_m;
    position.z -= max(6.0 - 0.7 * beyond, 0.0) + max(2.5 - 0.02 * beyond, 0.0);
#endif
    gl_Position = to_clip * vec4(position, 1.0);
#ifdef TEXTURED
    v_uv = uv;
#endif
#ifdef LAYERS
    vec3 facing = turned(turn, outward), albedo = colour.rgb * colour.rgb;
#ifdef TWO_SIDED
    facing = faceforward(facing, position, facing);
#endif
    v_position = position;
    v_colour = albedo * ambient(facing, colour.a);
#ifdef SHADOWS
    v_direct = albedo * direct(facing, colour.a);
    v_shadow = (to_shadow * vec4(position + 0.12 * facing, 1.0)).xyz * 0.5 + 0.5;
#else
    v_colour += albedo * direct(facing, colour.a);
#endif
#ifdef NIGHT
    v_albedo = albedo * (1.0 - colour.a);
    v_facing = facing;
#endif
#if LAYERS > 2
    v_id = id;
#endif
#endif
}
