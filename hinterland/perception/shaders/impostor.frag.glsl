uniform usampler2D surface;
in vec3 v_position;
in vec2 v_texel;
flat in vec3 v_sin_cos_deep;
#if LAYERS > 2
flat in uint v_id;
#else
const uint v_id = 1u;
#endif

vec4 shares(uint bytes) {
    return vec4(ivec4(uvec4(bytes) >> uvec4(0, 8, 16, 24) & 255u)) * (1.0 / 255.0);
}

void main() {
    uvec2 texel = texelFetch(surface, ivec2(v_texel), 0).xy;
    if (texel.y == 0u) discard;
    vec4 paint = shares(texel.x), form = shares(texel.y) * 2.0 - 1.0;
    float s = v_sin_cos_deep.x, c = v_sin_cos_deep.y;
    vec3 facing = vec3(c * form.x - s * form.y, s * form.x + c * form.y, form.z);

    float farther = 1.0 + form.w * v_sin_cos_deep.z;
    vec3 position = v_position * farther;
    vec3 light = direct(facing, paint.a);
#ifdef SHADOWS
    light *= sunlit((to_shadow * vec4(position + 0.3 * facing, 1.0)).xyz * 0.5 + 0.5, position);
#endif
#ifdef NIGHT
    light += firelight(position, facing) * (1.0 - paint.a);
#endif
    light += ambient(facing, paint.a);
    finish(paint.rgb * paint.rgb * light, position, farther / gl_FragCoord.w, v_id, normalize(facing));
    gl_FragDepth = 1.0 - (1.0 - gl_FragCoord.z) / farther;  // as the far plane is at infinity
}
