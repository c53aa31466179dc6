in vec3 v_position;
in vec3 v_ambient;
in vec3 v_direct;
in vec3 v_sky;
flat in uint v_id;
#ifdef TEXTURED
uniform sampler2D surface;
in vec2 v_uv;
#endif
#ifdef SHADOWS
uniform sampler2DShadow shadow_map;
in vec3 v_shadow;
#endif

layout(location = 0) out vec4 out_colour;
layout(location = 1) out float out_depth;
layout(location = 2) out uint out_id;

void main() {
    float away = length(v_position);
    bool far_view = range_m > sight_m;
    float sun = 1.0;
#ifdef SHADOWS
    // The map is centred near the eye. Far off, its shadows give way to an even shade, which is deep
    // in country so wooded that there is no far view.
    sun = mix(texture(shadow_map, v_shadow), far_view ? 1.0 : 0.4, smoothstep(35.0, 50.0, away));
#endif
    vec3 colour = v_ambient + v_direct * sun;
#ifdef TEXTURED
    vec4 texel = texture(surface, v_uv);
#ifdef CUTOUT
    if (texel.a < 0.5) discard;
#endif
    colour *= texel.rgb * texel.rgb;
#endif
    float clear = 1.0 - smoothstep(0.0, range_m, away);
    clear *= far_view ? 1.0 - 0.3 * away / range_m : clear;  // a haze, or a fog that closes in
    out_colour = display(mix(v_sky, colour, clear));
    bool sensed = away < sight_m && v_id != 0u;
    out_depth = sensed ? 1.0 / gl_FragCoord.w : 0.0;
    out_id = sensed ? v_id : 0u;
}
