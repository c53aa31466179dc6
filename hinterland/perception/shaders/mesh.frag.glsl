#ifdef TEXTURED
uniform sampler2D surface;
in vec2 v_uv;
#endif

vec3 paint() {
#ifdef TEXTURED
    vec4 texel = texture(surface, v_uv);
#ifdef CUTOUT
    if (texel.a < 0.5) discard;
#endif
    return texel.rgb;
#else
    return vec3(1.0);
#endif
}

#ifdef CASTING
void main() {
    paint();
}
#else
in vec3 v_position;
in vec3 v_colour;
#if LAYERS > 2
flat in uint v_id;
#elif defined(BACKDROP)
const uint v_id = 0u;
#else
const uint v_id = 1u;
#endif
#ifdef SHADOWS
in vec3 v_direct;
in vec3 v_shadow;
#endif
#ifdef NIGHT
in vec3 v_albedo;
in vec3 v_facing;
#endif

void main() {
    float depth = 1.0 / gl_FragCoord.w, sun = 1.0;
    vec3 position = v_position, colour = v_colour;
    vec3 normal = normalize(cross(dFdy(position), dFdx(position)));
#ifdef SHADOWS
    sun = sunlit(v_shadow, position);
    colour += v_direct * sun;
#endif
#ifdef NIGHT
    colour += v_albedo * firelight(position, v_facing);
#endif
#ifdef WATER
    vec2 drift = clock.x * vec2(44.0, 29.0);
    vec2 waves = texture(blotches, v_uv + drift).rg + texture(blotches, 2.0 * v_uv.yx - drift).rg;
    vec3 toward = normalize(position);
    vec3 bounced = reflect(toward, normalize(vec3((waves - 1.0) * 3.0 / (depth + 9.0), 1.0)));
    float grazing = 1.0 - clamp(0.5 * (bounced.z - toward.z), 0.0, 1.0);
    grazing *= grazing;
    colour = mix(colour * 0.75, sky(vec3(bounced.xy, abs(bounced.z))), 0.04 + 0.6 * grazing * grazing);
    colour += sunlight * sun * smoothstep(0.990, 0.999, dot(bounced, sun_direction));
#else
    vec3 tint = paint();
    colour *= tint * tint;
#endif
    finish(colour, position, depth, v_id, normal);
}
#endif
