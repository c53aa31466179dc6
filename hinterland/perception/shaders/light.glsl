// Positions are relative to the eye, along the world's axes. Colours are linear until `display`.
uniform vec3 sun_direction;
uniform vec3 sunlight;
uniform vec3 skylight;
uniform vec3 zenith;
uniform vec3 fog;
uniform float range_m;
uniform float sight_m;

// Fog takes the colour of the sky behind it, so far things fade with no outline.
vec3 sky(vec3 direction) {
    float toward_sun = max(dot(direction, sun_direction), 0.0);
    float halo = toward_sun * toward_sun;
    halo *= halo;
    return mix(fog, zenith, smoothstep(0.0, 0.8, direction.z)) + sunlight * 0.22 * halo * halo;
}

// A gamma of 2 is near enough to sRGB, and much cheaper on a software rasteriser.
vec4 display(vec3 colour) {
    return vec4(sqrt(colour), 1.0);
}
