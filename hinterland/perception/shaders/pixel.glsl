// What all fragment shaders share: sky, shadow, firelight, fog, and the layers that are written.
#ifdef LAYERS
uniform sampler2D blotches;
layout(location = 0) out vec4 out_colour;
#if LAYERS > 1
layout(location = 1) out float out_depth;
#endif
#if LAYERS > 2
layout(location = 2) out uint out_id;
#endif
#if LAYERS > 3
layout(location = 3) out vec4 out_normal;
#endif

// Fog takes the colour of the sky behind it, so far things fade with no outline.
vec3 sky(vec3 direction) {
    float halo = max(dot(direction, sun_direction), 0.0);
    halo *= halo;
    halo *= halo;
    return mix(fog, zenith, smoothstep(0.0, 1.0, direction.z * 1.25)) + sunlight * 0.22 * halo * halo;
}

#ifdef SHADOWS
uniform sampler2DShadow shadow_map;

// Far off, the map's shadows give way to an even shade, which is deep in woods and fog.
float sunlit(vec3 in_map, vec3 position) {
#ifdef OPEN_AIR
    const float shade = 1.0;
#else
    const float shade = 0.4;
#endif
    return mix(texture(shadow_map, in_map), shade, smoothstep(35.0, 50.0, length(position.xy)));
}
#endif

vec3 firelight(vec3 position, vec3 facing) {
    float total = 0.0;
    for (int n = 0; n < FIRES; n++) {
        vec3 toward = fires[n].xyz - position;
        float square = dot(toward, toward) + 1e-6;
        float lit = max(0.85 * dot(facing, toward) * inversesqrt(square) + 0.15, 0.0);
        total += fires[n].w * lit / (square + 2.5);
    }
    return vec3(1.0, 0.42, 0.12) * 2.4 * total / (1.0 + total);
}

void write(vec3 colour, float depth, uint id, vec3 normal) {
    // A gamma of 2 is near enough to sRGB, and much cheaper on a software rasteriser.
    out_colour = vec4(sqrt(colour), 1.0);
#if LAYERS > 1
    out_depth = id == 0u ? 0.0 : depth;
#endif
#if LAYERS > 2
    out_id = id;
#endif
#if LAYERS > 3
    out_normal = vec4(id == 0u ? vec3(0.0) : normal, 0.0);
#endif
}

void finish(vec3 colour, vec3 position, float depth, uint id, vec3 normal) {
    float away = length(position);
    float clear = 1.0 - smoothstep(0.0, 1.0, away * (1.0 / range_m));
#ifdef OPEN_AIR
    clear *= 1.0 - away * (0.3 / range_m);
#else
    clear *= clear;
#endif
    write(mix(sky(position * (1.0 / away)), colour, clear), depth, away < sight_m ? id : 0u, normal);
}
#endif
